package owner

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

func TestTagsAreReadAsPeopleTypeThem(t *testing.T) {
	want := recommender.Request{
		Thresholds: recommender.Thresholds{HeadroomPercent: 50, MinSavingUSD: 5},
		PinnedMode: analyzer.OnDemand,
		Peaks: []recommender.Peak{{
			Rate: analyzer.PerDirection[float64]{Read: 50_000}, Multiple: 2.5, At: time.Date(2027, 11, 26, 0, 0, 0, 0, time.UTC),
			Local: true,
		}},
	}
	for _, typed := range []tags{
		{
			"tablefit:mode": "on-demand", "tablefit:headroom-percent": "50", "tablefit:skip": "false",
			"tablefit:peak-read": "50000", "tablefit:peak-multiple": "2.5", "tablefit:peak-date": "2027-11-26",
		},
		{
			"TableFit:Mode": " On Demand ", "tablefit: headroom": "50 percent", "tablefit:peak-write": "",
			"tablefit:PeakRead": "50K", "tablefit:peak_multiple": "2.5X", "tablefit:peak date": "26 nov 2027",
			"tablefit:mode": "PAY_PER_REQUEST", "mode": "provisioned", "tablefit": "yes",
		},
	} {
		got, err := Apply(recommender.Request{Thresholds: recommender.Thresholds{HeadroomPercent: 25, MinSavingUSD: 5}}, typed)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%v: %v\n%s", typed, err, diff)
		}
	}
}

func TestMistypedTagIsAnErrorThatNamesItAndTheAcceptedForms(t *testing.T) {
	for _, c := range []struct {
		tags tags
		want string
	}{
		{tags{"tablefit:mode": "fixed"}, `"tablefit:mode": "fixed" is neither on-demand nor provisioned`},
		{tags{"tablefit:mdoe": "provisioned"}, `unknown tag "tablefit:mdoe": the tags are tablefit:accept-risk, tablefit:failover,`},
		{tags{"tablefit:ignore": ""}, `unknown tag "tablefit:ignore"`},
		{tags{"tablefit:skip": "maybe"}, `"tablefit:skip": "maybe" is neither true nor false`},
		{tags{"tablefit:headroom": "0.5"}, `"tablefit:headroom": "0.5" is not a whole percentage from 0 to 1000`},
		{tags{"tablefit:headroom": "-10"}, "from 0 to 1000"},
		{tags{"tablefit:peak-date": "2027-11-26"}, "tablefit:peak-date needs the size"},
		{tags{"tablefit:peak-read": "1", "tablefit:peak-write": "1", "tablefit:peak-multiple": "2"}, "tablefit:peak-multiple contradicts"},
		{tags{"tablefit:mode": "provisioned", "tablefit:Mode": "on-demand"}, `"tablefit:Mode" and "tablefit:mode" disagree`},
	} {
		if _, err := Apply(recommender.Request{}, c.tags); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: error = %v, want it to say %s", c.tags, err, c.want)
		}
	}
}

func TestOneTablesPeakDoesNotLeakToAnother(t *testing.T) {
	run := recommender.Request{Peaks: append(make([]recommender.Peak, 0, 4), recommender.Peak{Multiple: 2})}
	first, _ := Apply(run, tags{"tablefit:peak-multiple": "3"})
	second, _ := Apply(run, tags{"tablefit:peak-multiple": "4"})
	want := [][]recommender.Peak{{{Multiple: 2}, {Multiple: 3}}, {{Multiple: 2}, {Multiple: 4}}}
	if diff := cmp.Diff(want, [][]recommender.Peak{first.Peaks, second.Peaks}); diff != "" {
		t.Error(diff)
	}
}

func TestZoneAndFailoverTagsOutrankTheRun(t *testing.T) {
	run := recommender.Request{Zone: time.UTC}
	for _, zone := range []string{"America/New_York", " america/new_york ", "AMERICA/NEW_YORK"} {
		got, err := Apply(run, map[string]string{"tablefit:timezone": zone, "tablefit:failover": "false"})
		if err != nil || got.Zone.String() != "America/New_York" || !got.NoFailover {
			t.Errorf("%q gives %v, without failover %t: %v", zone, got.Zone, got.NoFailover, err)
		}
	}
	if got, err := Apply(run, map[string]string{"tablefit:failover": "true"}); err != nil || got.NoFailover {
		t.Errorf("failover was turned off: %v", err)
	}
	for _, tags := range []map[string]string{
		{"tablefit:timezone": "Local"}, {"tablefit:timezone": "Mars/Olympus"}, {"tablefit:failover": "maybe"},
		{"tablefit:timezone": "Asia/Tokyo", "tablefit:time-zone": "Europe/Paris"},
		{"tablefit:failover": "true", "TableFit:Failover": "false"},
	} {
		if _, err := Apply(run, tags); err == nil {
			t.Errorf("%v was accepted", tags)
		}
	}
}

func TestThePostureTagOutranksTheRunEitherWay(t *testing.T) {
	for run, tag := range map[advice.Posture]advice.Posture{
		advice.Balanced: advice.Cautious, advice.Cautious: advice.Balanced,
	} {
		typed := map[string]string{"TableFit:Posture": " " + strings.ToUpper(string(tag))}
		if got, err := Apply(recommender.Request{Posture: run}, typed); err != nil || got.Posture != tag {
			t.Errorf("%v over %s gives %q: %v", typed, run, got.Posture, err)
		}
	}
	for _, tags := range []map[string]string{
		{"tablefit:posture": "careful"}, {"tablefit:posture": "balanced", "TableFit:Posture": "cautious"},
	} {
		if _, err := Apply(recommender.Request{}, tags); err == nil {
			t.Errorf("%v was accepted", tags)
		}
	}
}
