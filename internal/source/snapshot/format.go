// Package snapshot stores what a source observed, and replays it.
//
// A snapshot is a zip archive of a header, each table's traffic, and the records of the scan as JSON,
// one to a line. Each part's traffic has a line of its own, so that no line grows with the number of
// indexes and replicas. Version 1 is the same lines in one gzip stream, with the traffic after its
// table and the values in the JSON. The JSON names of the analyzer and report types are part of the
// format; testdata holds a file of each version.
package snapshot

import (
	"fmt"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
)

// Version is the format version that Recording writes, and the newest that Open reads.
const Version = 2

const (
	formatName = "tablefit-snapshot"
	gzipMagic  = "\x1f\x8b"
	zipMagic   = "PK\x03\x04"
	// headerName tells the archive from others, such as a spreadsheet.
	headerName  = formatName + ".json"
	recordsName = "records.jsonl"
)

// Tables are numbered from 1 in the order of their records. In a table's traffic, the only value of
// a series is the place of its real ones in the table's file of values, counted from 0.
func trafficName(table int) string { return fmt.Sprintf("tables/%d.jsonl", table) }
func valuesName(table int) string  { return fmt.Sprintf("tables/%d.values", table) }

// header is the archive's first file, though an archive that was unpacked and zipped again still opens.
// Demo marks generated traffic, and Partial one table's exports.
type header struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Taken   time.Time `json:"taken"`
	Demo    bool      `json:"demo,omitempty"`
	Partial bool      `json:"partial,omitempty"`
}

// record has exactly one field set. The prices of a service and region come ahead of its tables.
// In traffic, a series' step is in nanoseconds, and series.go gives the layout of its values.
type record struct {
	Expect  *int                 `json:"expect,omitempty"`
	Prices  *pricebook.Listing   `json:"prices,omitempty"`
	Table   *tableRecord         `json:"table,omitempty"`
	Traffic *analyzer.Traffic    `json:"traffic,omitempty"`
	Skip    *report.Skipped      `json:"skip,omitempty"`
	Fail    *report.Failure      `json:"fail,omitempty"`
	Listed  *report.Scope        `json:"listed,omitempty"`
	Own     *advice.AccountPlans `json:"own,omitempty"`
	Meter   *report.Metering     `json:"meter,omitempty"`
	Note    *string              `json:"note,omitempty"`
	End     *endRecord           `json:"end,omitempty"`
}

// tableRecord is an observation without its traffic, which takes Parts records.
type tableRecord struct {
	analyzer.Observation
	Parts int `json:"parts"`
}

// endRecord is written only after the source has finished. A snapshot without it was cut short.
type endRecord struct {
	Tables int `json:"tables"`
}
