package fleet_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/pricebook"
	"tablefit/recommender/fleet"
)

// Expected values are worked out from us-east-1's rates. For a month, a WCU is $0.4745, an
// RCU $0.0949, and an on-demand write a second $1.6425. The free 18,600 unit-hours are
// worth $12.09 of writes and $2.418 of reads. 100 reserved WCU are $21.844 a month on one
// year's term and $10.913 on three.

var fortnightStart = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)

const fortnightHours = 14 * 24

var now = fortnightStart.Add(fortnightHours * time.Hour)

type unitPair = analyzer.PerDirection[int]

// writeUsage is a fortnight of writes that repeat a pattern, an hour to each value.
func writeUsage(mode analyzer.Mode, pattern ...float32) advice.Usage {
	return advice.Usage{
		Region: "us-east-1", Mode: mode, Class: analyzer.Standard, Start: fortnightStart,
		Units: analyzer.PerDirection[[]float32]{Write: slices.Repeat(pattern, fortnightHours/len(pattern))},
	}
}

func wcu(pattern ...float32) advice.Usage { return writeUsage(analyzer.Provisioned, pattern...) }

func wru(pattern ...float32) advice.Usage { return writeUsage(analyzer.OnDemand, pattern...) }

func inRegion(region string, usage advice.Usage) advice.Usage {
	usage.Region = region
	return usage
}

func asInfrequent(usage advice.Usage) advice.Usage {
	usage.Class = analyzer.StandardIA
	return usage
}

func asReplicated(usage advice.Usage) advice.Usage {
	usage.ReplicatedWrites, usage.Units.Write = usage.Units.Write, nil
	return usage
}

func asReads(usage advice.Usage) advice.Usage {
	usage.Units.Read, usage.Units.Write = usage.Units.Write, nil
	return usage
}

func lastHours(hours int, usage advice.Usage) advice.Usage {
	usage.Start = usage.Start.Add(time.Duration(fortnightHours-hours) * time.Hour)
	usage.Units.Write = usage.Units.Write[fortnightHours-hours:]
	return usage
}

func keptTable(name string, usage ...advice.Usage) advice.Recommendation {
	settings := analyzer.Settings{Mode: usage[0].Mode}
	return advice.Recommendation{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Account: "111111111111", Region: usage[0].Region, Name: name},
		Verdict: advice.Keep, Reason: "Because.", Current: settings, Recommended: settings,
		Window:     advice.Window{Start: usage[0].Start, End: fortnightStart.Add(fortnightHours * time.Hour)},
		MonthlyUSD: &advice.Costs{}, Evidence: &advice.Evidence{},
		Summary: advice.Summary{Present: usage, Advised: usage, History: longHistory(usage...)},
	}
}

// longHistory is 400 level days of traffic that fills the usage.
func longHistory(usages ...advice.Usage) []advice.History {
	all := advice.Shares{PerDirection: analyzer.PerDirection[float64]{Read: 1, Write: 1}, ReplicatedWrites: 1}
	var histories []advice.History
	for _, usage := range usages {
		histories = append(histories, advice.History{Recent: usage, Days: 400, OneYear: all, ThreeYears: all})
	}
	return histories
}

// changedTable is advice, for a saving, to go from one usage and list price to another.
func changedTable(name string, present advice.Usage, presentUSD float64, advised advice.Usage, advisedUSD float64) advice.Recommendation {
	table := keptTable(name, present)
	table.Verdict, table.Motive, table.Recommended.Mode = advice.Change, advice.ForSaving, advised.Mode
	table.Summary.Advised, table.Summary.History = []advice.Usage{advised}, longHistory(advised)
	table.MonthlyUSD = &advice.Costs{
		Current: presentUSD, CurrentTimeWeighted: presentUSD, Recommended: advisedUSD, RecommendedTimeWeighted: advisedUSD,
		Saving: human.Cents(presentUSD - advisedUSD),
	}
	return table
}

func unreadableTable(fixedWrites int) advice.Recommendation {
	table := analyzer.Table{TableID: keptTable("unreadable", wcu(0)).TableID, Settings: analyzer.Settings{Mode: analyzer.Provisioned}}
	table.Settings.Write = analyzer.Fixed(fixedWrites)
	return advice.CannotTell(table, "Denied.")
}

func ofSecondAccount(table advice.Recommendation) advice.Recommendation {
	table.Account = "222222222222"
	return table
}

func ofKeyspaces(table advice.Recommendation) advice.Recommendation {
	table.Service = analyzer.Keyspaces
	return table
}

func withMotive(motive advice.Motive, table advice.Recommendation) advice.Recommendation {
	table.Motive = motive
	return table
}

func owningWCU(units int) []fleet.Reservation {
	return []fleet.Reservation{{Account: "111111111111", Region: "us-east-1", Units: unitPair{Write: units}}}
}

func advised(t *testing.T, holdings fleet.Holdings, tables ...advice.Recommendation) ([]advice.Recommendation, []advice.Commitment) {
	t.Helper()
	holdings.Now = now
	given, err := fleet.Advise(tables, holdings, pricebook.Builtin())
	if err != nil {
		t.Fatal(err)
	}
	return given.Tables, given.Commitments
}

// commitmentFor returns the only commitment, or the zero one if there is none.
func commitmentFor(t *testing.T, holdings fleet.Holdings, tables ...advice.Recommendation) advice.Commitment {
	t.Helper()
	_, commitments := advised(t, holdings, tables...)
	if len(commitments) > 1 {
		t.Fatalf("want one commitment at most: %+v", commitments)
	}
	return append(commitments, advice.Commitment{})[0]
}

// wantReserved checks the WCU to reserve for one year and for three.
func wantReserved(t *testing.T, commitment advice.Commitment, oneYear, threeYears int) {
	t.Helper()
	got := map[int]int{}
	for _, purchase := range commitment.Reserved {
		got[purchase.Years] = purchase.Units.Write
	}
	if got[1] != oneYear || got[3] != threeYears {
		t.Errorf("WCU by years = %v, want %d and %d: %s", got, oneYear, threeYears, cmp.Or(commitment.Summary, "no commitment"))
	}
}

func wantSaid(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q does not say %q", text, part)
		}
	}
}
