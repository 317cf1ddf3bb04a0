package offline

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/internal/scan"
	"tablefit/internal/source/snapshot"
)

var now = time.Date(2026, 6, 15, 12, 0, 0, 0, time.UTC)

// traffic draws a mix of a daily cycle, quiet weekends, a nightly job, spikes and noise. Its sums are
// multiples of a grain, as CloudWatch's are.
func traffic(random *rand.Rand, grain float64) analyzer.Metrics {
	sometimes := func(most float64) float64 { return float64(random.IntN(3)/2) * most * random.Float64() }
	level, swing, noise := math.Pow(10, 3.5*random.Float64()), 0.9*random.Float64(), 0.03+0.3*random.Float64()
	weekend, job, spike, jobAt := 1-sometimes(0.8), sometimes(8), sometimes(6), random.IntN(1400)
	all := analyzer.Series{Start: now.Add(-63 * analyzer.Day), Step: time.Minute}
	for minute := range 63 * 1440 {
		rate := 1 + swing*math.Sin(2*math.Pi*float64(minute)/1440)
		if minute/1440%7 >= 5 {
			rate *= weekend
		}
		if since := minute%1440 - jobAt; since >= 0 && since < 40 {
			rate += job
		}
		if random.IntN(700) == 0 {
			rate += spike
		}
		sum := 60 * level * rate * math.Exp(noise*random.NormFloat64())
		all.Values = append(all.Values, math.Round(sum/grain)*grain/60)
	}
	sums := func(step time.Duration, from, to time.Time) analyzer.Series {
		series := all.Between(from, to).Means(step)
		for i, rate := range series.Values {
			series.Values[i] = math.Round(rate*step.Seconds()/grain) * grain / step.Seconds()
		}
		return series
	}
	history, window := now.Add(-analyzer.HistorySpan), now.Add(-14*analyzer.Day)
	return analyzer.Metrics{
		Consumed: all.Between(window, now), Details: []analyzer.Series{sums(analyzer.DetailStep, history, window)},
		LookBack:  sums(time.Hour, all.Start, now),
		Daily:     sums(analyzer.Day, all.Start.Add(analyzer.Day).Truncate(analyzer.Day), now.Truncate(analyzer.Day)),
		Throttles: sums(time.Hour, history, now).Scaled(0),
	}
}

// savedFleet is busy tables, of which every other one auto scales.
type savedFleet []analyzer.Observation

// kinds is how many tables differ in their traffic. Larger fleets repeat them under other names.
const kinds = 100

const tablesPerAccount = 20

func drawFleet(size int) savedFleet {
	random, tables := rand.New(rand.NewPCG(*seed, 0)), make(savedFleet, size)
	for i := range tables {
		o := &tables[i]
		if i >= kinds {
			*o = tables[i-kinds]
		} else {
			o.At, o.Traffic = now, make([]analyzer.Traffic, 1)
			o.Traffic[0].Read, o.Traffic[0].Write = traffic(random, 0.5), traffic(random, 1)
			o.Table.Settings.Mode = analyzer.OnDemand
			if i%2 == 1 {
				autoScale(o)
			}
		}
		o.Table.TableID = analyzer.TableID{
			Service: analyzer.DynamoDB, Account: fmt.Sprintf("%012d", 1+i/tablesPerAccount), Region: "us-east-1",
			Name: fmt.Sprint("table-", i),
		}
		o.Table.Tags = map[string]string{"team": fmt.Sprint("team-", i%20), "environment": "production"}
	}
	return tables
}

func (f savedFleet) inKeyspaces() savedFleet {
	tables := slices.Clone(f)
	for i := range tables {
		tables[i].Table.Service, tables[i].Table.Name = analyzer.Keyspaces, fmt.Sprint("shop.table_", i)
	}
	return tables
}

// inOneAccount makes the tables compete for one quota.
func (f savedFleet) inOneAccount() savedFleet {
	tables := slices.Clone(f)
	for i := range tables {
		tables[i].Table.Account = f[0].Table.Account
	}
	return tables
}

// autoScale gives a table auto scaling, and the capacity that CloudWatch would have recorded under it.
func autoScale(o *analyzer.Observation) {
	o.Table.Settings.Mode = analyzer.Provisioned
	for _, direction := range analyzer.Directions {
		metrics, capacity := o.Traffic[0].At(direction), o.Table.Settings.At(direction)
		units := analyzer.UnitsFor(metrics.Consumed.Mean(), 70)
		*capacity = analyzer.Capacity{Min: units, Max: 40_000, Target: 70, Units: units}
		history := metrics.Details[0].Minutes()
		history.Values = append(history.Values, metrics.Consumed.Values...)
		// Under fails only on a schedule.
		load, _ := analyzer.NewDemand(history).Under(*capacity)
		metrics.Provisioned = analyzer.Run(analyzer.AsRecorded, load)[0].Capacity().Peaks(analyzer.DetailStep)
		metrics.HighestProvisioned = int(metrics.Provisioned.Peak())
	}
}

func (f savedFleet) Observe(_ context.Context, sink scan.Sink) error {
	for _, table := range f {
		sink.Table(table)
	}
	return nil
}

type discard struct{ scan.Sink }

func (discard) Table(analyzer.Observation) {}

func (f savedFleet) writeSnapshot(to io.Writer) error {
	return snapshot.Recording{Source: f, To: to, Taken: now}.Observe(context.Background(), discard{})
}

func (f savedFleet) asSnapshot(b *testing.B) string {
	return saved(b, filepath.Join(b.TempDir(), "fleet.snapshot"), f.writeSnapshot)
}

func saved(b *testing.B, path string, write func(io.Writer) error) string {
	file, err := os.Create(path)
	must(b, err)
	buffered := bufio.NewWriter(file)
	must(b, errors.Join(write(buffered), buffered.Flush(), file.Close()))
	return path
}
