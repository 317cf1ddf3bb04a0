package recommender_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
)

// lastNight refuses 300 reads a second for 8 minutes at a capacity of 1,000, which then rises to 1,900.
func lastNight() *scenario {
	const start = 13 * dayMinutes
	s := tableWith(flat(700).once(1000, start, 8), flat(10)).provisioned(ranged(1000, 4000, 70), analyzer.Fixed(20))
	s.reads().Throttles = flat(0).once(300, start, 8).series()
	s.reads().Provisioned = flat(1000).once(1900, start+5, 20).recorded()
	s.reads().Causes.Capacity = 144_000
	return s
}

func TestAnIncidentSaysWhatWasRefusedAndWhatScalingDid(t *testing.T) {
	s := lastNight()
	want := []advice.Incident{{
		Direction: analyzer.Read, Start: day(13), Minutes: 8, Refused: 144_000, Cause: advice.CauseCapacity,
		Demand: 1300, Capacity: 1000, AutoScaling: "capacity rose to 1,900 after about 5 minutes",
	}}
	if diff := cmp.Diff(want, s.recommend().Incidents); diff != "" {
		t.Error(diff)
	}
	s.reads().Scaling = &analyzer.ScalingLog{Activities: []analyzer.ScalingActivity{
		{At: day(12), Units: 3000}, {At: day(13).Add(3 * time.Minute), Units: 1900},
		{At: day(13).Add(7 * time.Minute), Failure: analyzer.OverAccountQuota},
	}}
	want[0].AutoScaling = "raised to 1,900 after 3 minutes; stopped by the account quota"
	if diff := cmp.Diff(want, s.recommend().Incidents); diff != "" {
		t.Error("with auto scaling's log:", diff)
	}
}

func TestAnIncidentIsNotDescribedBySettingsThatCameLater(t *testing.T) {
	s := tableWith(flat(400), flat(10)).fixed(1000, 20)
	s.reads().Throttles = flat(0).once(50, 2*dayMinutes, 5).series()
	s.reads().Provisioned = flat(0).then(5, flat(1000)).recorded()
	if got := s.recommend().Incidents[0]; got.Capacity != 0 || got.AutoScaling != "none (on-demand)" {
		t.Errorf("got %+v, want no capacity", got)
	}
}

func TestManySmallIncidentsDoNotHideALargeOneOrTheLatest(t *testing.T) {
	s := tableWith(flat(400), flat(10))
	s.reads().Throttles = flat(0).with(1, 0, 1, 120).once(90, 0, 1).series()
	advice := s.recommend()
	if got := advice.Incidents; len(got) != 50 || advice.MoreIncidents != 14*12-50 || got[0].Refused != 5400 ||
		!got[49].Start.Equal(today.Add(-2*time.Hour)) {
		t.Errorf("got %d more than %+v", advice.MoreIncidents, got)
	}
}
