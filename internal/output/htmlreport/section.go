package htmlreport

import (
	"html"
	"html/template"
	"slices"
	"strings"

	"tablefit/human"
	"tablefit/internal/output/outline"
)

// markup draws sections. They hold most of a card's text, and a template is slow
// over each cell. All text passes through html.EscapeString.
type markup struct{ strings.Builder }

func sections(all []outline.Section) template.HTML {
	var m markup
	for _, section := range all {
		m.WriteString("<section>")
		m.element("h4", "", section.Title)
		m.contents(section)
		m.WriteString("</section>")
	}
	return template.HTML(m.String())
}

// contents is a section without its title.
func contents(section outline.Section) template.HTML {
	var m markup
	m.contents(section)
	return template.HTML(m.String())
}

func text(raw string) template.HTML {
	return template.HTML(html.EscapeString(human.Line(raw)))
}

func (m *markup) element(tag, attributes, raw string) {
	m.WriteString("<" + tag + attributes + ">" + string(text(raw)) + "</" + tag + ">")
}

func (m *markup) contents(section outline.Section) {
	for _, text := range section.Text {
		m.element("p", "", text)
	}
	if len(section.Grid.Rows) > 0 {
		m.grid(section.Grid)
	}
	if len(section.Items) > 0 {
		m.WriteString("<ul>")
		for _, item := range section.Items {
			m.element("li", "", item)
		}
		m.WriteString("</ul>")
	}
	if section.Code.Text != "" {
		m.WriteString(`<div class="code"><button class="copy">Copy</button><pre tabindex="0"><code>` +
			html.EscapeString(section.Code.Text) + "</code></pre></div>")
	}
	for _, note := range section.Notes {
		m.element("p", ` class="note"`, note)
	}
}

// fitsAPhone reports whether a grid's columns fit side by side with no word broken. The rows of a
// wider grid become stacks there, with each cell under its own label.
func fitsAPhone(grid outline.Grid) bool {
	const mostColumns, mostLetters = 3, 36
	letters := 0
	for i, column := range grid.Columns {
		longest := 0
		measure := func(cell string) {
			for word := range strings.FieldsSeq(cell) {
				longest = max(longest, len(word))
			}
		}
		measure(column.Title)
		for _, row := range grid.Rows {
			if measure(row[i]); column.Figures {
				longest = max(longest, len(row[i]))
			}
		}
		letters += longest
	}
	return len(grid.Columns) <= mostColumns && letters <= mostLetters
}

func (m *markup) grid(grid outline.Grid) {
	attributes, stacks := make([]string, len(grid.Columns)), !fitsAPhone(grid)
	if stacks {
		m.WriteString(`<div class="scroll stacks"><table><thead><tr>`)
	} else {
		m.WriteString(`<div class="scroll"><table><thead><tr>`)
	}
	// A stack is headed by the first column that has a title. One without holds a mark.
	heading := slices.IndexFunc(grid.Columns, func(column outline.Column) bool { return column.Title != "" })
	for i, column := range grid.Columns {
		if column.Figures {
			attributes[i] = ` class="figure"`
		}
		m.element("th", ` scope="col"`+attributes[i], column.Title)
		if stacks && i > heading {
			attributes[i] += ` data-label="` + html.EscapeString(human.Line(column.Title)) + `"`
		}
	}
	m.WriteString("</tr></thead><tbody>")
	for _, row := range grid.Rows {
		m.WriteString("<tr>")
		for i, cell := range row {
			m.element("td", attributes[i], cell)
		}
		m.WriteString("</tr>")
	}
	m.WriteString("</tbody></table></div>")
}
