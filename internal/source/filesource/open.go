// Package filesource reads one table's saved metrics and settings, or a snapshot.
package filesource

import (
	"context"
	"fmt"

	"tablefit/analyzer"
	"tablefit/internal/scan"
	"tablefit/internal/source/snapshot"
)

// Open returns the source that the files describe. The path "-" is Options.Stdin.
//
// For a snapshot the source is a *snapshot.Replay, which tells when it was taken and
// whether it was a demo, and keeps its file open until it has been observed.
func Open(paths []string, options Options) (scan.Source, error) {
	if len(paths) != 1 {
		return observe(Read(paths, options))
	}
	file, err := openInput(paths[0], options.Stdin)
	if err != nil {
		return nil, err
	}
	if !snapshot.Recognize(file.Reader) {
		return observe(readInputs(1, func(int) (*input, error) { return file, nil }, options))
	}
	replay, err := snapshot.Open(file.name, file.File)
	if err != nil {
		return nil, err
	}
	if flag := options.forMetricsOnly(); flag != "" {
		replay.Close()
		return nil, fmt.Errorf("%s is a snapshot, which holds its tables' own names and settings: leave out %s",
			file.name, flag)
	}
	return replay, nil
}

// Read joins files of metrics and settings into one table's observation.
func Read(paths []string, options Options) (analyzer.Observation, error) {
	return readInputs(len(paths), func(i int) (*input, error) { return openInput(paths[i], options.Stdin) }, options)
}

// forMetricsOnly names a flag that was set and that a snapshot would silently ignore.
func (o Options) forMetricsOnly() string {
	switch {
	case o.isProvisioned():
		return "--provisioned"
	case o.Choosing:
		return ""
	case o.Name != "":
		return "--name"
	case o.Region != "":
		return "--region"
	case o.Service != "":
		return "--service"
	}
	return ""
}

type oneTable analyzer.Observation

func observe(observation analyzer.Observation, err error) (scan.Source, error) {
	if err != nil {
		return nil, err
	}
	return oneTable(observation), nil
}

func (t oneTable) Observe(ctx context.Context, sink scan.Sink) error {
	sink.Expect(1)
	sink.Table(analyzer.Observation(t))
	return ctx.Err()
}
