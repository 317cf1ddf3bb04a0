package fleet

import (
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/human"
)

func hasSnooze(table advice.Recommendation) bool {
	return table.Snooze != nil
}

// withoutSnoozed withdraws the changes that only save from the tables whose owners have put them
// off. weighed are the same tables as they would be advised without a snooze.
func withoutSnoozed(tables, weighed []advice.Recommendation) []advice.Recommendation {
	tables = slices.Clone(tables)
	for i, table := range tables {
		forSaving := table.Motive == advice.ForSaving || table.Verdict == advice.Keep
		if !hasSnooze(table) || !forSaving {
			continue
		}
		snooze, advised := *table.Snooze, weighed[i]
		if snooze.SavingUSD = advised.Saving() + advised.BlockedUSD; snooze.SavingUSD > 0 {
			snooze.Recommended = advised.Recommended
			if advised.BlockedUSD > 0 {
				snooze.Recommended = table.Recommended
			}
			table = table.Withdrawn(fmt.Sprintf("A change would save %s a month, but is snoozed until %s.",
				human.Dollars(snooze.SavingUSD), human.Date(snooze.Until)))
			table.Snooze, table.Summary.Held = &snooze, true
		} else if table.Verdict == advice.Change {
			table = table.Withdrawn(advised.Reason)
		}
		table.Summary.IfPrepaid = nil
		tables[i] = table
	}
	return tables
}
