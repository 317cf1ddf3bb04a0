package render

import (
	"encoding/json"
	"html"
	"io"
	"strings"

	"tablefit/human"
	"tablefit/internal/check"
	"tablefit/internal/output/checkoutline"
	"tablefit/internal/output/terminal"
)

// A pull-request comment shows one screen, and GitHub takes 65,536 characters.
const (
	commentRows    = 10
	commentReasons = 5
	commentBytes   = 50_000
)

// WriteCheck writes a check as JSON, as Markdown or else as text.
func WriteCheck(w io.Writer, format Format, r check.Report, screen terminal.Screen) error {
	switch format {
	case JSON:
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	case Markdown:
		_, err := io.WriteString(w, strings.TrimSuffix(comment(r), "\n"))
		return err
	default:
		_, err := io.WriteString(w, terminal.Check(r, screen))
		return err
	}
}

func comment(r check.Report) string {
	var m, details markdown
	m.heading(3, checkoutline.Headline(r))
	m.sections(4, checkoutline.Lead(r), checkoutline.Summary(r, commentRows), checkoutline.Reasons(r, commentReasons))
	for i, table := range r.Tables {
		var detail markdown
		detail.sections(4, checkoutline.Detail(r, table)...)
		if details.Len()+detail.Len() > commentBytes {
			details.paragraph(human.Count(len(r.Tables)-i, "table") + " did not fit. --format json has them all.")
			break
		}
		details.folded(checkoutline.Name(r, table)+": "+checkoutline.Result(table), detail.String())
	}
	if len(r.Tables) > commentReasons {
		m.folded("Each table", details.String())
	} else {
		m.WriteString(details.String())
	}
	m.sections(4, checkoutline.About(r))
	return m.String()
}

// folded takes a title that is plain text. In a code element, GitHub makes no link or mention of it.
func (m *markdown) folded(title, body string) {
	m.block("<details><summary><code>" + html.EscapeString(human.Line(title)) + "</code></summary>")
	m.WriteString(body)
	m.block("</details>")
}
