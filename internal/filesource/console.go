package filesource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const statusComplete = "Complete"

// consoleRows name the header rows below the ids, as fold spells them.
var consoleRows = []string{"statuscode", "messages", "fulllabel", "label"}

func isConsoleHeader(header []string, below *records) bool {
	if len(header) < 2 || fold(header[0]) != "id" {
		return false
	}
	row, err := below.next()
	return err == nil && slices.Contains(consoleRows, fold(row[0]))
}

// readConsole reads the CloudWatch console's download, which has four more header rows
// below the ids, each named in its first cell.
func (r *reader) readConsole(saved *sheet, table grid) error {
	above := map[string][]string{}
	row, err := table.rows.next()
	for ; err == nil && slices.Contains(consoleRows, fold(row[0])); row, err = table.rows.next() {
		above[fold(row[0])] = row
	}
	if err != nil {
		return fmt.Errorf("%s has no readable rows below its header: download it again", saved.file)
	}
	table.timeAt = []int{0}
	headings := make([]heading, len(table.header))
	for i := 1; i < len(headings); i++ {
		short := cellAt(above["label"], i)
		headings[i] = heading{title: cmp.Or(cellAt(above["fulllabel"], i), short), aliases: []string{table.header[i], short}}
	}
	columns, err := r.addColumns(saved, headings)
	if err != nil {
		return err
	}
	for i, column := range columns {
		if column != nil {
			column.flaw = incomplete(column, cellAt(above["statuscode"], i), cellAt(above["messages"], i))
		}
	}
	return r.readRows(saved, table, columns, row)
}

// incomplete is the flaw of a series that CloudWatch did not return whole, or nil.
func incomplete(c *column, status, message string) error {
	const remedy = "what is missing would read as idle, so export it again, over fewer days if need be"
	switch {
	case status != "" && !strings.EqualFold(status, statusComplete):
		return fmt.Errorf("%s is incomplete, with the status %s: %s", c, quote(status), remedy)
	case message != "":
		return fmt.Errorf("%s may be incomplete, with the message %s: %s", c, quote(message), remedy)
	}
	return nil
}
