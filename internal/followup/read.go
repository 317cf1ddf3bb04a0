package followup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/report"
)

// ReadReport takes the advice from a JSON report that was made no later than now. Its errors complete
// a sentence that begins with the file's name.
func ReadReport(file io.Reader, now time.Time) (Earlier, error) {
	const wanted = "give a file that --format json wrote"
	var saved report.Report
	// PowerShell's redirection writes UTF-16, or UTF-8 with a byte order mark.
	err := json.NewDecoder(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))).Decode(&saved)
	switch {
	case saved.Schema > report.Schema:
		return nil, fmt.Errorf("has schema %d, and this release reads up to %d: upgrade tablefit",
			saved.Schema, report.Schema)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("is cut short: " + wanted)
	case errors.Is(err, io.EOF):
		return nil, errors.New("is empty: " + wanted)
	case err != nil:
		return nil, fmt.Errorf("is not a JSON report (%w): %s", err, wanted)
	case saved.Schema < 1 || saved.GeneratedAt.IsZero() || saved.Tables == nil:
		return nil, errors.New("is JSON, but not a report of scan, analyze or demo: " + wanted)
	case saved.GeneratedAt.After(now):
		return nil, fmt.Errorf("is from %s, and so no earlier than this traffic, which is from %s",
			human.Time(saved.GeneratedAt), human.Time(now))
	}
	earlier, from := Earlier{}, &origin{groupBy: saved.GroupBy, tagFilter: saved.TagFilter}
	for _, table := range saved.Tables {
		if table.Verdict == "" || table.Verdict == advice.Change && table.Current.Mode == "" {
			return nil, errors.New("lacks its tables' verdicts or settings, as a digest does: " + wanted)
		}
		if table.Verdict == advice.Change {
			advised := AdviceOf(table, saved.GeneratedAt)
			advised.origin = from
			earlier[table.TableID] = []Advice{advised}
		}
	}
	return earlier, nil
}
