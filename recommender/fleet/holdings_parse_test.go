package fleet_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/pricebook"
	"tablefit/recommender/fleet"
)

func TestReservationsAreReadAsPeopleTypeThem(t *testing.T) {
	want := []fleet.Reservation{
		{Region: "us-east-1", Units: analyzer.PerDirection[int]{Read: 500}},
		{Region: "us-east-1", Units: analyzer.PerDirection[int]{Write: 1200}},
		{Account: "012345678901", Region: "us-gov-west-1", Units: analyzer.PerDirection[int]{Write: 100}},
	}
	for _, text := range []string{
		"us-east-1: 500 RCU, 1,200 WCU; 012345678901 us-gov-west-1: 100 WCU",
		"us-east-1=500rcu,1200wcu,012345678901/us-gov-west-1=100wcu",
		" US-EAST-1 500 reads + 1200 writes\n012345678901:us-gov-west-1:100 WCUs; ",
		"us-east-1:read=500,write=1,200;012345678901:us-gov-west-1:wcu=100",
	} {
		got, err := fleet.ParseReservations(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
}

func TestUnclearReservationsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"200 WCU":                             "needs its region",
		"us-east-1: until 2027-06-30":         "needs its amount",
		"us-east-1: 100 WCU until 2027-02-30": "is not a date",
		"us-east-1: 200":                      `from "200" on`,
		"us-east-1: 2 WCU":                    "blocks of 100",
		"us-east-1: -200 WCU":                 "cannot read",
		"us-east-1: 1.200 WCU":                "cannot read",
		"us-east-1: 1 200 WCU":                "cannot read",
		"us-east-1":                           "without an amount",
		"us-east-1, eu-west-1: 100 WCU":       "us-east-1 has no reserved amount",
		"us-east-1 123456789012 100 WCU":      "account id before its region",
	} {
		if _, err := fleet.ParseReservations(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want it to say %q", text, err, want)
		}
	}
}

func TestReservationThatCanMatchNoTableIsNotIgnored(t *testing.T) {
	for want, holdings := range map[string]fleet.Holdings{
		"us-eats-1":                  {Reserved: []fleet.Reservation{{Region: "us-eats-1"}}},
		"Plan must name its account": {StatedPlans: []advice.OwnedPlan{{HourlyUSD: 1}}, Unshared: true},
		"must name its account":      {Reserved: []fleet.Reservation{{Region: "us-east-1"}}, Unshared: true},
	} {
		if _, err := fleet.Advise(nil, holdings, pricebook.Builtin()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to say %q", err, want)
		}
	}
}

func TestAnEndDateReachesBackOnlyToItsRegion(t *testing.T) {
	june := time.Date(2027, 6, 30, 0, 0, 0, 0, time.UTC)
	got, err := fleet.ParseReservations("eu-west-1: 100 WCU; us-east-1: 500 RCU, 200 WCU until 2027-06-30, 300 WCU")
	want := []fleet.Reservation{
		{Region: "eu-west-1", Units: unitPair{Write: 100}}, {Region: "us-east-1", Units: unitPair{Read: 500}, End: june},
		{Region: "us-east-1", Units: unitPair{Write: 200}, End: june}, {Region: "us-east-1", Units: unitPair{Write: 300}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestPlansAreReadAsPeopleTypeThem(t *testing.T) {
	want := []advice.OwnedPlan{
		{HourlyUSD: 2.5, End: time.Date(2027, 6, 30, 0, 0, 0, 0, time.UTC)}, {Account: "012345678901", HourlyUSD: 1},
	}
	for _, text := range []string{
		"2.50 until 2027-06-30; 012345678901 1", "$2.5/hour ends 2027-06-30, 012345678901: $1.000 an hour;",
	} {
		got, err := fleet.ParsePlans(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", text, err, diff)
		}
	}
	if none, err := fleet.ParsePlans("None"); none == nil || len(none) > 0 || err != nil {
		t.Errorf("none gave %v, %v", none, err)
	}
	for _, text := range []string{"2,50", "1,200", "-1", "012345678901", "2.50 a month", "1 until June"} {
		if plans, err := fleet.ParsePlans(text); err == nil {
			t.Errorf("%q was read as %v", text, plans)
		}
	}
}
