package filesource

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/analyzer"
)

// reader gathers what one command's files say.
type reader struct {
	options Options
	choices []*choice

	columns     []*column
	unused      []heading
	tables      []savedTable
	scaling     savedScaling
	values      int
	assumedZone string
	notes       []string
}

func readInputs(count int, open func(int) (*input, error), options Options) (analyzer.Observation, error) {
	r := &reader{options: options, choices: options.Columns.choices()}
	remaining := int64(maxBytes)
	for i := range count {
		in, err := open(i)
		if err != nil {
			return analyzer.Observation{}, err
		}
		text, err := in.text(remaining)
		if err != nil {
			return analyzer.Observation{}, err
		}
		remaining -= in.Size
		if err := r.readText(in.name, text); err != nil {
			return analyzer.Observation{}, err
		}
	}
	return r.observation()
}

func (r *reader) readText(file, text string) error {
	trimmed := strings.TrimSpace(text)
	switch {
	case trimmed == "":
		return fmt.Errorf("%s is empty: check the command that made it", file)
	case trimmed[0] == '{':
		return r.readJSON(file, text)
	case trimmed[0] == '[' && trimmed[len(trimmed)-1] == ']':
		return fmt.Errorf("%s is a JSON list: save the AWS CLI's whole output, without --query", file)
	}
	return r.readCSV(file, text)
}

// countValues counts values against the limit.
func (r *reader) countValues(file string, values int) error {
	if r.values += values; r.values > maxValues {
		return overLimit(file)
	}
	return nil
}

func (r *reader) note(format string, args ...any) {
	const mostNotes = 20
	if note := fmt.Sprintf(format, args...); len(r.notes) < mostNotes && !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}
