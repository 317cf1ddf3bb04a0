package render_test

import (
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/render"
	"tablefit/internal/report"
)

// setBack has a table that has throttled, on a hostile key, since it was provisioned on advice.
func setBack() report.Report {
	at := time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)
	settings := analyzer.Settings{Mode: analyzer.Provisioned}
	settings.Read, settings.Write = analyzer.Fixed(100), analyzer.Fixed(50)
	id := analyzer.TableID{Service: analyzer.DynamoDB, Account: "111122223333", Region: "us-east-1", Name: "orders"}
	r := report.Report{
		GeneratedAt: at,
		Tables: []advice.Recommendation{{
			TableID: id, Verdict: advice.Keep, Reason: "It is fine.", Current: settings, Recommended: settings,
			Incidents: []advice.Incident{{
				Direction: analyzer.Read, Start: at, Minutes: 8, Refused: 900, Cause: advice.CausePartition,
				HotKey: &analyzer.HotKey{Key: "<script>\x1b[2J", Share: 0.9},
			}},
		}},
		Results: []report.Result{{
			TableID: id, Status: report.Applied, Action: "Switch to provisioned", AdvisedAt: at.Add(-analyzer.Week),
			WayBack: analyzer.Settings{Mode: analyzer.OnDemand},
			Payoff: advice.Payoff{AppliedAt: at.Add(-analyzer.Day), Throttling: &advice.ThrottlingSince{
				Events: 900, Last: at, Cause: advice.CausePartition, Risk: true,
			}},
		}},
	}
	r.Finish()
	return r
}

func TestThrottlingSinceAdviceComesFirstWithTheWayBack(t *testing.T) {
	brief := written(t, render.Text, setBack(), render.Options{Brief: true})
	first, rest, _ := strings.Cut(brief, "Did it pay off?")
	wantAll(t, strings.Join(strings.Fields(first), " "), "Throttled since advice", "Mode: provisioned → on-demand")
	wantAll(t, rest, "cannot tell")
	for _, format := range []render.Format{render.Text, render.Markdown, render.HTML} {
		text := written(t, format, setBack(), render.Options{InFull: true})
		wantAll(t, text, "Throttled since advice", "PAY_PER_REQUEST", "Most throttled key")
		if strings.Contains(text, "\x1b") || format == render.HTML && strings.Contains(text, `<script>\x1b`) {
			t.Errorf("%s does not keep the key as text", format)
		}
	}
}
