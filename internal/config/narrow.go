package config

import (
	"cmp"
	"context"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/scan"
)

// Narrow applies the choice of services and tables to a source that has everything at hand,
// such as the demo fleet or a snapshot. The AWS source chooses before it fetches.
func (c Config) Narrow(source scan.Source) scan.Source {
	return narrowSource{source: source, config: c}
}

type narrowSource struct {
	source scan.Source
	config Config
}

func (n narrowSource) Observe(ctx context.Context, sink scan.Sink) error {
	return n.source.Observe(ctx, narrowSink{Sink: sink, config: n.config})
}

type narrowSink struct {
	scan.Sink
	config Config
}

func (n narrowSink) Table(observation analyzer.Observation) {
	table, filter := observation.Table, n.config.Filter
	reason := filter.SkipByName(table.Name)
	// The tags of a table that could not be read are not known, so they cannot rule it out.
	if observation.Failure == "" {
		reason = cmp.Or(reason, filter.SkipByTags(table.Tags))
	}
	switch {
	case !slices.Contains(n.config.Services, table.Service):
		n.Expect(-1)
	case reason != "":
		n.Expect(-1)
		n.Skip(report.Skipped{TableID: table.TableID, Reason: reason})
	default:
		n.Sink.Table(observation)
	}
}
