package render_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/render"
	"tablefit/internal/report"
)

func snoozed(name, reason string) advice.Recommendation {
	table := kept(name)
	table.Snooze = &advice.Snooze{
		Until: now.AddDate(0, 1, 0), Reason: reason, Recommended: saving(name).Recommended, SavingUSD: 12.5,
	}
	return table
}

func withFinding(name string, kind advice.Kind, severity advice.Severity) advice.Recommendation {
	table := kept(name)
	table.Findings = []advice.Finding{{Kind: kind, Severity: severity, Summary: "Something was found."}}
	return table
}

// manyTeams has ten kinds of table in turn.
func manyTeams(tables, teams int) report.Report {
	r := reportOf()
	r.GroupBy = "team"
	for i := range tables {
		name := fmt.Sprintf("prod-table-%04d", i)
		table := []func(string) advice.Recommendation{
			saving, saving, throttled, launch, kept, func(name string) advice.Recommendation { return snoozed(name, "") },
			func(name string) advice.Recommendation {
				return withFinding(name, advice.KindHotKey, advice.Risk)
			},
			func(name string) advice.Recommendation {
				return withFinding(name, advice.KindScaling, advice.Notice)
			},
			func(name string) advice.Recommendation {
				return withFinding(name, advice.KindIdle, advice.Notice)
			},
			func(name string) advice.Recommendation {
				table := saving(name)
				table.Current, table.Recommended = table.Recommended, table.Current
				return table
			},
		}[i%10](name)
		table.Group = fmt.Sprint("team-", i/10%teams)
		r.Tables = append(r.Tables, table)
	}
	r.Finish()
	return r
}

// columnSum adds up one figure of each line that matches.
func columnSum(text, row string) (cents int) {
	for _, match := range regexp.MustCompile("(?m)"+row).FindAllStringSubmatch(text, -1) {
		figure, _ := strconv.Atoi(strings.NewReplacer(",", "", ".", "").Replace(match[1]))
		cents += figure
	}
	return cents
}

func TestAFleetOfAnySizeFitsOneScreenAndItsRowsAddUp(t *testing.T) {
	for tables, teams := range map[int]int{300: 6, 2500: 40} {
		text := written(t, render.Text, manyTeams(tables, teams), render.Options{})
		t.Log("\n" + text)
		if lines := strings.Count(text, "\n"); lines > 42 || strings.Contains(text, "aws ") {
			t.Errorf("%d tables take %d lines, or have commands", tables, lines)
		}
		// Three tables in ten save $119.71 each.
		want := tables / 10 * 3 * 11971
		actions := columnSum(text, `^ +(?:Switch|Other actions).*\$([\d,.]+) +–$`)
		groups := columnSum(text, `^ +(?:team-\d+|\d+ more) .*\$([\d,.]+) +\$[\d,.]+$`)
		if total := columnSum(text, `^Advised: \$([\d,]+\.\d\d)`); actions != want || groups != want || total != want {
			t.Errorf("actions save %d cents, groups %d and all %d, want %d", actions, groups, total, want)
		}
	}
}

// busyWeek has all that a screen can hold at once, under long names in two regions.
func busyWeek(tables int) report.Report {
	r := manyTeams(tables, 6)
	for i := range r.Tables {
		table := &r.Tables[i]
		table.Name = "checkout-service-" + table.Name
		if i%2 == 0 {
			table.Region = "ap-southeast-2"
		}
		if table.Peak != nil {
			table.Peak.At = table.Peak.At.AddDate(0, 0, i%20)
		}
		result := setBack().Results[0]
		result.TableID, result.PromisedUSD, result.WayBack = table.TableID, 100, throttled("").Current
		if i%3 == 0 {
			result.Realised = &advice.Realised{MonthlyUSD: 90, USD: 20}
		}
		r.Results = append(r.Results, result)
	}
	r.Commitments, r.Notes = sample().Commitments, []string{strings.Repeat("A note. ", 30), strings.Repeat("Another. ", 30)}
	r.Finish()
	return r
}

func TestTheBusiestWeekStillTakesAboutOneScreen(t *testing.T) {
	// A third of the tables, rounded up, realise $90 each.
	for tables, realised := range map[int]string{300: "$9,000.00", 2500: "$75,060.00"} {
		text := written(t, render.Text, busyWeek(tables), render.Options{})
		if lines := strings.Count(text, "\n"); lines > 44 {
			t.Errorf("%d tables take %d lines:\n%s", tables, lines, text)
		}
		wantAll(t, unwrapped(text), "The way back", "Plan for the peaks", "team-5", "Realised "+realised, "Snoozed")
	}
}

func TestARowCountsTheTablesThatItHasNoRoomToName(t *testing.T) {
	r := reportOf(saving("a"), saving("b"), saving("c"), saving("d"), saving("e"), throttled("f"), throttled("g"))
	wantAll(t, unwrapped(written(t, render.Text, r, render.Options{})), "2 f, g –", "5 a, b, c +2 $598.55")
}

func TestEveryListOfTablesHasRisksAndThenTheLargestSum(t *testing.T) {
	// One switch to on-demand saves $200, and each of two to provisioned $119.71.
	alone := saving("t-alone")
	alone.Current, alone.Recommended, alone.MonthlyUSD.Saving = alone.Recommended, alone.Current, 200
	r := reportOf(alone, saving("t-pair1"), saving("t-pair2"), launch("t-launch"), throttled("t-throttled"), kept("t-fine"),
		withFinding("t-stuck", advice.KindScaling, advice.Notice), withheld("t-held", "Too new to judge", 150, now))
	const want = "throttled launch stuck alone held pair1 pair2 fine"
	for format, from := range map[render.Format]string{
		render.Text: "Cost now", render.Markdown: "Cost now", render.HTML: `<table id="fleet"`,
	} {
		_, list, _ := strings.Cut(written(t, format, r, render.Options{Details: true}), from)
		var got []string
		for _, match := range regexp.MustCompile(`[ >]t-(\w+)`).FindAllStringSubmatch(list, 8) {
			got = append(got, match[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s lists %q, want %s", format, got, want)
		}
	}
}

func TestThrottlingComesFirstAndAPolicyThatDoesNotActBeforeSavings(t *testing.T) {
	r := reportOf(saving("a"), launch("b"), throttled("c"), withFinding("d", advice.KindScaling, advice.Notice))
	text := unwrapped(written(t, render.Text, r, render.Options{}))
	wantAll(t, text, "! Raise capacity 1 c – $37.96 ! Prewarm 1 b – – Repair auto scaling 1 d – – Switch to provisioned 1 a $119.71")
}

func TestThereIsOneCountOfChanges(t *testing.T) {
	r := reportOf(throttled("a"), launch("b"), saving("c"), withFinding("hot", advice.KindHotKey, advice.Risk), kept("fine"))
	text := written(t, render.Text, r, render.Options{})
	if got := regexp.MustCompile(`\d+ (other |to )?change`).FindAllString(text, -1); !slices.Equal(got, []string{"3 change"}) {
		t.Errorf("the counts are %q:\n%s", got, text)
	}
}

func TestAnUnknownTableThatThrottlesIsCountedOnce(t *testing.T) {
	table := withFinding("mistagged", advice.KindThrottling, advice.Risk)
	table.Verdict = advice.Unknown
	for _, format := range forPeople {
		text := written(t, format, reportOf(table, kept("fine")), render.Options{})
		if wantAll(t, text, "1 table"); strings.Contains(text, "2 tables,") {
			t.Errorf("%s counts three of two tables", format)
		}
	}
}

func TestTheCostInAllHasTheStorageThatItsRowsHave(t *testing.T) {
	table := saving("archive")
	table.MonthlyUSD = &advice.Costs{Current: 20, Recommended: 25, CurrentStorage: 1000, RecommendedStorage: 400, Saving: 595}
	for _, format := range forPeople {
		wantAll(t, written(t, format, reportOf(table, kept("b")), render.Options{}), "$1,051.00")
	}
}

func TestEveryFormatHasTheGroupsTheSnoozeAndThePlan(t *testing.T) {
	later := snoozed("later", "being retired")
	r := reportOf(later, launch("tickets"))
	r.GroupBy, r.Tables[0].Group, r.Tables[1].Group = "team", "growth", "payments"
	r.Finish()
	for _, format := range forPeople {
		wantAll(t, written(t, format, r, render.Options{}), "payments", "being retired", "12.50",
			"By Wed 6 Jan 2027 06:00 UTC: prewarm ", "tickets")
	}
}

func TestTablesThatAFilterLeftOutAreCountedAndNotNamed(t *testing.T) {
	r := reportOf(kept("a"), kept("b"))
	for _, name := range []string{"theirs-1", "theirs-2"} {
		r.Skipped = append(r.Skipped, report.Skipped{TableID: analyzer.TableID{Name: name}, Reason: "has none of the included tags"})
	}
	r.Finish()
	for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
		for _, details := range []bool{false, true} {
			text := written(t, format, r, render.Options{Details: details})
			if wantAll(t, text, "2 more left out"); strings.Contains(text, "theirs") {
				t.Errorf("%s names them", format)
			}
		}
	}
}

func TestAFullScreenKeepsTheCaveatOnReservations(t *testing.T) {
	r := demoByTeam(t)
	r.Notes = append([]string{"One.", "Two.", "Three.", "Four.", "Five.", "Six."}, r.Notes...)
	wantAll(t, written(t, render.Text, r, render.Options{}), "Reserved capacity, if any", "--details has 6 notes")
}
