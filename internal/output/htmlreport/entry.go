package htmlreport

import (
	"fmt"
	"strconv"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// entry is one table: its row in the summary and, through Card, all the rest.
type entry struct {
	outline.Row
	Table        *advice.Recommendation
	ID, Identity string
	// Place is as much of Identity as tells this table from the others.
	Place string
	// Regions are its own, and then its replicas'.
	Regions     []string
	Sums        sums
	Status      status
	OnFirstPage bool
}

// status is a table's badge. Class is also its colour.
type status struct{ Class, Label string }

func statusOf(table advice.Recommendation) status {
	switch group := report.HeadingOf(table); {
	case group == report.Risks:
		return status{"risk", "At risk"}
	case group == report.Savings:
		return status{"saving", "Saving"}
	case table.Verdict == advice.Change:
		return status{"notice", "Change"}
	case table.Verdict == advice.Unknown:
		return status{"unknown", "Unknown"}
	case table.Snoozed() && !outline.NeedsAttention(table):
		return status{"keep", "Snoozed"}
	case outline.NeedsAttention(table):
		return status{"notice", "Notice"}
	default:
		return status{"keep", "Keep"}
	}
}

func entriesOf(r report.Report, names describe.Names) []entry {
	entries, seen := make([]entry, len(r.Tables)), map[analyzer.TableID]int{}
	for i, table := range outline.InOrder(r) {
		id, identity, place := idOf(table.TableID), outline.Identity(table.TableID), table.Service.Title()
		// Two files may describe tables of one name. No escape in an id has two tildes.
		if seen[table.TableID]++; seen[table.TableID] > 1 {
			id += "~~" + strconv.Itoa(seen[table.TableID])
		}
		if names.Where(table.TableID) != "" {
			place = identity
		}
		regions, replicas := []string{table.Region}, ""
		for _, replica := range table.Current.Replicas {
			regions = append(regions, replica.Region)
		}
		if len(regions) > 1 {
			replicas = ", also in " + strings.Join(regions[1:], ", ")
		}
		if table.Group != "" && !strings.Contains(place, table.Group) {
			place = table.Group + ", " + place
		}
		entries[i] = entry{
			Row: outline.RowOf(*table), Table: table, ID: id, Identity: identity + replicas, Place: place + replicas,
			Regions: regions, Sums: sumsOf(*table), Status: statusOf(*table), OnFirstPage: i < pageSize,
		}
	}
	return entries
}

// idOf is the same in every report, as in "111122223333/us-east-1/dynamodb/orders". Any byte that AWS
// does not allow in a name becomes ~ and two hex digits, which no browser or mail program rewrites.
func idOf(table analyzer.TableID) string {
	var id []byte
	for _, part := range []string{table.Account, table.Region, string(table.Service), table.Name} {
		for _, b := range []byte(part) {
			if 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '-' || b == '_' || b == '.' {
				id = append(id, b)
			} else {
				id = fmt.Appendf(id, "~%02x", b)
			}
		}
		id = append(id, '/')
	}
	return string(id[:len(id)-1])
}

// Link leads to the entry's card.
func (e entry) Link() string {
	return "#" + e.ID
}

// NowOrder is what the cost sorts by.
func (e entry) NowOrder() string {
	return order(e.Now, e.NowUSD)
}

// SavingOrder is what the saving sorts by.
func (e entry) SavingOrder() string {
	return order(e.Saving, e.Table.Saving())
}

// ThrottledOrder is what throttling sorts by. Recorded throttling has no share, but is more than none.
func (e entry) ThrottledOrder() string {
	const aboveNone = 1e-12
	share := 0.0
	if e.Table.Evidence != nil {
		share = e.Table.Evidence.CurrentRefused
	}
	if describe.Throttles(*e.Table) {
		share = max(share, aboveNone)
	}
	return order(e.Throttled, share)
}

// order is empty for a cell without a figure, which sorts last.
func order(shown string, value float64) string {
	if shown == outline.Absent {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 10, 64)
}
