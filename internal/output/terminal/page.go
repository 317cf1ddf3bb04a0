package terminal

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"

	"tablefit/human"
	"tablefit/internal/output/outline"
)

// The terminal's own 16 colours suit its background, whether light or dark.
var (
	plain   = lipgloss.NewStyle()
	bold    = plain.Bold(true)
	faint   = plain.Faint(true)
	danger  = bold.Foreground(lipgloss.Red)
	benefit = bold.Foreground(lipgloss.Green)
	command = plain.Foreground(lipgloss.Cyan)
)

// page collects lines of text that fit a screen.
type page struct {
	strings.Builder
	Screen
	// tight saves the line under each grid's headings.
	tight bool
}

func newPage(screen Screen) *page {
	screen.Width = max(cmp.Or(screen.Width, defaultWidth), minWidth)
	return &page{Screen: screen}
}

func (p *page) paint(style lipgloss.Style, text string) string {
	if !p.Colour || text == "" {
		return text
	}
	return style.Render(text)
}

func (p *page) line(text string) {
	p.WriteString(strings.TrimRight(text, " "))
	p.WriteByte('\n')
}

// gap leaves one empty line, however often it is called.
func (p *page) gap() {
	if p.Len() > 0 && !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteByte('\n')
	}
}

// prose wraps text after a prefix, and lines up what follows under its first word.
func (p *page) prose(prefix string, style lipgloss.Style, text string) {
	indent := lipgloss.Width(prefix)
	for _, line := range wrap(human.Line(text), min(p.Width, proseWidth)-indent) {
		p.line(prefix + p.paint(style, line))
		prefix = strings.Repeat(" ", indent)
	}
}

// wrap breaks lines at spaces. lipgloss would break at hyphens too, and so cut table
// names, regions and flags in two; it is left only the words that are longer than a line.
func wrap(text string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && lipgloss.Width(lines[last])+1+lipgloss.Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, strings.Split(lipgloss.Wrap(word, width, ""), "\n")...)
		}
	}
	return lines
}

func (p *page) heading(style lipgloss.Style, title string) {
	p.gap()
	p.prose("", style, title)
	p.line(p.paint(faint, strings.Repeat("─", min(p.Width, proseWidth))))
}

// sections draws each section under its title, indented.
func (p *page) sections(indent string, sections []outline.Section) {
	for i, section := range sections {
		if i > 0 || section.Title != "" {
			p.gap()
		}
		inner := indent
		if section.Title != "" {
			p.prose(indent, bold, section.Title)
			inner = "  "
		}
		p.contents(inner, section)
	}
}

func (p *page) contents(indent string, section outline.Section) {
	for _, text := range section.Text {
		p.prose(indent, plain, text)
	}
	if len(section.Grid.Rows) > 0 {
		p.grid(indent, section.Grid)
	}
	for _, item := range section.Items {
		p.prose(indent+"• ", plain, item)
	}
	for line := range strings.Lines(section.Code.Text) {
		p.line(p.paint(command, strings.TrimSuffix(line, "\n")))
	}
	if len(section.Notes) > 0 && len(section.Grid.Rows) > 0 && !p.tight {
		p.gap()
	}
	for _, note := range section.Notes {
		p.prose(indent, faint, note)
	}
}

const columnGap = 2

func (p *page) grid(indent string, grid outline.Grid) {
	titles := make([]string, len(grid.Columns))
	for i, column := range grid.Columns {
		titles[i] = human.Line(column.Title)
	}
	rows := append([][]string{titles}, grid.Rows...)
	widths := fit(grid.Columns, rows, p.Width-len(indent))
	drawn := table.New().Border(lipgloss.NormalBorder()).BorderStyle(plain).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false).
		BorderHeader(!p.tight).
		StyleFunc(func(row, column int) lipgloss.Style {
			style := plain
			if p.Colour && row >= 0 && grid.Rows[row][0] == outline.RiskMark && !grid.Columns[column].Figures {
				style = danger
			}
			if grid.Columns[column].Figures {
				style = style.Align(lipgloss.Right)
			}
			return style.PaddingLeft(gapBefore(grid.Columns, column))
		})
	drawn.Headers(titles...)
	for at, row := range grid.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if shorter := grid.Columns[i].Fit; shorter != nil {
				cell = shorter(at, widths[i])
			}
			cells[i] = strings.Join(wrap(human.Line(cell), widths[i]), "\n")
		}
		drawn.Row(cells...)
	}
	for line := range strings.SplitSeq(strings.TrimRight(drawn.String(), "\n"), "\n") {
		p.line(indent + line)
	}
}

// gapBefore keeps a column of marks, which has no title, close to what it marks.
func gapBefore(columns []outline.Column, i int) int {
	switch {
	case i == 0:
		return 0
	case columns[i-1].Title == "":
		return 1
	default:
		return columnGap
	}
}

// shortestFit leaves enough of a shortened cell to know it by.
const shortestFit = 18

// fit narrows the columns that can be shortened, and then the widest columns of words, until the grid fits.
// Figures are never broken.
func fit(columns []outline.Column, rows [][]string, room int) []int {
	widths, spare := make([]int, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		widths[i] = 1
		for _, row := range rows {
			widths[i] = max(widths[i], lipgloss.Width(human.Line(row[i])))
		}
		if !column.Figures {
			spare[i] = widths[i] - max(1, lipgloss.Width(column.Title))
		}
		room -= widths[i] + gapBefore(columns, i)
	}
	for i, column := range columns {
		if column.Fit != nil {
			cut := max(min(-room, widths[i]-shortestFit), 0)
			widths[i], spare[i], room = widths[i]-cut, 0, room+cut
		}
	}
	for ; room < 0 && slices.Max(spare) > 0; room++ {
		widest := slices.Index(spare, slices.Max(spare))
		widths[widest]--
		spare[widest]--
	}
	return widths
}
