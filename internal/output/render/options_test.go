package render_test

import (
	"regexp"
	"strings"
	"testing"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/render"
)

func TestAChangeOfClassIsComparedWithStorageInEveryOption(t *testing.T) {
	table := kept("archive")
	table.Verdict, table.Motive, table.Recommended.Class = advice.Change, advice.ForSaving, analyzer.StandardIA
	table.MonthlyUSD = &advice.Costs{
		Current: 11, Recommended: 14, OnDemand: 11, CurrentTimeWeighted: 11, RecommendedTimeWeighted: 14,
		CurrentStorage: 600, RecommendedStorage: 240, Saving: 357,
	}
	table.Evidence.Rejected = []advice.Option{{Name: "Fixed capacity", MonthlyUSD: 149}}
	table.Tradeoff = &advice.Tradeoff{OtherPosture: advice.Cautious, OtherMode: analyzer.OnDemand, OtherUSD: 14, OtherStorageUSD: 240}
	wantAll(t, written(t, render.Text, reportOf(table), render.Options{}), "cautious posture: $254.00 a month")
	wantAll(t, written(t, render.Text, reportOf(table.Withdrawn("It is put off.")), render.Options{}),
		"Cost: $611.00 a month", "throughput $11.00 and storage $600.00")
	dollars := regexp.MustCompile(`\$[\d.]+\d`)
	for want, table := range map[string]advice.Recommendation{
		"$254.00 $611.00 $749.00": table,
		"$611.00 $254.00 $749.00": table.Withdrawn("A reservation covers it."),
	} {
		for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
			_, options, _ := strings.Cut(written(t, format, reportOf(table), render.Options{Details: true}), "Options considered")
			options, _, noted := strings.Cut(options, "include storage")
			if got := strings.Join(dollars.FindAllString(options, -1), " "); got != want || !noted {
				t.Errorf("%v gives the options as %s, want %s with a note on storage", format, got, want)
			}
		}
	}
}
