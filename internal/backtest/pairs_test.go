package backtest

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/source/filesource"
)

// wave is 21 days of a daily cycle that peaks at some hour, with seeded noise of up to a tenth either way.
func wave(peakHour, depth float64) analyzer.Series {
	random := rand.New(rand.NewPCG(uint64(peakHour), 1))
	return seriesOf(21, func(minute int) float64 {
		cycle := 1 + depth*math.Cos(2*math.Pi*(float64(minute)/60-peakHour)/24)
		return 500 * cycle * (0.9 + 0.2*random.Float64())
	})
}

// checkPairs advises on each pair as one table's reads and writes, and replays the unseen week with
// both drawing on one decrease quota.
func checkPairs(t *testing.T, pairs [][2]window) {
	t.Helper()
	competed := false
	for _, pair := range pairs {
		traffic := analyzer.PerDirection[analyzer.Series]{Read: pair[0].scaledTo(500), Write: pair[1].scaledTo(100)}
		traffic.Write.Start = traffic.Read.Start
		name, unseen := pair[0].trace+" with "+pair[1].trace, unseenFrom(traffic.Read)
		profile := must(defaults.profile(traffic))
		for _, posture := range []advice.Posture{advice.Balanced, advice.Cautious} {
			advised := must(defaults.advise(traffic, 0, posture))
			if advised.Mode != analyzer.Provisioned {
				t.Errorf("%s, %s: left on-demand, so nothing was replayed", name, posture)
				continue
			}
			for _, direction := range analyzer.Directions {
				together := must(outcomeOf(profile, advised, unseen, direction))
				if together.refused > harmShare || together.cost > 1-worthShare {
					t.Errorf("%s, %s: the %ss came to %+v", name, posture, direction, together)
				}
				// Fixed capacity asks for no decrease, which leaves the quota to this direction.
				alone := advised.Clone()
				*alone.At(direction.Other()) = analyzer.Fixed(1)
				competed = competed || must(outcomeOf(profile, alone, unseen, direction)).cost != together.cost
			}
		}
	}
	if !competed {
		t.Error("no reads and writes competed for a decrease, so the shared quota was not tested")
	}
}

func TestMadeUpReadsAndWritesAreServedOnOneDecreaseQuota(t *testing.T) {
	checkPairs(t, [][2]window{
		{{trace: "noon", demand: wave(12, 0.8)}, {trace: "afternoon", demand: wave(13, 0.8)}},
		{{trace: "noon", demand: wave(12, 0.8)}, {trace: "midnight", demand: wave(0, 0.6)}},
	})
}

func TestRealReadsAndWritesAreServedOnOneDecreaseQuota(t *testing.T) {
	const directory = "../../../shared/traces"
	if _, err := os.Stat(directory); err != nil {
		t.Skip("the public traces are not in this repository:", err)
	}
	// These are traces that pay to provision: one or two of each such source.
	var windows []window
	for _, name := range []string{
		"nasa-1995-aug", "wsd-006", "lte-poblesec-rnti", "cesnet-ip1368-flows", "aiops2018-301c70d8", "wsd-186",
		"nasa-1995-jul", "cesnet-ip11-flows",
	} {
		observation := must(filesource.Read([]string{filepath.Join(directory, name+".csv")}, filesource.Options{}))
		trace := Trace{Name: name}
		trace.Consumed.Read = observation.Traffic[0].Read.Consumed
		first, _ := windowsOf([]Trace{trace}, 1)
		windows = append(windows, first[0])
	}
	var pairs [][2]window
	for i, reads := range windows {
		pairs = append(pairs, [2]window{reads, windows[(i+1)%len(windows)]})
	}
	checkPairs(t, pairs)
}
