package followup_test

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/delivery/history"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/demo"
	"tablefit/test/fakeaws"
)

// now is a week after the stored report.
var now = time.Date(2027, time.January, 8, 8, 0, 0, 0, time.UTC)

// released was written by the first release, and advises webhook-inbox to leave its fixed 600 and 1,500
// units for on-demand. Never regenerate it.
func released(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("testdata/schema-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "123456789012", fakeaws.Account)
}

func compare(t *testing.T, source scan.Source, earlier followup.Earlier) report.Report {
	t.Helper()
	options, err := setup.Options(t.Context(), config.Default(), now, nil)
	if err != nil {
		t.Fatal(err)
	}
	options.Earlier = earlier
	r, err := scan.Run(t.Context(), source, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func inbox(read, write int) fakeaws.Table {
	table := fakeaws.Simple("webhook-inbox", fakeaws.Steady(10), fakeaws.Steady(10))
	if table.LastWentOnDemand = now.Add(-3 * analyzer.Day); read > 0 {
		table.Settings.Mode, table.LastWentOnDemand = analyzer.Provisioned, time.Time{}
		table.Settings.Read, table.Settings.Write = analyzer.Fixed(read), analyzer.Fixed(write)
	}
	return table
}

func TestEachFateOfAReleasedReportsAdviceIsToldApart(t *testing.T) {
	earlier, err := followup.ReadReport(strings.NewReader(released(t)), now)
	if err != nil {
		t.Fatal(err)
	}
	other := fakeaws.Simple("other", nil, nil)
	for name, c := range map[string]struct {
		table        fakeaws.Table
		denied, only string
		want         report.Status
	}{
		"applied":      {table: inbox(0, 0), want: report.Applied},
		"untouched":    {table: inbox(600, 1500), want: report.Open},
		"halved":       {table: inbox(300, 700), want: report.ChangedOtherwise},
		"deleted":      {table: other, want: report.Gone},
		"unlisted":     {table: other, denied: "dynamodb:ListTables"},
		"unreadable":   {table: inbox(0, 0), denied: "dynamodb:DescribeTable"},
		"filtered out": {table: inbox(0, 0), only: "other"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := fakeaws.Start(t, fakeaws.World{Now: now, Tables: []fakeaws.Table{c.table}})
			settings := config.Default().Source
			if c.denied != "" {
				cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: c.denied})
			}
			if c.only != "" {
				settings.Filter.Tables = []string{c.only}
			}
			r := compare(t, awssource.New(cloud.Config(), settings, now), earlier)
			if c.want == "" && (len(r.Results) > 0 || r.ResultTotals.NotCompared != 1) ||
				c.want != "" && (len(r.Results) != 1 || r.Results[0].Status != c.want) {
				t.Fatalf("got %+v and %+v, want %q", r.Results, r.ResultTotals, c.want)
			}
			// 71 whole hours, at $1.053 for the capacity less $0.027 for the requests and $0.0199 that was free.
			if c.want == report.Applied && (r.ResultTotals.RunningUSD != 71.43 || r.Results[0].WayBack.Write.Min != 1500) {
				t.Errorf("got %+v and %+v", r.Results[0], r.ResultTotals)
			}
		})
	}
}

func TestATableOfAServiceThatWasLeftOutIsNotGone(t *testing.T) {
	settings := config.Default()
	settings.Services = []analyzer.Service{analyzer.Keyspaces}
	if r := compare(t, setup.Narrow(demo.Fleet(now), settings), demo.Earlier(now)); len(r.Results) > 0 {
		t.Errorf("got %+v", r.Results)
	}
}

func TestAReportSavedByPowerShellIsRead(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(released(t))
	for _, text := range []string{wide, "\ufeff" + released(t)} {
		if earlier, err := followup.ReadReport(strings.NewReader(text), now); err != nil || len(earlier) != 1 {
			t.Errorf("got %d tables, %v", len(earlier), err)
		}
	}
}

func TestAFileThatIsNoEarlierReportIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"": "is empty", "name,verdict\n": "not a JSON report", "[]": "not a JSON report", released(t)[:400]: "cut short",
		`{"schema": 1, "tables": []}`: "not a report of scan", `{"schema": 2, "tables": 5}`: "upgrade",
		`{"schema": 1, "generated_at": "2027-01-01T00:00:00Z", "tables": [{"name": "a"}]}`: "digest",
		`{"schema": 1, "generated_at": "2027-02-01T00:00:00Z", "tables": []}`:              "1 Feb 2027",
	} {
		if _, err := followup.ReadReport(strings.NewReader(text), now); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30q: got %v, want %q", text, err, cause)
		}
	}
}

func scheduled(lowest int) analyzer.Settings {
	settings := analyzer.Settings{Mode: analyzer.Provisioned}
	settings.Write = analyzer.Fixed(20)
	settings.Read = analyzer.Capacity{Min: lowest, Max: 4000, Target: 70, Schedule: []analyzer.ScheduledAction{
		{Cron: "cron(0 7 * * ? *)", Min: 900}, {Cron: "cron(0 9 * * ? *)", Min: 97},
	}}
	return settings
}

func TestAScheduledMinimumInForceStillCountsAsApplied(t *testing.T) {
	table := inbox(0, 0)
	table.Service, table.Account, table.Region, table.Settings = analyzer.DynamoDB, fakeaws.Account, fakeaws.Region, scheduled(900)
	advised := followup.AdviceOf(advice.Recommendation{
		TableID: table.TableID, Verdict: advice.Change,
		Current: analyzer.Settings{Mode: analyzer.OnDemand}, Recommended: scheduled(97),
	}, now.Add(-analyzer.Week))
	cloud := fakeaws.Start(t, fakeaws.World{Now: now, Tables: []fakeaws.Table{table}})
	r := compare(t, awssource.New(cloud.Config(), config.Default().Source, now), followup.Of(advised))
	if len(r.Results) != 1 || r.Results[0].Status != report.Applied {
		t.Errorf("got %+v", r.Results)
	}
}

func TestVersion1StateStartsALedgerWithoutInventingASchedule(t *testing.T) {
	stored, err := os.ReadFile("../delivery/state/testdata/sent-v1.json")
	var sent history.History
	if err != nil || json.Unmarshal(stored, &sent) != nil {
		t.Fatal("cannot read the state", err)
	}
	got := (followup.Ledger{}).With(sent).Advice[0]
	if got.Name != "orders" || got.PromisedUSD != 119.71 || got.Before.OnDemandMax.Read != 9000 || got.ScheduleUnknown {
		t.Errorf("got %+v", got)
	}
	change := sent.Open[0].Change
	change.From = change.To
	if got = (followup.Ledger{}).With(sent).Advice[0]; !got.ScheduleUnknown || got.Before.Read.Min != 6200 {
		t.Errorf("got %+v, want the schedule's highest minimum", got)
	}
}

func TestOldAutoScalingIsReplayedOnMinutesEvenForATableThatHoursWouldSettle(t *testing.T) {
	table := fakeaws.Simple("small", fakeaws.Steady(0.01), nil)
	table.Service, table.Account, table.Region = analyzer.DynamoDB, fakeaws.Account, fakeaws.Region
	advised := followup.AdviceOf(advice.Recommendation{
		TableID: table.TableID, Verdict: advice.Change,
		Current: scheduled(97), Recommended: analyzer.Settings{Mode: analyzer.OnDemand},
	}, now.Add(-analyzer.Week))
	points := func(earlier followup.Earlier) (read int) {
		cloud := fakeaws.Start(t, fakeaws.World{Now: now, Tables: []fakeaws.Table{table}})
		compare(t, awssource.New(cloud.Config(), config.Default().Source, now), earlier)
		for _, call := range cloud.Calls() {
			read += call.Points
		}
		return read
	}
	if more := points(followup.Of(advised)) - points(nil); more < 13*24*60 {
		t.Errorf("earlier advice had %d more points read, want the window's minutes", more)
	}
}

func TestAPolicyThatIsPutAgainIsOpenUntilItActsAndThenSaves(t *testing.T) {
	// scanned has 100 writes a second, and a policy that held 3,000 units until it came back to life.
	scanned := func(at, repaired time.Time, earlier followup.Earlier) report.Report {
		table := fakeaws.Simple("stalled", nil, fakeaws.Steady(100))
		capacity := func(at time.Time) float64 {
			if at.Before(repaired) {
				return 3000
			}
			return 115
		}
		table.Settings.Mode, table.Settings.Read = analyzer.Provisioned, analyzer.Fixed(1)
		table.Settings.Write = analyzer.Capacity{Min: 115, Max: 4000, Target: 90, Units: int(capacity(at))}
		table.Traffic[analyzer.Part{}] = fakeaws.Traffic{Write: fakeaws.Flow{Consumed: fakeaws.Steady(100), Provisioned: capacity}}
		cloud := fakeaws.Start(t, fakeaws.World{Now: at, Tables: []fakeaws.Table{table}})
		return compare(t, awssource.New(cloud.Config(), config.Default().Source, at), earlier)
	}
	never := now.Add(analyzer.Week)
	first := scanned(now, never, nil)
	if table := first.Tables[0]; table.Evidence.CurrentAbsorbsRise != 10 {
		t.Errorf("3,000 units were judged as a policy that acts: %+v", table.Evidence)
	}
	earlier := followup.Of(followup.AdviceOf(first.Tables[0], now.Add(-analyzer.Week)))
	if r := scanned(now, never, earlier); len(r.Results) != 1 || r.Results[0].Status != report.Open {
		t.Errorf("still stalled: %+v", r.Results)
	}
	r := scanned(now, now.Add(-3*analyzer.Day), earlier)
	if len(r.Results) != 1 || r.Results[0].Status != report.Applied || r.Results[0].Realised == nil {
		t.Fatalf("repaired: %+v, and now %s", r.Results, r.Tables[0].Reason)
	}
	// 2,885 WCU are $1,368.93 a month, less $0.40 for the policy's alarms.
	if saved := r.Results[0].Realised.MonthlyUSD; math.Abs(saved-1368.53) > 0.5 || r.Tables[0].Verdict != advice.Keep {
		t.Errorf("realised $%v, and now %s", saved, r.Tables[0].Reason)
	}
}
