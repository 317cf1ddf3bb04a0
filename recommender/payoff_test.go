package recommender_test

import (
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender/payoff"
)

func day(n float64) time.Time { return windowStart.Add(time.Duration(n * float64(analyzer.Day))) }

func (s *scenario) payoff(t *testing.T, change payoff.AppliedChange) advice.Payoff {
	t.Helper()
	payoff, _, err := payoff.Of(s.Observation, s.request, pricebook.Builtin(), change)
	if err != nil {
		t.Fatal(err)
	}
	return payoff
}

func from(before *scenario, openAt time.Time) payoff.AppliedChange {
	return payoff.AppliedChange{Before: before.Table.Settings, OpenAt: openAt}
}

func steadyTable() *scenario { return tableWith(flat(500), flat(100)) }

// lowered went from 4,000 to 1,000 read units on day 10, which saves 3,000 × $0.00013 = $0.39 an hour.
func lowered() (*scenario, payoff.AppliedChange) {
	s := steadyTable().fixed(1000, 200)
	s.reads().Provisioned, s.writes().Provisioned = flat(4000).then(10, flat(1000)).recorded(), flat(200).recorded()
	return s, from(steadyTable().fixed(4000, 200), day(3))
}

func wantRealised(t *testing.T, payoff advice.Payoff, hours int, usd float64) {
	t.Helper()
	if payoff.Realised == nil || payoff.Realised.Hours != hours {
		t.Fatalf("realised %+v (%s), want %d hours", payoff.Realised, payoff.Note, hours)
	}
	wantDollars(t, "realised", payoff.Realised.USD, usd)
}

func TestOnlyTheHoursAfterAChangeCountAsSaved(t *testing.T) {
	s, change := lowered()
	payoff := s.payoff(t, change)
	if payoff.AppliedAt.Sub(day(10)).Abs() > 5*time.Minute || !payoff.AppliedAfter.IsZero() || payoff.Note != "" {
		t.Errorf("got %+v, want the start of day 10", payoff)
	}
	wantRealised(t, payoff, 95, 95*0.39)
	wantDollars(t, "monthly", payoff.Realised.MonthlyUSD, 730*0.39)
}

func TestASwitchToOnDemandIsSetAgainstTheCapacityGivenUp(t *testing.T) {
	s := steadyTable()
	s.reads().Provisioned = flat(4000).then(12, flat(0)).recorded()
	// 4,000 × $0.00013 + 1,000 × $0.00065 = $1.17 an hour, and the requests cost $0.45.
	wantRealised(t, s.payoff(t, from(steadyTable().fixed(4000, 1000), day(3))), 48, 48*0.72)
}

func TestAChangeBeforeTheWindowIsNotGivenADateOrHoursThatWereNotSeen(t *testing.T) {
	s, change := lowered()
	s.reads().Provisioned, change.OpenAt = flat(1000).recorded(), day(-30)
	payoff := s.payoff(t, change)
	wantRealised(t, payoff, 335, 335*0.39)
	if !payoff.AppliedAfter.Equal(day(-30)) {
		t.Errorf("applied after %v, want the day of the advice", payoff.AppliedAfter)
	}
	wantSaid(t, payoff.Note, "counted from")
}

func TestASavingThatCannotBeToldGetsNoNumber(t *testing.T) {
	recent, change := lowered()
	recent.reads().Provisioned = flat(4000).then(13.5, flat(1000)).recorded()
	unrecorded := steadyTable().provisioned(ranged(600, 4000, 70), analyzer.Fixed(200))
	unrecorded.reads().ScalingChanged = day(5)
	undated := steadyTable().fixed(1000, 200)
	for words, s := range map[string]*scenario{
		"less than a day": recent, "too little of the provisioned": unrecorded, "certain to follow": undated,
	} {
		payoff := s.payoff(t, change)
		if payoff.Realised != nil {
			t.Errorf("%s: realised %+v", words, payoff.Realised)
		}
		wantSaid(t, payoff.Note, "Cannot tell", words)
	}
}

func TestAReservationThatPaidAnywayIsNotARealisedSaving(t *testing.T) {
	s, change := lowered()
	change.AlreadyPaid = 730 * 0.09
	wantRealised(t, s.payoff(t, change), 95, 95*0.30)
}

func TestThrottlingThatTheChangeCuredIsNotBlamedOnIt(t *testing.T) {
	s := steadyTable().fixed(1000, 200)
	// By the hour, the record already shows the new capacity while the old one throttles.
	s.reads().Provisioned = flat(500).then(10, flat(1000)).series().Peaks(time.Hour)
	s.reads().Throttles = flat(0).once(5, 10*dayMinutes-60, 80).series()
	change := from(steadyTable().fixed(500, 200), day(3))
	if payoff := s.payoff(t, change); payoff.Throttled() || payoff.Throttling.Events != 0 {
		t.Errorf("got %+v, want no throttling", payoff.Throttling)
	}
	s.reads().Throttles = flat(0).once(5, 12*dayMinutes, 10).series()
	payoff := s.payoff(t, change)
	if got := payoff.Throttling; !payoff.Throttled() || got.Events != 3000 || !got.Last.Equal(day(12).Add(9*time.Minute)) {
		t.Errorf("got %+v, want 3,000 events on day 12", got)
	}
}

func TestTheWayBackGivesANewIndexCapacity(t *testing.T) {
	s := steadyTable().withIndex(flat(70), flat(7))
	_, back, err := payoff.Of(s.Observation, s.request, pricebook.Builtin(),
		from(steadyTable().fixed(4000, 1000), day(3)))
	if err != nil || back.Mode != analyzer.Provisioned || back.Read.Min != 4000 || back.Indexes[0].Read.Min != 100 {
		t.Errorf("got %+v, %v", back, err)
	}
}
