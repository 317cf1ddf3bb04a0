// Package outline decides what a report says and in which order, so that the terminal,
// Markdown and HTML differ only in how they draw it. Its text is raw: whatever draws it
// passes every string through human.Line and its own escaping.
package outline

import "slices"

// Section is a titled part of a report. Its contents are drawn in the order of its fields.
type Section struct {
	Title string
	Text  []string
	Grid  Grid
	Items []string
	// Code is drawn line for line, never wrapped, so that it can be copied.
	Code Code
	// Notes are small print.
	Notes []string
}

// Grid is a table of text. One without rows is not drawn.
type Grid struct {
	Columns []Column
	Rows    [][]string
}

// drop takes out a column.
func (g *Grid) drop(column int) {
	g.Columns = slices.Delete(g.Columns, column, column+1)
	for i, row := range g.Rows {
		g.Rows[i] = slices.Delete(row, column, column+1)
	}
}

// dropEmpty takes out the columns in which every cell is Absent.
func (g *Grid) dropEmpty() {
	for column := range slices.Backward(g.Columns) {
		if !slices.ContainsFunc(g.Rows, func(row []string) bool { return row[column] != Absent }) {
			g.drop(column)
		}
	}
}

// Column is a heading, and whether the cells under it are figures, which align right.
type Column struct {
	Title   string
	Figures bool
	// Fit, if set, gives a row's cell in a shorter form, for a screen on which it would have to wrap.
	Fit func(row, width int) string
}

// Code is a script or a snippet.
type Code struct {
	// Language is a name that Markdown highlighters know.
	Language string
	// Text is whole lines, which package changes has made safe to show.
	Text string
}

func words(title string) Column   { return Column{Title: title} }
func figures(title string) Column { return Column{Title: title, Figures: true} }

// Filled drops the sections that have nothing but a title.
func Filled(sections ...Section) []Section {
	return slices.DeleteFunc(sections, func(s Section) bool {
		return len(s.Text)+len(s.Grid.Rows)+len(s.Items)+len(s.Code.Text)+len(s.Notes) == 0
	})
}
