package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"
	"time"

	"tablefit/test/fakeaws"
)

const (
	latency = 100 * time.Millisecond
	// pace is the default share of CloudWatch's quota, in points a second.
	pace = 0.8 * 396_000
	// allMinutes is one table's consumed and throttle minutes, both ways, for 14 days.
	allMinutes = 4 * 20_160
)

func BenchmarkScan(b *testing.B) {
	for _, size := range []struct {
		name              string
		tables, idleInTen int
		readOnly          string
	}{
		{"busy-250", 250, 0, ""}, {"busy-2500", 2500, 0, ""}, {"idle-500", 500, 7, ""},
		{"read-250", 250, 0, "yes"}, {"read-2500", 2500, 0, "yes"},
	} {
		b.Run(size.name, func(b *testing.B) {
			b.Setenv(readOnlyVariable, size.readOnly)
			for b.Loop() {
				fake := fakeaws.Start(b, fakeaws.World{Now: now, Latency: latency, Tables: fleet(size.tables, size.idleInTen)})
				measured, processor := runScanner(b, fake, size.tables)
				points, throttled := 0, 0
				for _, call := range fake.Calls() {
					points += call.Points
					if call.Refused != "" {
						throttled++
					}
				}
				b.ReportMetric(0, "ns/op")
				for unit, figure := range map[string]float64{
					"s": measured.Seconds, "x-floor": measured.Seconds / (float64(points) / pace), "cpu-s": processor.Seconds(),
					"Mpoints": float64(points) / 1e6, "%-of-all-minutes": 100 * float64(points) / float64(size.tables*allMinutes),
					"peak-MB": float64(measured.PeakKB) / 1024, "kept-MB": float64(measured.KeptKB) / 1024,
					"USD": measured.Metering.CostUSD, "refused-calls": float64(throttled),
				} {
					b.ReportMetric(figure, unit)
				}
			}
		})
	}
}

// runScanner fails unless every table was dealt with, since a scan that gave up is quick.
func runScanner(tb testing.TB, fake *fakeaws.Server, tables int) (measured measurement, processor time.Duration) {
	tb.Helper()
	self, err := os.Executable()
	if err != nil {
		tb.Fatal(err)
	}
	scanner := exec.CommandContext(tb.Context(), self)
	scanner.Env, scanner.Stderr = append(os.Environ(), endpointVariable+"="+fake.URL), os.Stderr
	output, err := scanner.Output()
	if err == nil {
		err = json.Unmarshal(output, &measured)
	}
	if err != nil {
		tb.Fatal(err)
	}
	if measured.Totals.Change+measured.Totals.Keep+measured.Totals.Skipped != tables || len(measured.Errors) > 0 {
		tb.Fatalf("the scan was not complete: %+v, %v", measured.Totals, measured.Errors[:min(len(measured.Errors), 3)])
	}
	return measured, scanner.ProcessState.UserTime() + scanner.ProcessState.SystemTime()
}

func TestScannerAdvisesOnEveryShapeOfTraffic(t *testing.T) {
	const tables = 3
	measured, _ := runScanner(t, fakeaws.Start(t, fakeaws.World{Now: now, Tables: fleet(tables, 0)}), tables)
	if measured.Totals.Change == 0 {
		t.Error("no table needed a change, so the benchmark would not cover the search")
	}
}
