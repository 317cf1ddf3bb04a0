package advice

import (
	"time"

	"tablefit/analyzer"
)

// ReservedBlock is the number of units in which reserved capacity is sold.
const ReservedBlock = 100

// UndeclaredReservations is the note on savings that give up capacity which may be reserved.
const UndeclaredReservations = `Reserved capacity, if any, lowers these savings: set reservations, or "none".`

// Commitment is the advice on reserved capacity and Savings Plans for one region, sized on the usage that remains
// after the advised changes. Its savings come on top of the tables' own. Reserved and SavingsPlan are alternatives:
// do not add them.
//
// A region with nothing to say has none.
type Commitment struct {
	Region string `json:"region"`
	// Account is set only where reservations are not shared between accounts.
	Account string `json:"account,omitempty"`
	// Summary is the advice and what it rests on, in a sentence or two that name the region.
	Summary string `json:"summary"`
	// Reserved has an entry for each term that pays, shortest first.
	Reserved []Purchase `json:"reserved,omitempty"`
	// SavingsPlan is the Database Savings Plan to buy instead of reserving.
	SavingsPlan *SavingsPlan `json:"savings_plan,omitempty"`
	// Owned is the capacity that is reserved already, and OwnedUnused the mean part of it
	// that the scanned tables leave idle.
	Owned       analyzer.PerDirection[int] `json:"owned,omitzero"`
	OwnedUnused analyzer.PerDirection[int] `json:"owned_unused,omitzero"`
	// OwnedPlansHourlyUSD is the Savings Plans that are owned already. They serve every region.
	OwnedPlansHourlyUSD float64 `json:"owned_plans_hourly_usd,omitempty"`
	// OwnedUntil is when the first of those reservations and plans ends, if that is known.
	OwnedUntil time.Time `json:"owned_until,omitzero"`
	// Tables were counted, over at most HistoryDays. TablesLeftOut have no traffic that can be counted on.
	Tables        int `json:"tables"`
	TablesLeftOut int `json:"tables_left_out,omitempty"`
	HistoryDays   int `json:"history_days"`
	// MissingDays is the history that is lacking for MissingForYears, the shortest term that has too little.
	MissingDays     int `json:"missing_days,omitempty"`
	MissingForYears int `json:"missing_for_years,omitempty"`
	// Partial means that the scan did not see every table, so the figures may be too low.
	Partial bool `json:"partial,omitempty"`
	// WeeklyFall is the steepest fall in traffic that the sizes allow for: 0.1 is 10% a week.
	WeeklyFall float64 `json:"weekly_fall,omitempty"`
}

// Purchase is the Units to reserve for a term of Years, beyond what is owned.
type Purchase struct {
	Years int                        `json:"years"`
	Units analyzer.PerDirection[int] `json:"units"`
	// UpfrontUSD and MonthlyFeeUSD are owed for the whole term, whether or not the capacity is used.
	UpfrontUSD    float64 `json:"upfront_usd"`
	MonthlyFeeUSD float64 `json:"monthly_fee_usd"`
	// MonthlySavingUSD is net of the fee and of the upfront cost spread over the term.
	MonthlySavingUSD float64 `json:"monthly_saving_usd"`
	// PaybackMonths is how long the lower bills take to return the upfront cost.
	PaybackMonths float64 `json:"payback_months"`
	// PlanOnTop is the Savings Plan for the usage that this purchase leaves uncovered. Its
	// saving may be added to this one.
	PlanOnTop *SavingsPlan `json:"savings_plan_on_top,omitempty"`
}

// SavingsPlan is a one-year Database Savings Plan, which has no upfront cost.
type SavingsPlan struct {
	// HourlyUSD is the commitment, and MonthlySavingUSD is net of it.
	HourlyUSD        float64 `json:"hourly_usd"`
	MonthlySavingUSD float64 `json:"monthly_saving_usd"`
}

// Advised reports whether there is anything to buy.
func (c Commitment) Advised() bool {
	return len(c.Reserved) > 0 || c.SavingsPlan != nil
}

// MostSaved is the monthly saving of a commitment's best option.
func (c Commitment) MostSaved() float64 {
	saving := func(plan *SavingsPlan) float64 {
		if plan == nil {
			return 0
		}
		return plan.MonthlySavingUSD
	}
	most := saving(c.SavingsPlan)
	for _, purchase := range c.Reserved {
		most = max(most, purchase.MonthlySavingUSD+saving(purchase.PlanOnTop))
	}
	return most
}

// OwnedPlan is a Database Savings Plan that is owned already. It serves every region.
type OwnedPlan struct {
	// Account is set only where the owner stated it.
	Account string `json:"-"`
	// HourlyUSD is the commitment.
	HourlyUSD float64 `json:"hourly_usd"`
	// Start and End are zero if they are not known.
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
}

// Plausible bounds the commitment far above any one plan, and under an account id taken for an amount.
func (p OwnedPlan) Plausible() bool {
	return p.HourlyUSD >= 0 && p.HourlyUSD <= 1_000_000
}

// AccountPlans is AWS's answer on the Database Savings plans that one account has in force or queued.
type AccountPlans struct {
	Account string      `json:"account"`
	Plans   []OwnedPlan `json:"plans,omitempty"`
	// Unreadable means that the account may own others.
	Unreadable bool `json:"unreadable,omitempty"`
}

// neededDays is the history that a term must rest on.
func neededDays(years int) int {
	if years > 1 {
		return DaysForThreeYears
	}
	return DaysForOneYear
}
