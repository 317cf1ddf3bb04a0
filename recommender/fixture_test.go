package recommender_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender"
	"tablefit/recommender/explain"
)

// windowStart is a Monday, and today is 14 days later.
var (
	windowStart = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	today       = windowStart.Add(14 * analyzer.Day)
	bothService = []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces}
)

const (
	dayMinutes = 24 * 60
	fortnight  = 14 * dayMinutes
)

// shape is the rate in each minute since windowStart.
type shape func(minute int) float64

func flat(rate float64) shape { return func(int) float64 { return rate } }

// with replaces the rate in the minutes [from, from+length) of every period.
func (s shape) with(rate float64, from, length, period int) shape {
	return func(minute int) float64 {
		if ((minute-from)%period+period)%period < length {
			return rate
		}
		return s(minute)
	}
}

func (s shape) once(rate float64, from, length int) shape { return s.with(rate, from, length, 1<<30) }

// growing multiplies the rate by weekly each week, so that it ends the window as it is.
func (s shape) growing(weekly float64) shape {
	return func(minute int) float64 {
		return s(minute) * math.Pow(weekly, float64(minute-fortnight)/(7*dayMinutes))
	}
}

func (s shape) noisy(spread float64, seed uint64) shape {
	return func(minute int) float64 {
		return s(minute) * math.Exp(spread*rand.New(rand.NewPCG(seed, uint64(minute))).NormFloat64())
	}
}

func dailyCycle(mean, swing float64) shape {
	return func(minute int) float64 { return mean - swing*math.Cos(2*math.Pi*float64(minute)/dayMinutes) }
}

var (
	nightlyBatch = flat(500).with(5000, 120, 30, dayMinutes)
	// unscheduledSpikes come every 317 minutes, so at no set time of day.
	unscheduledSpikes = flat(200).with(4000, 100, 5, 317)
)

func (s shape) between(from, to int) analyzer.Series {
	series := analyzer.Series{Start: windowStart.Add(time.Duration(from) * time.Minute), Step: time.Minute}
	for minute := from; minute < to; minute++ {
		series.Values = append(series.Values, s(minute))
	}
	return series
}

func (s shape) series() analyzer.Series { return s.between(0, fortnight) }

// scenario builds a table, on-demand until told otherwise, and asks for its advice.
type scenario struct {
	analyzer.Observation
	request recommender.Request
}

func tableWith(reads, writes shape) *scenario {
	s := &scenario{request: recommender.Request{Thresholds: recommender.DefaultThresholds()}}
	s.At = today
	s.Table = analyzer.Table{
		TableID:  analyzer.TableID{Service: analyzer.DynamoDB, Region: "us-east-1", Name: "orders"},
		Settings: analyzer.Settings{Mode: analyzer.OnDemand, Regional: analyzer.Regional{Class: analyzer.Standard}},
	}
	return s.observing(analyzer.Part{}, reads, writes)
}

func (s *scenario) observing(part analyzer.Part, reads, writes shape) *scenario {
	traffic := analyzer.Traffic{Part: part}
	traffic.Read.Consumed, traffic.Write.Consumed = reads.series(), writes.series()
	s.Traffic = append(s.Traffic, traffic)
	return s
}

func (s *scenario) on(service analyzer.Service) *scenario {
	s.Table.Service = service
	return s
}

var byUser = analyzer.Part{Index: "by-user"}

func (s *scenario) withIndex(reads, writes shape) *scenario {
	s.Table.Settings.Indexes = append(s.Table.Settings.Indexes, analyzer.Index{Name: byUser.Index})
	return s.observing(byUser, reads, writes)
}

var inOregon = analyzer.Part{Replica: "us-west-2"}

func (s *scenario) withReplica(reads, writes shape) *scenario {
	replica := analyzer.Regional{Class: analyzer.Standard, Indexes: slices.Clone(s.Table.Settings.Indexes)}
	s.Table.Settings.Replicas = []analyzer.Replica{{Region: inOregon.Replica, Regional: replica}}
	for _, index := range replica.Indexes {
		s.observing(analyzer.Part{Replica: inOregon.Replica, Index: index.Name}, flat(0), flat(0))
	}
	return s.observing(inOregon, reads, writes)
}

// provisioned gives every part the same capacity.
func (s *scenario) provisioned(reads, writes analyzer.Capacity) *scenario {
	s.Table.Settings.Mode = analyzer.Provisioned
	for _, part := range s.Table.Settings.Parts() {
		s.Table.Settings.Of(part).PerDirection = analyzer.PerDirection[analyzer.Capacity]{Read: reads, Write: writes}
	}
	return s
}

func (s *scenario) fixed(reads, writes int) *scenario {
	return s.provisioned(analyzer.Fixed(reads), analyzer.Fixed(writes))
}

func (s *scenario) warm(reads, writes int) *scenario {
	s.Table.Settings.Warm = analyzer.PerDirection[int]{Read: reads, Write: writes}
	return s
}

func (s *scenario) announcing(peak recommender.Peak) *scenario {
	s.request.Peaks = append(s.request.Peaks, peak)
	return s
}

func peakOf(reads, writes float64, at time.Time) recommender.Peak {
	return recommender.Peak{Rate: analyzer.PerDirection[float64]{Read: reads, Write: writes}, At: at}
}

func (s *scenario) reads() *analyzer.Metrics  { return &s.Traffic[0].Read }
func (s *scenario) writes() *analyzer.Metrics { return &s.Traffic[0].Write }

// lastDays cuts the history short.
func (s *scenario) lastDays(days int) *scenario {
	for i := range s.Traffic {
		for _, direction := range analyzer.Directions {
			consumed := &s.Traffic[i].At(direction).Consumed
			*consumed = consumed.Between(today.Add(-time.Duration(days)*analyzer.Day), today)
		}
	}
	return s
}

func (s *scenario) recommend() advice.Recommendation {
	return explain.Advise(s.Observation, s.request, pricebook.Builtin())
}

// advice also checks what must hold of all advice: it is JSON, it changes the settings only
// when it says so, it refuses nothing, and once applied it is not given again.
func (s *scenario) advice(t *testing.T) advice.Recommendation {
	t.Helper()
	advised := s.recommend()
	if _, err := json.Marshal(advised); err != nil || advised.Reason == "" {
		t.Fatalf("reason %q, JSON error %v", advised.Reason, err)
	}
	if changed := !reflect.DeepEqual(advised.Current, advised.Recommended); changed != (advised.Verdict == advice.Change) {
		t.Fatalf("verdict %s, from %+v to %+v", advised.Verdict, advised.Current, advised.Recommended)
	}
	if advised.Verdict != advice.Change {
		return advised
	}
	if advised.Evidence.RecommendedRefused != 0 {
		t.Errorf("the advice refuses %v of demand", advised.Evidence.RecommendedRefused)
	}
	applied := *s
	applied.Table.Settings = advised.Recommended.Clone()
	applied.Traffic = slices.Clone(s.Traffic)
	for i, traffic := range applied.Traffic {
		for _, direction := range analyzer.Directions {
			if capacity := applied.Table.Settings.Of(traffic.Part).At(direction); capacity.PutAgain {
				capacity.PutAgain, applied.Traffic[i].At(direction).ScalingChanged = false, today
			}
		}
	}
	again := applied.recommend()
	// A saving that waited for the table to be ready for its peak is the one change that may follow.
	if advised.Peak != nil && advised.Peak.NeedsPreparing && again.Motive == advice.ForSaving {
		applied.Table.Settings = again.Recommended.Clone()
		again = applied.recommend()
	}
	if again.Verdict != advice.Keep {
		t.Errorf("applied %+v\nand was told to %s to %+v: %s", advised.Recommended, again.Verdict, again.Recommended, again.Reason)
	}
	return advised
}

func wantAdvice(t *testing.T, advised advice.Recommendation, verdict advice.Verdict, mode analyzer.Mode) {
	t.Helper()
	if advised.Verdict != verdict || advised.Recommended.Mode != mode {
		t.Fatalf("got %s, %s (%s), want %s, %s", advised.Verdict, advised.Recommended.Mode, advised.Reason, verdict, mode)
	}
}

func wantFinding(t *testing.T, advised advice.Recommendation, kind advice.Kind, cause advice.Cause) advice.Finding {
	t.Helper()
	at := slices.IndexFunc(advised.Findings, func(f advice.Finding) bool { return f.Kind == kind && f.Cause == cause })
	if at < 0 {
		t.Fatalf("no %s finding with cause %q in %+v", kind, cause, advised.Findings)
	}
	return advised.Findings[at]
}

func wantNoFinding(t *testing.T, advised advice.Recommendation, kind advice.Kind) {
	t.Helper()
	if slices.ContainsFunc(advised.Findings, func(f advice.Finding) bool { return f.Kind == kind }) {
		t.Errorf("a %s finding in %+v", kind, advised.Findings)
	}
}

func wantDollars(t *testing.T, name string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.0051 {
		t.Errorf("%s = $%v, want $%v", name, got, want)
	}
}

func replayOf(t *testing.T, demand analyzer.Series, capacity analyzer.Capacity, conditions analyzer.Conditions) analyzer.Replay {
	t.Helper()
	load, err := analyzer.NewDemand(demand).Under(capacity)
	if err != nil {
		t.Fatal(err)
	}
	return analyzer.Run(conditions, load)[0]
}

func wantSaid(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not say %q", text, part)
		}
	}
}

type unitPair = analyzer.PerDirection[int]
