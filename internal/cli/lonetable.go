package cli

import (
	"context"
	"errors"
	"sync/atomic"

	"tablefit/analyzer"
	"tablefit/internal/scan"
)

// loneTable is a source that stops with refusal as soon as it proves to have a second
// table. It guards settings that are safe for one table only.
type loneTable struct {
	source  scan.Source
	refusal error
}

func (l loneTable) Observe(ctx context.Context, sink scan.Sink) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := l.source.Observe(ctx, &countingSink{Sink: sink, onSecond: func() { cancel(l.refusal) }})
	if errors.Is(context.Cause(ctx), l.refusal) {
		return l.refusal
	}
	return err
}

// countingSink counts the tables that arrive. Expect would be sooner, but it also
// announces tables that a filter goes on to drop.
type countingSink struct {
	scan.Sink
	tables   atomic.Int64
	onSecond func()
}

func (c *countingSink) Table(observation analyzer.Observation) {
	if c.tables.Add(1) > 1 {
		c.onSecond()
		return
	}
	c.Sink.Table(observation)
}
