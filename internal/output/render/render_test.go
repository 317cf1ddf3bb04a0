package render_test

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/render"
	"tablefit/internal/output/terminal"
	"tablefit/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var forPeople = []render.Format{render.Text, render.Markdown, render.HTML, render.CSV}

// unwrapped joins the lines of a paragraph.
func unwrapped(text string) string {
	return strings.Join(strings.Fields(text), " ")
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(unwrapped(text), want) {
			t.Errorf("%q is missing", want)
		}
	}
}

var shellBlock = regexp.MustCompile(`(?ms)^\($.*?^\)$`)

// withoutCommands leaves out the scripts, which are never wrapped.
func withoutCommands(text string) string {
	return shellBlock.ReplaceAllString(text, "(commands)")
}

func TestCommandsCanBeCopiedExactlyAsWritten(t *testing.T) {
	plan := changes.For(saving("orders"))
	for _, options := range []render.Options{{Details: true}, {InFull: true}, {InFull: true, Details: true}} {
		if text := written(t, render.Text, sample(), options); strings.Contains(text, "aws dynamodb") {
			t.Errorf("a script buries the advice with %+v", options)
		}
	}
	wantAll(t, written(t, render.Markdown, sample(), render.Options{}), unwrapped(plan.Apply.Shell()), unwrapped(plan.Back.Shell()))
	if !strings.Contains(written(t, render.Markdown, sample(), render.Options{InFull: true}), "```hcl\n"+plan.Apply.Terraform()+"```\n") {
		t.Error("the table's Markdown lacks the Terraform")
	}
}

func TestAHotKeyDoesNotReadAsNoThrottling(t *testing.T) {
	table := kept("scores")
	table.Findings = []advice.Finding{{Kind: advice.KindHotKey, Severity: advice.Risk, Summary: "One key is hot."}}
	wantAll(t, written(t, render.Text, reportOf(table, kept("b")), render.Options{Details: true}), "! scores Spread a hot key $31.00 – recorded",
		"A replay cannot show the throttling that was recorded")
}

func TestTheCurrentSettingsAreOneOptionHoweverTheyAreNamed(t *testing.T) {
	stays, leaves, scaled := kept("a"), saving("b"), throttled("c")
	stays.Evidence.Rejected = []advice.Option{{Name: "On-demand", MonthlyUSD: 31, Why: "It costs more."}}
	leaves.Evidence.Rejected = []advice.Option{{Name: "On-demand", MonthlyUSD: 244.33, Why: "It costs more."}}
	scaled.Evidence.Rejected = []advice.Option{{Name: "On-demand", MonthlyUSD: 240}, {Name: advice.CurrentOption, Why: "They throttle."}}
	for want, table := range map[string]advice.Recommendation{
		"Current settings (on-demand) $31.00 0% Traffic of":                stays,
		"Current settings (on-demand) $244.33 0% It costs more.":           leaves,
		"Current settings $66.43 7.2% They throttle. On-demand $240.00 0%": scaled,
	} {
		wantAll(t, written(t, render.Text, reportOf(table), render.Options{Details: true}), want)
		if text := written(t, render.Text, reportOf(table), render.Options{Details: true}); strings.Contains(text, string(advice.CurrentOption)) {
			t.Errorf("they are listed twice:\n%s", text)
		}
	}
}

func TestLayoutDoesNotDrift(t *testing.T) {
	for file, got := range map[string]string{
		"fleet.txt":   written(t, render.Text, sample(), render.Options{}),
		"orders.txt":  written(t, render.Text, reportOf(saving("orders")), render.Options{}),
		"tickets.txt": written(t, render.Text, reportOf(launch("tickets")), render.Options{}),
		"fleet.md":    written(t, render.Markdown, sample(), render.Options{}),
		"fleet.csv":   written(t, render.CSV, sample(), render.Options{}),
	} {
		path := filepath.Join("testdata", file)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; if that is meant, run this test with -update:\n%s", path, diff)
		}
	}
}

func TestNoFormatDropsWhatTheFiguresRestOn(t *testing.T) {
	for _, format := range forPeople {
		t.Run(string(format), func(t *testing.T) {
			text := written(t, format, sample(), render.Options{Details: true})
			wantAll(t, text, "This is a demo", "built-in list prices, dated 2026-11-25", "resolution of 5 minutes",
				"Listing was denied.", "The metrics query was denied.", "scratch", "opted out by its",
				"600 read units", "3,000 metrics (450,000 points) in 12 calls", "0.03", "is simulated", "A peak in the past was ignored.")
			if strings.Contains(written(t, format, reportOf(kept("a")), render.Options{}), "This is a demo") {
				t.Error("real tables are called a demo")
			}
		})
	}
}

func TestAnEmptyReportIsNoAllClear(t *testing.T) {
	for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
		wantAll(t, written(t, format, reportOf(), render.Options{}), "No tables found")
	}
}

func TestNoFormatPassesOnControlCharacters(t *testing.T) {
	for _, format := range forPeople {
		for _, inFull := range []bool{false, true} {
			text := written(t, format, hostile("a\x1b[2J\u202e\r\a"), render.Options{InFull: inFull})
			if at := strings.IndexAny(text, "\x1b\u202e\r\a"); at >= 0 {
				t.Errorf("%s passes one on after %q", format, text[max(0, at-60):at])
			}
		}
	}
}

func TestTextFitsItsScreen(t *testing.T) {
	long := strings.Repeat("n", 255)
	r := sample()
	r.Tables = append(r.Tables, launch(long))
	r.Finish()
	for _, width := range []int{60, 80, 132} {
		for _, inFull := range []bool{false, true} {
			text := written(t, render.Text, r, render.Options{InFull: inFull, Screen: terminal.Screen{Width: width}})
			for line := range strings.SplitSeq(withoutCommands(text), "\n") {
				if utf8.RuneCountInString(line) > width {
					t.Errorf("wider than %d: %s", width, line)
				}
			}
		}
	}
}

func TestColourChangesNothingButColour(t *testing.T) {
	plain := written(t, render.Text, sample(), render.Options{})
	coloured := written(t, render.Text, sample(), render.Options{Screen: terminal.Screen{Colour: true}})
	if coloured == plain {
		t.Fatal("there is no colour")
	}
	if diff := cmp.Diff(unwrapped(plain), unwrapped(regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""))); diff != "" {
		t.Error(diff)
	}
}

func TestADeniedRegionIsNotCutForFailedTables(t *testing.T) {
	r := reportOf()
	for i := range 20 {
		r.Errors = append(r.Errors, report.Failure{Name: "t", Message: fmt.Sprint("cause ", i)})
	}
	r.Errors = append(r.Errors, report.Failure{Scope: report.Scope{Region: "us-west-2"}, Message: "denied"})
	r.Finish()
	wantAll(t, written(t, render.Text, r, render.Options{}), "Tables in us-west-2: denied", "17 more")
}

func TestAChangeOfClassShowsTheStorageThatPaysForIt(t *testing.T) {
	table := saving("archive")
	table.MonthlyUSD = &advice.Costs{Current: 20, Recommended: 25, CurrentStorage: 1000, RecommendedStorage: 400, AlreadyPaid: 2, Saving: 593}
	wantAll(t, written(t, render.Text, reportOf(table, kept("b")), render.Options{Details: true}),
		"$1,020.00 $593.00", "Cost: $1,020.00 → $425.00", "storage $1,000.00 → $400.00",
		"not saved: $2.00", "saving $593.00")
}

type fullDisk struct{}

var errFull = errors.New("disk full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailedWriteIsReported(t *testing.T) {
	for _, format := range render.Formats {
		if err := render.Write(fullDisk{}, format, sample(), render.Options{}); !errors.Is(err, errFull) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestMarkdownKeepsNamesAsText(t *testing.T) {
	for name, want := range map[string]string{
		"a|b`c`":            "a\\|b\\`c\\`",
		"<img src=x>&amp;":  `\<img src=x\>\&amp;`,
		"![a](http://b.c)":  `!\[a\](http\://b.c)`,
		`*a*_b_~c~\|www.d`:  `\*a\*\_b\_\~c\~\\\|www\.d`,
		"- item":            `\- item`,
		"12. item\n# title": `12\. item \# title`,
	} {
		text := written(t, render.Markdown, hostile(name), render.Options{})
		for _, place := range []string{"| ! | " + want + " | " + want + " | ", "\n" + want + "\n", "\n- " + want + "\n"} {
			if !strings.Contains(text, place) {
				t.Errorf("%q is missing", place)
			}
		}
	}
}

func TestMarkdownFenceOutlastsBackticksInAName(t *testing.T) {
	wantAll(t, written(t, render.Markdown, hostile("a````b"), render.Options{}), "`````sh (")
}

func TestCSVDefusesFormulasButNotNegativeNumbers(t *testing.T) {
	for name, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", "\t=1": "' =1", "a;=1": "a;'=1", `a,"b"-c`: `a,"b"-c`,
	} {
		records, err := csv.NewReader(strings.NewReader(written(t, render.CSV, hostile(name), render.Options{}))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = records[1][i]
		}
		if row["name"] != want || row["reason"] != want || row["saving_usd"] != "-37.96" || row["write_mean"] != "" {
			t.Errorf("%q gave %q", name, row)
		}
	}
}

func TestInFullExplainsEveryNamesake(t *testing.T) {
	west := kept("orders")
	west.Region = "eu-west-1"
	text := written(t, render.Text, reportOf(saving("orders"), west), render.Options{InFull: true})
	if got := strings.Count(text, "• Cost: "); got != 2 {
		t.Errorf("%d tables explained, want 2", got)
	}
}
