package awssource_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/followup"
	"tablefit/internal/output/render"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/snapshot"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
)

var windowStart = end.Add(-14 * day)

// withBurst is a read a second, and some more units in one minute.
func withBurst(name string, at time.Time, units float64) fakeaws.Table {
	burst := fakeaws.During(at, time.Minute, units/60)
	return fakeaws.Simple(name, func(minute time.Time) float64 { return 1 + burst(minute) }, nil)
}

func scanned(t *testing.T, from scan.Source, earlier ...followup.Advice) report.Report {
	t.Helper()
	result, err := scan.Run(t.Context(), from, scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds()}, Prices: pricebook.Builtin(), Now: now,
		Earlier: followup.Of(earlier...),
	})
	if err != nil || !result.Complete() {
		t.Fatal(err, result.Errors)
	}
	return result
}

func saving(from scan.Source) scan.Source {
	return snapshot.Recording{Source: from, To: io.Discard, Prices: pricebook.Builtin(), Taken: now}
}

func readByMinute(fake *fakeaws.Server) []string {
	var tables []string
	for _, q := range queries(fake, func(q fakeaws.Query) bool {
		return q.Period == time.Minute && q.End.Sub(q.Start) > time.Hour && strings.HasPrefix(q.Metric, "Consumed")
	}) {
		tables = append(tables, q.Table)
	}
	return slices.Compact(slices.Sorted(slices.Values(tables)))
}

func TestMinutesAreSkippedOnlyForCheapQuietTablesAndNeverForASnapshot(t *testing.T) {
	pinned := withBurst("pinned", end, 0)
	pinned.Tags = map[string]string{"tablefit:mode": "provisioned"}
	// Its traffic and its minimum are tiny, but its recorded capacity cost about $85 a month.
	stuck := provisioned(fakeaws.Simple("stuck", nil, nil), analyzer.Capacity{Min: 5, Max: 950, Target: 70}, analyzer.Fixed(1))
	stuck.Traffic[analyzer.Part{}] = fakeaws.Traffic{Read: fakeaws.Flow{
		Consumed: fakeaws.Steady(0.01), Provisioned: fakeaws.Steady(900),
	}}
	tables := []fakeaws.Table{
		busy("busy"), throttledAt("throttled", end.Add(-day)), pinned, stuck,
		withBurst("small", end.Add(-day), 400_000), withBurst("shop.small", end, 0),
		provisioned(fakeaws.Simple("fixed", fakeaws.Steady(0.2), nil), analyzer.Fixed(5), analyzer.Fixed(5)),
	}
	fake := start(t, fakeaws.World{}, tables...)
	thrifty := scanned(t, source(fake, config.Source{}))
	if diff := cmp.Diff([]string{"busy", "pinned", "stuck", "throttled"}, readByMinute(fake)); diff != "" {
		t.Error(diff)
	}
	fake = start(t, fakeaws.World{}, tables...)
	full := scanned(t, saving(source(fake, config.Source{})))
	if read := readByMinute(fake); len(read) != len(tables) {
		t.Errorf("a snapshot got the minutes of %v only", read)
	}
	for i, want := range full.Tables {
		if got := thrifty.Tables[i]; got.Verdict != want.Verdict || got.MonthlyUSD.Current != want.MonthlyUSD.Current {
			t.Errorf("%s: got %s at %+v, but %s at %+v in full", want.Name, got.Verdict, got.MonthlyUSD, want.Verdict, want.MonthlyUSD)
		}
	}
}

func throttledAt(name string, at time.Time) fakeaws.Table {
	return throttled(withBurst(name, end, 0), []fakeaws.Throttle{{Events: fakeaws.During(at, time.Minute, 1)}}, nil)
}

// contentWithHours is a screen that never asks for minutes.
type contentWithHours struct{ *found }

func (contentWithHours) NeedsMinutes(analyzer.Observation) bool { return false }

func TestOldThrottlingLeavesATableToBeReadByTheHour(t *testing.T) {
	fake, sink := start(t, fakeaws.World{}, throttledAt("small", end.Add(-20*day))), contentWithHours{new(found)}
	if err := source(fake, config.Source{}).Observe(t.Context(), sink); err != nil {
		t.Fatal(err)
	}
	got := sink.read(t, "small")
	fine := queries(fake, func(q fakeaws.Query) bool { return q.Period < time.Hour && strings.HasPrefix(q.Metric, "Consumed") })
	if !got.ByHour || len(fine) > 0 {
		t.Errorf("by the hour is %v, and the scan asked for %v", got.ByHour, fine)
	}
	reads := got.Traffic[0].Read
	near(t, "the events", reads.Throttles.Total(), 60)
	near(t, "the last minute, in an hour that has not ended", reads.Consumed.At(end.Add(-time.Minute)), 1)
	near(t, "the mean", reads.Consumed.Mean(), 1)
}

func TestNamedTableIsReadInFull(t *testing.T) {
	fake := start(t, fakeaws.World{}, withBurst("small", end.Add(-day), 6000))
	result := scanned(t, source(fake, config.Source{Filter: owner.Filter{Tables: []string{"small"}}}))
	near(t, "the peak", result.Tables[0].Stats.Read.Peak, 101)
}

func TestTableWithEarlierAdviceIsReadInFull(t *testing.T) {
	before := provisioned(withBurst("followed", end, 0), analyzer.Fixed(500), analyzer.Fixed(500))
	advice := scanned(t, source(start(t, fakeaws.World{}, before), config.Source{})).Tables[0]
	fake := start(t, fakeaws.World{}, withBurst("followed", end, 0), withBurst("other", end, 0))
	scanned(t, source(fake, config.Source{}), followup.AdviceOf(advice, now.Add(-7*day)))
	if diff := cmp.Diff([]string{"followed"}, readByMinute(fake)); diff != "" {
		t.Error(diff)
	}
}

func TestEveryFormatSaysThatThePeakIsAnHoursMean(t *testing.T) {
	// The busiest hour has a mean of 1 + 169,200 ÷ 3,600 = 48.
	result := scanned(t, source(start(t, fakeaws.World{}, withBurst("small", end.Add(-day), 169_200)), config.Source{}))
	for format, want := range map[render.Format]string{
		render.Text: "Busiest hour", render.Markdown: "Mean of the busiest hour",
		render.HTML: "Busiest hour 48/s", render.JSON: `"resolution_seconds": 3600`, render.CSV: ",1,48,0,0,0,0,0,3600",
	} {
		var written bytes.Buffer
		if err := render.Write(&written, format, result, render.Options{}); err != nil {
			t.Fatal(err)
		}
		mentions(t, written.String(), want)
		for _, wrong := range []string{" Peak ", "Peak consumed", "Peak to mean", "hides shorter spikes"} {
			if strings.Contains(written.String(), wrong) {
				t.Errorf("%s says %q", format, wrong)
			}
		}
	}
}
