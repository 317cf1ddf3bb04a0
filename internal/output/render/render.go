// Package render writes a report in each of its formats. It brings terminal libraries with
// it, so a Lambda imports htmlreport instead.
package render

import (
	"fmt"
	"io"
	"slices"

	"tablefit/internal/output/describe"
	"tablefit/internal/output/htmlreport"
	"tablefit/internal/output/terminal"
	"tablefit/internal/report"
)

// Format is a value of --format.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
	CSV      Format = "csv"
)

// Formats lists every format, the default first.
var Formats = []Format{Text, JSON, Markdown, HTML, CSV}

// Options adjust what is written. The zero Options give one screen of plain text,
// 80 columns wide, where the format is Text.
type Options struct {
	// InFull explains every table in full, as is done for a report of one table unless it is Brief.
	InFull, Brief bool
	// Details makes text list every table or, for one that is explained, all of its evidence.
	Details bool
	// Screen comes from terminal.Detect.
	Screen terminal.Screen
}

// Write writes a finished report.
func Write(w io.Writer, format Format, r report.Report, options Options) error {
	if !slices.Contains(Formats, format) {
		return fmt.Errorf("unknown format %q: use one of %v", format, Formats)
	}
	names := describe.NamesIn(r)
	inFull := options.InFull || len(r.Tables) == 1 && !options.Brief
	var err error
	switch {
	case format == JSON:
		return r.WriteJSON(w)
	case format == HTML:
		return htmlreport.Write(w, r)
	case format == CSV:
		err = writeCSV(w, r)
	case format == Markdown:
		_, err = io.WriteString(w, asMarkdown(r, names, inFull))
	case inFull:
		_, err = io.WriteString(w, terminal.Explain(r, names, options.Screen, options.Details))
	case options.Details:
		_, err = io.WriteString(w, terminal.Detail(r, names, options.Screen))
	default:
		_, err = io.WriteString(w, terminal.Overview(r, names, options.Screen))
	}
	if err != nil {
		return fmt.Errorf("write the %s report: %w", format, err)
	}
	return nil
}
