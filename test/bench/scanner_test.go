package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/awssource"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
)

const (
	// variantVariable turns the test binary into the scanner, so that the fake's memory
	// and processor time stay out of the figures.
	variantVariable = "TABLEFIT_BENCH_VARIANT"
	// profileVariable names a file for the scanner's CPU profile.
	profileVariable = "TABLEFIT_BENCH_PROFILE"
	lambdaTimeout   = 15 * time.Minute
)

// variant is a way to scan a fleet.
type variant string

const (
	usual      variant = "current"
	allMinutes variant = "all-minutes"
	readOnly   variant = "read-only"
)

// outcome is what a scan says of its own run. Its first fields are named as in the JSON report.
type outcome struct {
	Totals   report.Totals
	Errors   []report.Failure
	Metering report.Metering
	// KeptKB is the live heap that holds the finished report.
	KeptKB uint64
	// Cheap counts the tables under $5 a month, and ByHour those whose minutes were not read.
	Cheap, ByHour int
}

func TestMain(m *testing.M) {
	v := variant(os.Getenv(variantVariable))
	if v == "" {
		os.Exit(m.Run())
	}
	// The released programs do not link the sampler of allocations.
	runtime.MemProfileRate = 0
	if err := scanOnce(v); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// scanOnce is what the Lambda does with its default settings, up to the JSON report.
func scanOnce(v variant) error {
	if path := os.Getenv(profileVariable); path != "" {
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	ctx, cancel := context.WithTimeout(context.Background(), lambdaTimeout)
	defer cancel()
	now, client := time.Now(), fakeaws.ConfigFor(os.Getenv("AWS_ENDPOINT_URL"))
	source := inVariant{awssource.New(client, config.Default().Source, now), v}
	result, err := scan.Run(ctx, source, scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now,
	})
	if err != nil {
		return err
	}
	if err := result.WriteJSON(io.Discard); err != nil {
		return err
	}
	measured := outcome{Totals: result.Totals, Errors: result.Errors, Metering: result.Metering}
	for _, table := range result.Tables {
		if table.MonthlyUSD != nil && table.MonthlyUSD.Current < 5 {
			measured.Cheap++
		}
		if table.Window.MinutesSkipped {
			measured.ByHour++
		}
	}
	// The second collection frees what the first one only moved out of sync.Pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	measured.KeptKB = memory.HeapAlloc / 1024
	runtime.KeepAlive(result)
	return json.NewEncoder(os.Stdout).Encode(measured)
}

type inVariant struct {
	scan.Source
	variant variant
}

func (s inVariant) Observe(ctx context.Context, sink scan.Sink) error {
	switch s.variant {
	case readOnly:
		sink = skipping{sink}
	case allMinutes:
		// The wrapper is no scan.Screen.
		sink = struct{ scan.Sink }{sink}
	default:
	}
	return s.Source.Observe(ctx, sink)
}

// skipping shows how much of a scan is reading: a table that was read in full is counted as skipped.
type skipping struct{ scan.Sink }

func (s skipping) Table(observation analyzer.Observation) {
	if observation.Failure != "" || observation.Traffic[0].Failure != "" {
		s.Sink.Table(observation)
		return
	}
	s.Skip(report.Skipped{TableID: observation.Table.TableID})
}
