package render

import (
	"regexp"
	"strings"

	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// asMarkdown is in GitHub's dialect, for a pull request, a ticket or a wiki.
func asMarkdown(r report.Report, names describe.Names, inFull bool) string {
	var m markdown
	m.heading(1, describe.Headline(r))
	m.sections(2, outline.Section{Text: outline.Lead(r)})
	m.sections(2, outline.Opening(r, names, outline.Unlimited)...)
	m.sections(2, outline.Failures(r, names, outline.Unlimited)...)
	m.sections(2, outline.Summary(r, names))
	m.sections(2, outline.Snoozed(r, names)...)
	if inFull {
		for _, table := range r.Tables {
			m.heading(2, outline.Title(table, names))
			m.paragraph(outline.Identity(table.TableID))
			m.sections(3, outline.Explanation(table, true)...)
			for _, form := range outline.Forms(table) {
				m.sections(3, form.Sections()...)
			}
		}
	} else {
		for _, group := range outline.Groups(r) {
			m.heading(2, group.Title)
			for _, table := range group.Tables {
				m.heading(3, outline.Title(table, names))
				m.sections(4, outline.Brief(table)...)
			}
		}
	}
	m.sections(2, outline.Commitments(r.Commitments)...)
	m.sections(2, append(outline.Skipped(r, names), outline.About(r))...)
	m.sections(2, outline.Undo(r, names)...)
	if !inFull {
		m.commands(r, names)
	}
	return strings.TrimSuffix(m.String(), "\n")
}

// Document is Markdown with a title.
func Document(title string, sections []outline.Section) string {
	var m markdown
	m.heading(1, title)
	m.sections(2, sections...)
	return strings.TrimSuffix(m.String(), "\n")
}

type markdown struct{ strings.Builder }

// commands come last, because their length would bury the advice.
func (m *markdown) commands(r report.Report, names describe.Names) {
	for _, script := range outline.Scripts(r) {
		m.heading(2, script.Title)
		for _, table := range script.Tables {
			m.heading(3, outline.Title(table, names))
			m.sections(4, outline.Commands(table).Sections()...)
		}
	}
}

func (m *markdown) block(lines ...string) {
	if len(lines) > 0 {
		m.WriteString(strings.Join(lines, "\n") + "\n\n")
	}
}

func (m *markdown) heading(level int, title string) {
	m.block(strings.Repeat("#", level) + " " + escapeMarkdown(title))
}

func (m *markdown) paragraph(text string) {
	m.block(escapeMarkdown(text))
}

func (m *markdown) sections(level int, sections ...outline.Section) {
	for _, section := range sections {
		if section.Title != "" {
			m.heading(level, section.Title)
		}
		for _, text := range section.Text {
			m.paragraph(text)
		}
		m.grid(section.Grid)
		var items []string
		for _, item := range section.Items {
			items = append(items, "- "+escapeMarkdown(item))
		}
		m.block(items...)
		m.code(section.Code)
		for _, note := range section.Notes {
			m.paragraph(note)
		}
	}
}

func (m *markdown) grid(grid outline.Grid) {
	if len(grid.Rows) == 0 {
		return
	}
	row := func(cells []string) string {
		escaped := make([]string, len(cells))
		for i, cell := range cells {
			escaped[i] = escapeMarkdown(cell)
		}
		return "| " + strings.Join(escaped, " | ") + " |"
	}
	var titles, rules []string
	for _, column := range grid.Columns {
		rule := "---"
		if column.Figures {
			rule = "---:"
		}
		titles, rules = append(titles, column.Title), append(rules, rule)
	}
	lines := []string{row(titles), "| " + strings.Join(rules, " | ") + " |"}
	for _, cells := range grid.Rows {
		lines = append(lines, row(cells))
	}
	m.block(lines...)
}

func (m *markdown) code(code outline.Code) {
	if code.Text == "" {
		return
	}
	text, fence := code.Text, "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	m.block(fence+code.Language, text+fence)
}

var (
	// markup is what starts inline markup, HTML, a cell, GitHub's mathematics or a bare link.
	markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#$@]|://|(?i:www)\\.")
	// blockStart is what makes a list or a rule of the line that it begins.
	blockStart = regexp.MustCompile(`^(?:[-+=](?:[-+= ]|$)|\d+[.)](?: |$))`)
	// punctuation finds the character in such a match that takes the backslash.
	punctuation = regexp.MustCompile(`[[:punct:]]`)
)

func escapeMarkdown(text string) string {
	escape := func(match string) string {
		at := punctuation.FindStringIndex(match)[0]
		return match[:at] + `\` + match[at:]
	}
	text = markup.ReplaceAllStringFunc(strings.TrimSpace(human.Line(text)), escape)
	return blockStart.ReplaceAllStringFunc(text, escape)
}
