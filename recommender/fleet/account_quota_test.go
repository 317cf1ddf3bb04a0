package fleet_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender/fleet"
)

func TestMovesToProvisionedLeaveHeadroomUnderTheAccountQuota(t *testing.T) {
	type tables = []advice.Recommendation
	move := func(name string, saving float64, advised advice.Usage) advice.Recommendation {
		return changedTable(name, wru(1), 50_000, advised, 50_000-saving)
	}
	big, bigger := move("big", 10_000, wcu(33_000)), move("bigger", 20_000, wcu(33_000))
	raised := bigger
	raised.Summary.Quotas = map[string]analyzer.Quotas{"us-east-1": {Account: unitPair{Write: 100_000}}}

	// With 25% to spare, the default quota of 80,000 has room for 64,000.
	for name, c := range map[string]struct {
		tables tables
		stay   []string
	}{
		"the larger saving stays":  {tables{big, bigger}, []string{"bigger"}},
		"a later small move fits":  {tables{big, bigger, move("small", 6_000, wcu(31_000))}, []string{"bigger", "small"}},
		"a raised quota":           {tables{big, raised}, []string{"big", "bigger"}},
		"peaks at different hours": {tables{move("day", 9_000, wcu(40_000, 1)), move("night", 9_000, wcu(1, 40_000))}, []string{"day", "night"}},
		"reads have their own":     {tables{big, move("reads", 9_000, asReads(wcu(33_000)))}, []string{"big", "reads"}},
		"so has each account":      {tables{big, ofSecondAccount(bigger)}, []string{"big", "bigger"}},
		"and each service":         {tables{big, ofKeyspaces(bigger)}, []string{"big", "bigger"}},
		"IA and replicas count":    {tables{big, keptTable("k", asInfrequent(asReplicated(wcu(32_000))))}, nil},
		"unreadable tables count":  {tables{big, unreadableTable(32_000)}, nil},
		"a cut makes room":         {tables{big, changedTable("cut", wcu(32_000), 15_184, wcu(100), 47.45)}, []string{"big", "cut"}},
		"a pinned mode goes first": {tables{withMotive(advice.ForPinnedMode, big), bigger}, []string{"big"}},
	} {
		t.Run(name, func(t *testing.T) {
			after, _ := advised(t, fleet.Holdings{}, c.tables...)
			var stay []string
			for i, table := range after {
				if table.Verdict == advice.Change {
					stay = append(stay, table.Name)
				} else if c.tables[i].Verdict == advice.Change {
					wantSaid(t, table.Findings[0].Summary, "against a quota of 80,000")
					wantSaid(t, table.Findings[0].Remedy, "Service Quotas")
				}
			}
			if !slices.Equal(stay, c.stay) {
				t.Errorf("changes = %v, want %v", stay, c.stay)
			}
		})
	}
}

func TestPinnedModePastTheAccountQuotaIsARisk(t *testing.T) {
	pinned := withMotive(advice.ForPinnedMode, changedTable("pinned", wru(1), 1, wcu(30_000), 2))
	pinned.Findings = []advice.Finding{{Kind: advice.KindModeSwitch, Severity: advice.Info}}
	after, _ := advised(t, fleet.Holdings{}, pinned, keptTable("k", wcu(60_000)))
	if first := after[0].Findings[0]; after[0].Recommended.Mode != analyzer.Provisioned || first.Severity != advice.Risk || first.Cause != advice.CauseAccountQuota {
		t.Errorf("%s, findings %+v", after[0].Recommended.Mode, after[0].Findings)
	}
}

func TestCapacityThatOtherChangesFreeCountsAndComesFirst(t *testing.T) {
	move := func(name string, saving float64, units float32) advice.Recommendation {
		return changedTable(name, wru(1), 50_000, wcu(units), 50_000-saving)
	}
	// 60,000 are in use, of the 64,000 that leave headroom. Leaving frees 50,000, so "first" and "second" fit.
	after, _ := advised(t, noFreeTier,
		move("first", 30_000, 30_000), move("second", 20_000, 20_000), move("third", 9_000, 20_000), move("fourth", 8_000, 10_000),
		changedTable("leaving", wcu(50_000), 23_725, wru(10_000), 16_425), keptTable("staying", wcu(10_000)))
	for _, table := range after[:2] {
		if table.Verdict != advice.Change || len(table.After) != 1 || table.After[0].Name != "leaving" {
			t.Errorf("%s: %s after %v", table.Name, table.Verdict, table.After)
		}
		wantSaid(t, table.Reason, "First make the advised change to leaving")
	}
	third, fourth := after[2], after[3]
	if third.BlockedUSD != 9_000 || fourth.BlockedUSD != 8_000 || third.Saving()+fourth.Saving() != 0 {
		t.Errorf("blocked: %v and %v", third.BlockedUSD, fourth.BlockedUSD)
	}
	if third.Findings[0].Severity != advice.Notice || fourth.Findings[0].Severity != advice.Info {
		t.Errorf("want one notice for both: %+v, %+v", third.Findings, fourth.Findings)
	}
	// With both, 90,000, and a quarter more is 112,500.
	wantSaid(t, third.Findings[0].Summary+third.Findings[0].Remedy, "$17,000.00 a month", "third and fourth", "90,000", "113,000")
}

func TestCutThatWasWithdrawnFreesNothing(t *testing.T) {
	after, _ := advised(t, fleet.Holdings{Reserved: owningWCU(50_000)},
		changedTable("move", wru(1), 50_000, wcu(30_000), 20_000), changedTable("reserved", wcu(50_000), 23_725, wru(100), 164.25))
	if after[0].Verdict != advice.Keep || after[1].Verdict != advice.Keep {
		t.Errorf("%s and %s", after[0].Verdict, after[1].Verdict)
	}
}

func TestPlannedCapacityThatAddsUpPastTheQuotaIsARisk(t *testing.T) {
	sale := now.AddDate(0, 2, 0)
	scheduled := func(actions ...analyzer.ScheduledAction) advice.Recommendation {
		table := keptTable("", wcu(1000))
		table.Current.Write = analyzer.Capacity{Min: 1000, Max: 40_000, Target: 70, Schedule: actions}
		table.Recommended = table.Current
		return table
	}
	once := func(at time.Time) advice.Recommendation {
		return scheduled(analyzer.ScheduledAction{At: at, Min: 30_000}, analyzer.ScheduledAction{At: at.Add(6 * time.Hour), Min: 1000})
	}
	monthly := scheduled(analyzer.ScheduledAction{Cron: "cron(0 2 1 * ? *)", Min: 30_000},
		analyzer.ScheduledAction{Cron: "cron(0 4 1 * ? *)", Min: 1000})
	announced := func(from, to time.Time) advice.Recommendation {
		table := keptTable("", wcu(1000))
		table.Summary.Announced = []advice.Announced{{Direction: analyzer.Write, Rate: 30_000, From: from, To: to}}
		return table
	}
	dated, undated := announced(sale, sale.Add(time.Hour)), announced(time.Time{}, time.Time{})
	onDemand := keptTable("", wru(1000))
	onDemand.Summary.Announced = undated.Summary.Announced

	type tables = []advice.Recommendation
	for name, c := range map[string]struct {
		tables tables
		risk   bool
	}{
		"one-time":           {tables{once(sale), once(sale), once(sale.Add(time.Hour))}, true},
		"recurring":          {tables{monthly, monthly, monthly}, true},
		"announced":          {tables{once(sale), dated, undated}, true},
		"on different days":  {tables{once(sale), once(sale.AddDate(0, 0, 1)), dated}, false},
		"one is on-demand":   {tables{undated, undated, onDemand}, false},
		"they have been run": {tables{once(fortnightStart), once(fortnightStart), once(fortnightStart)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			for i := range c.tables {
				c.tables[i].Name = fmt.Sprint(i)
			}
			after, _ := advised(t, noFreeTier, append(c.tables, keptTable("bystander", wcu(2000)))...)
			for i, table := range after {
				if table.AtRisk() != (c.risk && i < 3) {
					t.Fatalf("%s: %+v", table.Name, table.Findings)
				} else if table.AtRisk() {
					// Three times 30,000, and the bystander's 2,000. A quarter more is 115,000.
					wantSaid(t, table.Findings[0].Summary+table.Findings[0].Remedy, "92,000", "80,000", "115,000")
				}
			}
		})
	}
}

func TestReplicaIsHeldToItsOwnRegionsAccountQuota(t *testing.T) {
	settings := analyzer.Settings{Mode: analyzer.OnDemand, Replicas: []analyzer.Replica{{Region: "us-west-2"}}}
	for quota, want := range map[int]advice.Verdict{5500: advice.Keep, 80_000: advice.Change} {
		// 5,000 writes a second fit under 5,500, but not with a quarter to spare.
		observation := observed("global", settings, 14, constantRate(5000))
		observation.ReplicaQuotas = map[string]analyzer.Quotas{"us-west-2": {Account: unitPair{Write: quota}}}
		if after, _ := advised(t, noFreeTier, recommended(t, observation, "")); after[0].Verdict != want {
			t.Errorf("under %d: %s", quota, after[0].Reason)
		}
	}
}

func TestChangeThatRaisesItsPeakIsNotSaidToFreeTheQuota(t *testing.T) {
	raise := func(name string) advice.Recommendation {
		return withMotive(advice.ForSafety, changedTable(name, wcu(5000), 2, wcu(4000, 45_000), 3))
	}
	after, _ := advised(t, noFreeTier, raise("a"), raise("b"))
	for _, table := range after {
		if len(table.After) > 0 || !table.AtRisk() {
			t.Errorf("%s comes after %v, with %+v", table.Name, table.After, table.Findings)
		}
	}
}
