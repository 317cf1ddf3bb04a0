package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/mitchellh/go-wordwrap"
)

// page writes text that is wrapped to a width.
type page struct {
	io.Writer
	width int
}

// newPage takes the width of a terminal, or zero for anything else.
func newPage(w io.Writer, width int) page {
	// Longer lines are hard to read however wide the window is.
	return page{Writer: w, width: min(cmp.Or(width, 80), 100)}
}

func (p page) heading(title string) {
	fmt.Fprintf(p, "\n%s:\n", title)
}

func (p page) prose(indent, text string) {
	p.lines(indent, wordwrap.WrapString(text, uint(max(p.width-len(indent), 20))))
}

func (p page) lines(indent, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintln(p, strings.TrimRight(indent+line, " "))
	}
}
