package advice

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tablefit/analyzer"
	"tablefit/human"
)

// reportedUnusedShare of owned capacity may stand idle without remark. A reservation of
// the best size is idle in the quietest hours.
const reportedUnusedShare = 0.5

const planName = "a 1-year Database Savings Plan"

// Summarise words the Summary, which is empty if there is nothing to say.
func (c Commitment) Summarise() string {
	var clauses []string
	if c.Advised() {
		clauses = append(clauses, c.offers())
	} else if c.MissingDays > 0 {
		clauses = append(clauses, "no reservation or Savings Plan is advised yet")
	}
	var unused analyzer.PerDirection[int]
	for _, direction := range analyzer.Directions {
		if idle := c.OwnedUnused.Get(direction); float64(idle) > reportedUnusedShare*float64(c.Owned.Get(direction)) {
			*unused.At(direction) = idle
		}
	}
	if unused != (analyzer.PerDirection[int]{}) {
		clauses = append(clauses, fmt.Sprintf("on average, the scanned tables leave %s of the capacity already "+
			"reserved unused", capacityUnitsText(unused)))
	}
	if len(clauses) == 0 && (c.OwnedPlansHourlyUSD > 0 || !c.OwnedUntil.IsZero()) {
		clauses = append(clauses, "nothing more is worth buying")
	}
	if len(clauses) == 0 {
		return ""
	}
	place := c.Region
	if c.Account != "" {
		place += ", for account " + c.Account
	}
	return strings.TrimSpace(fmt.Sprintf("In %s, %s. %s", place, strings.Join(clauses, "; "), c.Basis()))
}

func (c Commitment) offers() string {
	var options []string
	for _, purchase := range c.Reserved {
		options = append(options, fmt.Sprintf("%s a month by reserving %s for %s (%s upfront, paid back in %s months)",
			human.Dollars(purchase.MonthlySavingUSD), capacityUnitsText(purchase.Units), purchase.Term(),
			human.Dollars(purchase.UpfrontUSD), human.Quantity(purchase.PaybackMonths)))
	}
	if plan := c.SavingsPlan; plan != nil {
		options = append(options, human.Dollars(plan.MonthlySavingUSD)+" a month with "+planName+" of "+plan.Rate())
	}
	return "you can save " + strings.Join(options, ", or ")
}

// ShortestTerm words the least binding option of a commitment that is advised.
func (c Commitment) ShortestTerm() string {
	if len(c.Reserved) == 0 {
		return fmt.Sprintf("%s would save a further %s a month.", planName,
			human.Dollars(c.SavingsPlan.MonthlySavingUSD))
	}
	purchase := c.Reserved[0]
	return fmt.Sprintf("reserving capacity for %s would save a further %s a month, for %s upfront.",
		purchase.Term(), human.Dollars(purchase.MonthlySavingUSD), human.Dollars(purchase.UpfrontUSD))
}

// Term is how long the purchase binds, as in "3 years".
func (p Purchase) Term() string {
	return human.Count(p.Years, "year")
}

// Rate is what the plan commits to. It keeps the tenths of a cent that a plan is bought in.
func (p SavingsPlan) Rate() string {
	return fmt.Sprintf("$%.3f an hour", p.HourlyUSD)
}

// Basis is a few sentences on what the advice rests on, or empty if there is nothing to say.
func (c Commitment) Basis() string {
	var sentences []string
	if c.Advised() {
		sentences = append(sentences, c.restsOn())
	}
	if c.MissingDays > 0 {
		sentences = append(sentences, fmt.Sprintf("A %d-year term needs %d days of history, which is %d more than "+
			"there are.", c.MissingForYears, neededDays(c.MissingForYears), c.MissingDays))
	}
	if c.OwnedPlansHourlyUSD > 0 {
		sentences = append(sentences,
			"You already own Savings Plans of "+SavingsPlan{HourlyUSD: c.OwnedPlansHourlyUSD}.Rate()+".")
	}
	if !c.OwnedUntil.IsZero() {
		sentences = append(sentences, "The first commitment that you own ends on "+human.Date(c.OwnedUntil)+".")
	}
	return strings.Join(sentences, " ")
}

func (c Commitment) restsOn() string {
	clauses := []string{fmt.Sprintf("rests on the lowest week in %s of %s after any advised changes",
		human.Count(c.HistoryDays, "day"), human.Count(c.Tables, "table"))}
	if c.WeeklyFall > 0 {
		clauses = append(clauses, fmt.Sprintf("allows for a fall of %s a week", human.Percent(c.WeeklyFall)))
	}
	if c.TablesLeftOut > 0 {
		clauses = append(clauses, "leaves out "+human.Count(c.TablesLeftOut, "table")+" without lasting traffic")
	}
	if c.Partial {
		clauses = append(clauses, "comes from a scan that did not see every table")
	}
	return "This " + english.OxfordWordSeries(clauses, "and") + "."
}

// capacityUnitsText writes "500 RCU and 200 WCU", without a direction that has none.
func capacityUnitsText(units analyzer.PerDirection[int]) string {
	var amounts []string
	if units.Read > 0 {
		amounts = append(amounts, human.Quantity(units.Read)+" RCU")
	}
	if units.Write > 0 {
		amounts = append(amounts, human.Quantity(units.Write)+" WCU")
	}
	return strings.Join(amounts, " and ")
}
