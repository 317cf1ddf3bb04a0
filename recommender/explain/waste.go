package explain

import (
	"math"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// costlyTable is how many times the smallest saving a table must cost to be listed for never being read. Many
// small ones are written only as a record, or for their stream.
const costlyTable = 10

// wasteOf lists a table that nothing uses or reads, or else the indexes that nothing reads, over all of the
// history. A replica that nobody reads is a standby, and is left alone.
func wasteOf(now recommender.Judgement) (waste []advice.Waste) {
	if now.HistoryIsThin() || now.Dimensions.Any(recommender.Unobserved) {
		return nil
	}
	// unused lists the table or an index if none of some dimensions is in use, and it costs enough.
	unused := func(kind advice.WasteKind, index string, leastUSD float64, uses func(*recommender.Dimension) bool) bool {
		within := func(d *recommender.Dimension) bool { return index == "" || d.Index == index }
		cost, quiet := now.Bill(within).Throughput, time.Duration(math.MaxInt64)
		for _, d := range now.Dimensions {
			if !within(d) {
				continue
			}
			if cost += d.StorageGB * d.RatesIn(now.Current).StorageGBMonth; !uses(d) {
				continue
			}
			hours := d.Metrics.Hours()
			last := len(hours.Values)
			for last > 0 && hours.Values[last-1] == 0 {
				last--
			}
			quiet = min(quiet, hours.End().Sub(hours.Time(last)))
			if d.Recorded.Total() > 0 || d.FirstLoad.Known() && d.Direction == analyzer.Read ||
				last > 0 && quiet < analyzer.HistorySpan {
				return false
			}
		}
		if cost < leastUSD {
			return false
		}
		waste = append(waste, advice.Waste{
			TableID: now.Table.TableID, Index: index, Kind: kind, MonthlyUSD: human.Cents(cost), Days: int(quiet / analyzer.Day),
		})
		return true
	}
	reads := func(d *recommender.Dimension) bool { return d.Direction == analyzer.Read }
	if unused(advice.IdleTable, "", 0, recommender.Every) ||
		unused(advice.UnreadTable, "", costlyTable*now.Thresholds.MinSavingUSD, reads) {
		return waste
	}
	for _, index := range now.Current.Indexes {
		unused(advice.UnreadIndex, index.Name, 0, reads)
	}
	return waste
}

func (f *findings) waste(now recommender.Judgement) {
	for _, w := range wasteOf(now) {
		var what, use string
		switch w.Kind {
		case advice.IdleTable:
			what, use = "The table has had no traffic", "a rare job or a recovery plan"
		case advice.UnreadIndex:
			what, use = "Index "+w.Index+" has not been read", "a rare query"
		case advice.UnreadTable:
			what, use = "The table is written, but has not been read", "its stream, an export or an audit"
		}
		finding := advice.Finding{
			Kind: advice.KindIdle, Severity: advice.Notice, Part: analyzer.Part{Index: w.Index},
			Summary: human.Say("%v in %v, and costs %v a month with its storage.", what, human.Count(w.Days, "day"), human.Dollars(w.MonthlyUSD)),
			Remedy:  human.Say("Ask its owner whether it is still needed; it may serve %v.", use),
		}
		if w.MonthlyUSD < now.Thresholds.MinSavingUSD {
			finding.Severity = advice.Info
		}
		f.add(finding)
	}
}
