package digest

import (
	"sort"

	"tablefit/human"
	"tablefit/internal/report"
)

// LeftOut counts the Risks, Savings, Others and Closed items that were cut to make the JSON message fit.
type LeftOut struct {
	Risks   int `json:"risks"`
	Savings int `json:"savings"`
	Others  int `json:"others"`
	Closed  int `json:"closed"`
	// SavingUSD is what the savings that were left out would save in a month.
	SavingUSD float64 `json:"saving_usd"`
}

// fit cuts whole items from the end, closed advice first and risks last, until fits accepts
// the digest. If it accepts none, every item is cut.
func (d Digest) fit(fits func(Digest) bool) Digest {
	// Doubling from one never writes out a whole large fleet only to find it too long.
	total, items := len(d.Tables)+len(d.Closed), 1
	for items < total && fits(d.keep(items)) {
		items *= 2
	}
	if items >= total && fits(d) {
		return d
	}
	tooMany := sort.Search(min(items, total), func(items int) bool { return !fits(d.keep(items)) })
	return d.keep(max(tooMany-1, 0))
}

func (d Digest) keep(items int) Digest {
	tables := min(items, len(d.Tables))
	for _, item := range d.Tables[tables:] {
		switch item.Group {
		case report.Risks:
			d.LeftOut.Risks++
		case report.Savings:
			d.LeftOut.Savings++
			d.LeftOut.SavingUSD = human.Cents(d.LeftOut.SavingUSD + item.saving())
		default:
			d.LeftOut.Others++
		}
	}
	d.LeftOut.Closed += len(d.Closed) - (items - tables)
	d.Tables, d.Closed = d.Tables[:tables], d.Closed[:items-tables]
	return d
}
