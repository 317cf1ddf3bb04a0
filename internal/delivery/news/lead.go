package news

import (
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/delivery/history"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// The JSON message never cuts what leads it, so these limits keep that small.
const (
	maxSetbacks = 10
	maxSteps    = 4
)

// setbackKeptFor is as long as CloudWatch keeps the throttling, and so as long as a report can show it.
const setbackKeptFor = 455 * analyzer.Day

// compareSetbacks announces the throttling after applied advice that is later than what was sent,
// and returns what has then been sent. A table that keeps throttling is news at most twice a day.
func (c *comparison) compareSetbacks(sent []history.Setback, r report.Report) []history.Setback {
	sent = slices.DeleteFunc(slices.Clone(sent), func(s history.Setback) bool {
		return c.now.Sub(s.Last) > setbackKeptFor
	})
	for _, result := range r.ThrottledSinceAdvice() {
		now := history.Setback{TableID: result.TableID, Last: result.Throttling.Last, SentAt: c.now}
		switch i := slices.IndexFunc(sent, func(s history.Setback) bool { return s.TableID == now.TableID }); {
		case i < 0:
			sent = append(sent, now)
		case now.Last.After(sent[i].Last) && c.now.Sub(sent[i].SentAt) >= timingMargin:
			sent[i] = now
		default:
			continue
		}
		if len(c.message.Setbacks) == maxSetbacks {
			c.message.MoreSetbacks++
		} else {
			c.message.Setbacks = append(c.message.Setbacks, c.newSetback(result, r.Tables))
		}
	}
	return sent
}

func (c *comparison) newSetback(result report.Result, tables []advice.Recommendation) digest.Setback {
	since := result.Throttling
	setback := digest.Setback{
		TableID: result.TableID, Label: label(c.names.Of(result.TableID)), Action: result.Action,
		Events: since.Events, Last: since.Last, Cause: since.Cause,
	}
	i := slices.IndexFunc(tables, func(t advice.Recommendation) bool { return t.TableID == result.TableID })
	if i >= 0 {
		setback.WayBack = firstOf(describe.WayBack(tables[i].Current, result.WayBack), maxChanges, "change")
	}
	return setback
}

// nextSteps is nil if no peak is announced, or nothing is left to do for it.
func nextSteps(r report.Report, names describe.Names) *digest.PeakPlan {
	if r.PeakPlan == nil || len(r.PeakPlan.Steps) == 0 {
		return nil
	}
	section, shown := outline.PeakPlan(r, names, maxSteps), min(len(r.PeakPlan.Steps), maxSteps)
	return &digest.PeakPlan{
		Summary: section.Title + ".", Steps: firstOf(section.Items[:shown], shown, "step"),
		MoreSteps: len(r.PeakPlan.Steps) - shown,
	}
}

// lastCalls has the tables with a step that is due within a week, and when that week began. Advice
// that was last sent before then is repeated, as this may be the last weekly run in time for it.
func lastCalls(plan *report.PeakPlan, now time.Time) map[analyzer.TableID]time.Time {
	calls := map[analyzer.TableID]time.Time{}
	if plan == nil {
		return calls
	}
	for _, step := range plan.Steps {
		if from := step.Due.Add(-week - timingMargin); step.Due.After(now) && !from.After(now) {
			for _, table := range step.Tables {
				calls[table] = from
			}
		}
	}
	return calls
}
