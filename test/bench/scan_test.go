package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

const (
	latency = 100 * time.Millisecond
	// pace is the default share of CloudWatch's quota, in points a second.
	pace = 0.8 * 396_000
)

// BenchmarkScan scans each fleet in the usual way first. Its other scan says what share of its points,
// time and processor time that one took.
func BenchmarkScan(b *testing.B) {
	for _, fleet := range []struct {
		name   string
		tables []fakeaws.Table
		other  variant
	}{
		{"busy-250", busyFleet(250, 0), readOnly}, {"busy-2500", busyFleet(2500, 0), readOnly},
		{"tail-250", longTailedFleet(250), allMinutes}, {"tail-2500", longTailedFleet(2500), allMinutes},
		{"idle-500", busyFleet(500, 7), allMinutes},
	} {
		b.Run(fleet.name, func(b *testing.B) {
			var current measurement
			for _, v := range []variant{usual, fleet.other} {
				b.Run(string(v), func(b *testing.B) {
					for b.Loop() {
						measured := measure(b, fakeaws.World{Latency: latency, Tables: fleet.tables}, v)
						measured.report(b, current)
						if v == usual {
							current = measured
						}
					}
				})
			}
		})
	}
}

func (m measurement) report(b *testing.B, current measurement) {
	b.Helper()
	figures := map[string]float64{
		"ns/op": 0, "s": m.Seconds, "x-floor": m.Seconds / (m.points / pace), "cpu-s": m.ProcessorSeconds,
		"Mpoints": m.points / 1e6, "peak-MB": m.PeakMB, "USD": m.Metering.CostUSD, "refused-calls": m.refusedCalls,
	}
	if m.KeptKB > 0 {
		figures["kept-MB"], figures["tables-by-hour"] = float64(m.KeptKB)/1024, float64(m.ByHour)
	}
	if current.points > 0 {
		figures["current-%-of-points"] = 100 * current.points / m.points
		figures["current-%-of-s"] = 100 * current.Seconds / m.Seconds
		figures["current-%-of-cpu"] = 100 * current.ProcessorSeconds / m.ProcessorSeconds
	}
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

// measurement is a scan as seen from outside its process, with what it says of itself.
type measurement struct {
	outcome
	tools.Usage
	points, refusedCalls float64
}

// measure fails unless every table was dealt with, since a scan that gave up is quick.
func measure(tb testing.TB, world fakeaws.World, v variant) (m measurement) {
	tb.Helper()
	fake := fakeaws.Start(tb, world)
	scanner := exec.CommandContext(tb.Context(), os.Args[0])
	var output bytes.Buffer
	scanner.Stdout, scanner.Stderr = &output, os.Stderr
	scanner.Env = slices.Concat(os.Environ(), fake.Env(), []string{variantVariable + "=" + string(v)})
	var err error
	m.Usage, err = tools.Measure(scanner)
	if err = errors.Join(err, json.Unmarshal(output.Bytes(), &m.outcome)); err != nil {
		tb.Fatal(err)
	}
	if m.Totals.Change+m.Totals.Keep+m.Totals.Skipped != len(world.Tables) || len(m.Errors) > 0 {
		tb.Fatalf("the scan was not complete: %+v, %v", m.Totals, m.Errors[:min(len(m.Errors), 3)])
	}
	for _, call := range fake.Calls() {
		m.points += float64(call.Points)
		if call.Refused != "" {
			m.refusedCalls++
		}
	}
	return m
}

func TestScannerAdvisesOnEveryShapeOfTraffic(t *testing.T) {
	if measure(t, fakeaws.World{Tables: busyFleet(3, 0)}, usual).Totals.Change == 0 {
		t.Error("no table needed a change, so the benchmark would not cover the search")
	}
}

func TestLongTailedFleetNeedsUnderHalfThePoints(t *testing.T) {
	world := fakeaws.World{Tables: longTailedFleet(20)}
	thrifty, full := measure(t, world, usual), measure(t, world, allMinutes)
	if thrifty.points*2 >= full.points || thrifty.Totals != full.Totals || full.Cheap != 16 {
		t.Errorf("%v points gave %+v, and %v gave %+v; %d tables are cheap",
			thrifty.points, thrifty.Totals, full.points, full.Totals, full.Cheap)
	}
}
