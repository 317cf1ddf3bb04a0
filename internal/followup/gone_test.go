package followup_test

import (
	"bytes"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/setup"
)

func TestAFilteredReportListsOnlyTheGoneTablesThatItWouldHaveTaken(t *testing.T) {
	type rules = []string
	search := owner.Filter{IncludeTags: rules{"Team=Search"}}
	for name, c := range map[string]struct {
		groupedBy      string
		before, filter owner.Filter
		skipped, want  string
	}{
		"no filter":                  {want: "carts index"},
		"one table":                  {filter: owner.Filter{Tables: rules{"index"}}, want: "index"},
		"an excluded name":           {filter: owner.Filter{Exclude: rules{"in*"}}, want: "carts"},
		"a tag that was not kept":    {filter: search},
		"the tag of the groups":      {groupedBy: "team", filter: search, want: "index"},
		"an excluded group":          {groupedBy: "team", filter: owner.Filter{ExcludeTags: rules{"team=search"}}, want: "carts"},
		"another excluded tag":       {groupedBy: "team", filter: owner.Filter{ExcludeTags: rules{"temporary"}}},
		"the same filter as before":  {before: owner.Filter{IncludeTags: rules{"team=search"}}, filter: search, want: "carts index"},
		"another filter than before": {before: owner.Filter{IncludeTags: rules{"team=shop"}}, filter: search},
		"a filtered snapshot":        {skipped: "has none of the included tags"},
		"an owner who opted out":     {skipped: owner.OptedOut, want: "carts index"},
	} {
		merge := func(partial report.Report, filter owner.Filter, groupBy string, earlier followup.Earlier) report.Report {
			settings := config.Default()
			settings.Filter, settings.GroupBy = filter, groupBy
			options, err := setup.Options(t.Context(), settings, now, nil)
			if err != nil {
				t.Fatal(err)
			}
			options.Earlier = earlier
			r, err := scan.Merge([]report.Report{partial}, options)
			if err != nil {
				t.Fatal(err)
			}
			return r
		}
		saved := merge(report.Report{}, c.before, c.groupedBy, nil)
		for table, team := range map[string]string{"carts": "shop", "index": "search"} {
			saved.Tables = append(saved.Tables, advice.Recommendation{
				TableID: analyzer.TableID{Name: table}, Group: team, Verdict: advice.Change, Current: scheduled(5),
			})
		}
		var file bytes.Buffer
		if err := saved.WriteJSON(&file); err != nil {
			t.Fatal(err)
		}
		earlier, err := followup.ReadReport(&file, now)
		if err != nil {
			t.Fatal(err)
		}
		emptied := report.Report{Scopes: []report.Scope{{}}}
		if c.skipped != "" {
			emptied.Skipped = []report.Skipped{{TableID: analyzer.TableID{Name: "other"}, Reason: c.skipped}}
		}
		r := merge(emptied, c.filter, "region", earlier)
		var gone []string
		for _, result := range r.Results {
			// A team is no region, so the group must be empty.
			gone = append(gone, result.Name+result.Group)
		}
		if got := strings.Join(gone, " "); got != c.want || r.ResultTotals.NotCompared != 2-len(gone) {
			t.Errorf("%s: %q are gone and %d not compared, want %q", name, got, r.ResultTotals.NotCompared, c.want)
		}
	}
}
