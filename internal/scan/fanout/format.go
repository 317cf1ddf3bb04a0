package fanout

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/internal/report"
	"tablefit/internal/source/awssource"
)

// formatVersion begins every object. Objects last for one run, so it only has to stop a
// release that is deployed in mid-run from misreading them. Raise it when the meaning of
// anything that they hold changes, advice.Summary included.
const formatVersion = 2

var errUnreadable = errors.New("cannot be understood")

// segment is the stored result of one invocation's work on a shard.
//
// The report is JSON because gob drops a pointer to zero, which would turn "no throttling"
// into "not observed". The summaries, which JSON leaves out, have no pointer but IfPrepaid. That
// advice is stored as a further table.
type segment struct {
	Report    []byte
	Summaries []advice.Summary
	// IfPrepaidOf gives, for each of those further tables, the place of the table that it belongs to.
	IfPrepaidOf []int
	// Next is nil in a shard's last segment.
	Next awssource.Cursor
}

// segmentEnd reads no more of a segment than where it stopped.
type segmentEnd struct {
	Next awssource.Cursor
}

func newSegment(partial report.Report, next awssource.Cursor) (segment, error) {
	result := segment{Next: next}
	partial.Tables = slices.Clone(partial.Tables)
	for i := 0; i < len(partial.Tables); i++ {
		summary := partial.Tables[i].Summary
		if summary.IfPrepaid != nil {
			partial.Tables = append(partial.Tables, *summary.IfPrepaid)
			result.IfPrepaidOf = append(result.IfPrepaidOf, i)
			summary.IfPrepaid = nil
		}
		result.Summaries = append(result.Summaries, summary)
	}
	var err error
	if result.Report, err = json.Marshal(partial); err != nil {
		return segment{}, fmt.Errorf("encode a worker's report: %w", err)
	}
	return result, nil
}

func (l segment) partial() (report.Report, error) {
	var partial report.Report
	if err := json.Unmarshal(l.Report, &partial); err != nil {
		return report.Report{}, fmt.Errorf("a worker's report %w: %w", errUnreadable, err)
	}
	if len(partial.Tables) != len(l.Summaries) {
		return report.Report{}, fmt.Errorf("a worker's report %w: it has %d tables and %d summaries",
			errUnreadable, len(partial.Tables), len(l.Summaries))
	}
	for i, summary := range l.Summaries {
		partial.Tables[i].Summary = summary
	}
	own := len(partial.Tables) - len(l.IfPrepaidOf)
	for i, of := range l.IfPrepaidOf {
		if of < 0 || of >= own {
			return report.Report{}, fmt.Errorf("a worker's report %w: it has advice for no table", errUnreadable)
		}
		partial.Tables[of].Summary.IfPrepaid = &partial.Tables[own+i]
	}
	partial.Tables = partial.Tables[:own]
	return partial, nil
}

// create stores a value unless the key is taken, and returns the value that stands.
func create[T any](ctx context.Context, store Store, key string, value T) (standing T, err error) {
	var body bytes.Buffer
	encoder := gob.NewEncoder(&body)
	if err := errors.Join(encoder.Encode(formatVersion), encoder.Encode(value)); err != nil {
		return standing, fmt.Errorf("encode %s: %w", key, err)
	}
	stored, err := store.Create(ctx, key, body.Bytes())
	if err != nil {
		return standing, err
	}
	return decode[T](key, stored)
}

func read[T any](ctx context.Context, store Store, key string) (value T, err error) {
	body, err := store.Read(ctx, key)
	if err != nil {
		return value, err
	}
	return decode[T](key, body)
}

func decode[T any](key string, body []byte) (value T, err error) {
	decoder := gob.NewDecoder(bytes.NewReader(body))
	var version int
	if err = decoder.Decode(&version); err == nil && version != formatVersion {
		err = fmt.Errorf("it has format version %d, and this release reads %d", version, formatVersion)
	}
	if err == nil {
		err = decoder.Decode(&value)
	}
	if err != nil {
		return value, fmt.Errorf("%s %w: %w", key, errUnreadable, err)
	}
	return value, nil
}
