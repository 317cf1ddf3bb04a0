// Package fleet works out what needs every table: the account quota, what reservations and the
// free tier already pay for, and what to commit to. It does no I/O.
package fleet

import (
	"cmp"
	"fmt"
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// Advice is the result of Advise.
type Advice struct {
	// Tables come in the order in which they were given.
	Tables      []advice.Recommendation
	Commitments []advice.Commitment
	// Notes are about the fleet as a whole.
	Notes []string
}

// Advise weighs each table's advice against what is already paid for and against its account's
// quota, and sizes commitments on what remains after the advised changes. The tables passed in
// are not changed.
func Advise(tables []advice.Recommendation, holdings Holdings, book recommender.PriceBook) (Advice, error) {
	if err := holdings.Check(book); err != nil {
		return Advice{}, err
	}
	holdings.Thresholds = cmp.Or(holdings.Thresholds, recommender.DefaultThresholds())
	advised, err := weigh(tables, holdings, book)
	if err != nil || !slices.ContainsFunc(tables, hasSnooze) {
		return advised, err
	}
	// The first weighing says what a snoozed change is worth. In the second, no other change and no
	// purchase counts on its being made.
	return weigh(withoutSnoozed(tables, advised.Tables), holdings, book)
}

func weigh(tables []advice.Recommendation, holdings Holdings, book recommender.PriceBook) (Advice, error) {
	f := fleet{tables: slices.Clone(tables), holdings: holdings, book: book, grid: hourGridOver(tables)}
	for i := range f.tables {
		f.inOrder = append(f.inOrder, &f.tables[i])
	}
	slices.SortFunc(f.inOrder, byPriority)
	plans := f.planLedger()
	f.settlePrepaid(plans)

	slices.SortFunc(f.inOrder, byPriority)
	f.keepWithinAccountQuotas()
	notes := slices.Concat(plans.notes(), f.alarmNotes(), f.reservationNotes())
	advised := Advice{Tables: f.tables, Commitments: f.commitments(), Notes: notes}
	return advised, f.priceErr
}

// fleet is all the tables of a scan, while Advise adjusts their advice.
type fleet struct {
	tables []advice.Recommendation
	// inOrder points into tables, in the order in which they get their share of quotas and reservations.
	inOrder  []*advice.Recommendation
	holdings Holdings
	book     recommender.PriceBook
	// priceErr is the first rate that was missing. It voids the advice.
	priceErr error
	grid     hourGrid
}

// byPriority puts the changes that cannot be withdrawn first, then the largest savings, so
// that where only some changes fit, the best ones stay.
func byPriority(a, b *advice.Recommendation) int {
	optional := func(r *advice.Recommendation) int {
		if r.Motive == advice.ForSaving {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(optional(a), optional(b)), cmp.Compare(b.Saving(), a.Saving()), a.Compare(b.TableID))
}

func (f *fleet) prices(service analyzer.Service, region string, class analyzer.Class) recommender.Prices {
	prices, err := f.book.Prices(service, region, cmp.Or(class, analyzer.Standard))
	if err != nil && f.priceErr == nil {
		f.priceErr = fmt.Errorf("price the usage in %s: %w", region, err)
	}
	return prices
}

// billedUsage is a table's usage before and after its advice. An unknown table has no
// history, but its settings may still show capacity that it holds: it counts as flat at held.
func (f *fleet) billedUsage(
	table *advice.Recommendation, held func(analyzer.Capacity) int,
) (present, advised []advice.Usage) {
	if table.Verdict != advice.Unknown {
		return table.Summary.Present, table.Summary.Advised
	}
	settings := table.Current
	if settings.Mode != analyzer.Provisioned {
		return nil, nil
	}
	for _, part := range settings.Parts() {
		flat := func(direction analyzer.Direction) []float32 {
			return []float32{float32(held(settings.Of(part).Get(direction)))}
		}
		usage := advice.Usage{Region: table.RegionOf(part), Mode: settings.Mode,
			Class: settings.In(part.Replica).Class, Start: f.grid.start}
		usage.Units.Read = flat(analyzer.Read)
		if table.Service == analyzer.DynamoDB && len(settings.Replicas) > 0 && part.Index == "" {
			usage.ReplicatedWrites = flat(analyzer.Write)
		} else {
			usage.Units.Write = flat(analyzer.Write)
		}
		present = append(present, usage)
	}
	return present, present
}

// usageIn is the zero Usage if there is none in the region.
func usageIn(usages []advice.Usage, region string) advice.Usage {
	if i := slices.IndexFunc(usages, func(u advice.Usage) bool { return u.Region == region }); i >= 0 {
		return usages[i]
	}
	return advice.Usage{}
}

// addFinding puts a finding in its place by urgency, instead of any that it has on the same matter.
func addFinding(table *advice.Recommendation, finding advice.Finding) {
	findings := slices.DeleteFunc(slices.Clone(table.Findings), func(f advice.Finding) bool {
		return f.Cause != "" && f.Kind == finding.Kind && f.Cause == finding.Cause &&
			f.Direction == finding.Direction && f.Part == finding.Part &&
			(f.Severity != advice.Risk || finding.Severity == advice.Risk)
	})
	at := slices.IndexFunc(findings, func(f advice.Finding) bool {
		return f.Severity == advice.Info ||
			f.Severity == advice.Notice && finding.Severity != advice.Info
	})
	if at < 0 {
		at = len(findings)
	}
	table.Findings = slices.Insert(findings, at, finding)
}

// entryOf returns a map's entry, making it first if need be.
func entryOf[K comparable, V any](entries map[K]*V, key K) *V {
	if entries[key] == nil {
		entries[key] = new(V)
	}
	return entries[key]
}
