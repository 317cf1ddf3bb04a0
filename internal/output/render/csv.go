package render

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// The verdicts of the rows that are not advice.
const (
	verdictError   advice.Verdict = "error"
	verdictSkipped advice.Verdict = "skipped"
)

// writeCSV writes one row for each table, error and skipped table. What concerns the run
// as a whole is in columns, not in rows of its own, so that every column can be summed.
func writeCSV(w io.Writer, r report.Report) error {
	out := csv.NewWriter(w)
	about := append(outline.Lead(r), outline.About(r).Items...)
	for _, commitment := range r.Commitments {
		about = append(about, commitment.Summary)
	}
	run := runText{about: about}
	if plan := outline.PeakPlan(r, describe.NamesIn(r), outline.Unlimited); plan.Title != "" {
		run.peakPlan = slices.Concat([]string{plan.Title}, plan.Text, plan.Items)
	}
	var header []string
	for _, cell := range csvRow(r, advice.Recommendation{}, runText{}) {
		header = append(header, cell.column)
	}
	records := [][]string{header}
	for _, table := range csvTables(r) {
		var record []string
		for _, cell := range csvRow(r, table, run) {
			record = append(record, cell.value)
		}
		records, run = append(records, record), runText{}
	}
	return out.WriteAll(records)
}

// runText is what only the first row holds.
type runText struct{ about, peakPlan []string }

func csvTables(r report.Report) []advice.Recommendation {
	tables := append([]advice.Recommendation{}, r.Tables...)
	type cause struct {
		analyzer.TableID
		reason string
	}
	said := map[cause]bool{}
	for _, table := range tables {
		said[cause{table.TableID, table.Reason}] = true
	}
	for _, failure := range r.Errors {
		if !said[cause{failure.Table(), failure.Message}] {
			tables = append(tables, advice.Recommendation{
				TableID: failure.Table(), Verdict: verdictError, Reason: failure.Message,
			})
		}
	}
	for _, skipped := range r.Skipped {
		tables = append(tables, advice.Recommendation{
			TableID: skipped.TableID, Verdict: verdictSkipped, Reason: skipped.Reason,
		})
	}
	return tables
}

type cell struct{ column, value string }

// csvRow has every column, in order.
func csvRow(r report.Report, table advice.Recommendation, run runText) []cell {
	// A table that was not read is not known to be safe, so its at_risk stays empty.
	var action, atRisk string
	if table.Verdict == advice.Change || table.Verdict == advice.Keep {
		action, atRisk = describe.Action(table), strconv.FormatBool(table.AtRisk())
	}
	var findings []string
	for _, finding := range table.Findings {
		findings = append(findings, outline.FindingText(finding))
	}
	costs, priced := valueOf(table.MonthlyUSD)
	evidence, replayed := valueOf(table.Evidence)
	tradeoff, changes := valueOf(table.Tradeoff)
	snooze, _ := valueOf(table.Snooze)
	hold, _ := valueOf(table.Hold)
	seconds := table.Window.ResolutionSeconds
	return slices.Concat([]cell{
		textCell("service", table.Service), textCell("account", table.Account), textCell("region", table.Region),
		textCell("name", table.Name),
		textCell("verdict", table.Verdict), {"at_risk", atRisk}, textCell("action", action),
		textCell("current_mode", table.Current.Mode), textCell("recommended_mode", table.Recommended.Mode),
		figureCell("current_usd", costs.Current, 2, priced),
		figureCell("recommended_usd", costs.Recommended, 2, priced),
		figureCell("on_demand_usd", costs.OnDemand, 2, priced),
		figureCell("current_storage_usd", costs.CurrentStorage, 2, costs.CurrentStorage > 0),
		figureCell("recommended_storage_usd", costs.RecommendedStorage, 2, costs.CurrentStorage > 0),
		figureCell("already_paid_usd", costs.AlreadyPaid, 2, priced),
		figureCell("saving_usd", costs.Saving, 2, priced),
		figureCell("current_simulated_throttling", evidence.CurrentRefused, -1, replayed),
		figureCell("recommended_simulated_throttling", evidence.RecommendedRefused, -1, replayed),
	}, trafficCells(table, analyzer.Read), trafficCells(table, analyzer.Write), []cell{
		figureCell("resolution_seconds", float64(seconds), 0, seconds > 0),
		textCell("confidence", table.Confidence),
		textCell("changes", strings.Join(describe.Changes(table.Current, table.Recommended), " | ")),
		textCell("reason", table.Reason), textCell("findings", strings.Join(findings, " | ")),
		{"demo", strconv.FormatBool(r.Demo)}, {"scan_complete", strconv.FormatBool(r.Complete())},
		textCell("prices", report.PriceNames(r.Prices)),
		textCell("about_the_run", strings.Join(run.about, " | ")),
		textCell("posture", tradeoff.Posture), textCell("other_posture_mode", tradeoff.OtherMode),
		figureCell("other_posture_usd", tradeoff.OtherUSD, 2, changes),
		figureCell("absorbs_rise", tradeoff.AbsorbsRise, -1, tradeoff.AbsorbsRise > 0),
		figureCell("maximum_usd", tradeoff.MaximumUSD, 2, tradeoff.MaximumUSD > 0),
		textCell("group", table.Group), figureCell("cost_usd", outline.RowOf(table).NowUSD, 2, priced),
		dateCell("snoozed_until", snooze.Until), textCell("snooze_reason", snooze.Reason),
		figureCell("snoozed_usd", snooze.SavingUSD, 2, table.Snoozed()),
		textCell("peak_plan", strings.Join(run.peakPlan, " | ")),
		figureCell("withheld_usd", table.WithheldUSD, 2, priced), textCell("hold", hold.Name),
		dateCell("hold_until", hold.Until), figureCell("waste_usd", table.WasteUSD(), 2, priced),
	})
}

func trafficCells(table advice.Recommendation, direction analyzer.Direction) []cell {
	stats, observed := valueOf(table.Stats.Get(direction))
	events, counted := valueOf(stats.ThrottleEvents)
	return []cell{
		figureCell(string(direction)+"_mean", stats.Mean, -1, observed),
		figureCell(string(direction)+"_p99", stats.P99, -1, observed),
		figureCell(string(direction)+"_peak", stats.Peak, -1, observed),
		figureCell(string(direction)+"_throttle_events", events, 0, counted),
	}
}

func dateCell(column string, day time.Time) cell {
	if day.IsZero() {
		return cell{column: column}
	}
	return cell{column, day.UTC().Format(time.DateOnly)}
}

func valueOf[T any](pointer *T) (value T, known bool) {
	if pointer == nil {
		return value, false
	}
	return *pointer, true
}

// figureCell leaves a figure that is not known empty, because zero would be a claim.
func figureCell(column string, value float64, decimals int, known bool) cell {
	if !known {
		return cell{column: column}
	}
	return cell{column, strconv.FormatFloat(value, 'f', decimals, 64)}
}

var (
	// formula matches where a spreadsheet would begin one: at the start of a cell, or after
	// a semicolon, at which it splits cells in much of Europe.
	formula = regexp.MustCompile(`(^|;)([\s\p{Z}"]*[=+\-@])`)
	// Excel reads a file without a byte-order mark in a legacy code page, so our own signs are ASCII.
	asciiSigns = strings.NewReplacer("→", "->", "–", "-", "×", "x")
)

func textCell[T ~string](column string, text T) cell {
	return cell{column, formula.ReplaceAllString(asciiSigns.Replace(human.Line(string(text))), "$1'$2")}
}
