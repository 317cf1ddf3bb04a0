// Package htmlreport writes a report as one HTML file that loads nothing from outside.
// It imports no terminal library, so the Lambda can use it.
package htmlreport

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"

	"tablefit/human"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

var (
	//go:embed page.tmpl
	pageSource string
	//go:embed card.tmpl
	cardSource string
	//go:embed page.css
	pageStyle string
	//go:embed chart.css
	chartStyle string
	//go:embed chart.js
	chartScript string
	//go:embed fleet.js
	fleetScript string
	//go:embed page.js
	pageScript string

	style = pageStyle + chartStyle
	// The scripts run as one module, which page.js starts.
	script = chartScript + fleetScript + pageScript
)

// Write streams a finished report, holding a few pages' markup at a time.
func Write(w io.Writer, r report.Report) error {
	p := newPage(r)
	var err error
	p.templates, err = template.New("").Funcs(template.FuncMap{
		"line": human.Line, "dollars": human.Dollars, "quantity": human.Quantity[int],
		"label": outline.FindingLabel, "sections": sections, "contents": contents,
		"text": text, "linked": p.links.in,
	}).Parse(pageSource + cardSource)
	if err != nil {
		return fmt.Errorf("parse the HTML report's templates: %w", err)
	}
	out := bufio.NewWriter(w)
	if err = p.templates.ExecuteTemplate(out, "page", p); err == nil {
		err = out.Flush()
	}
	if err != nil {
		return fmt.Errorf("write the HTML report: %w", err)
	}
	return nil
}

// policy lets the page run its own style and script, and nothing else.
func policy() string {
	return fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; "+
		"form-action 'none'", hash(style), hash(script))
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
