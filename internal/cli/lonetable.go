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
	// live sources filter before they announce tables, and so can be stopped before any
	// metric is paid for. The others also announce tables that a filter goes on to drop.
	live bool
}

func (l loneTable) Observe(ctx context.Context, sink scan.Sink) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err := l.source.Observe(ctx, &countingSink{Sink: sink, live: l.live, onSecond: func() { cancel(l.refusal) }})
	if errors.Is(context.Cause(ctx), l.refusal) {
		return l.refusal
	}
	return err
}

type countingSink struct {
	scan.Sink
	live              bool
	expected, arrived atomic.Int64
	onSecond          func()
}

func (c *countingSink) Expect(tables int) {
	if c.expected.Add(int64(tables)) > 1 && c.live {
		c.onSecond()
	}
	c.Sink.Expect(tables)
}

func (c *countingSink) Table(observation analyzer.Observation) {
	if c.arrived.Add(1) > 1 {
		c.onSecond()
		return
	}
	c.Sink.Table(observation)
}
