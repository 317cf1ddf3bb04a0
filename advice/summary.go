package advice

import (
	"time"

	"tablefit/analyzer"
)

// Summary is the small remainder of a table's traffic that outlives its advice, so that
// a scan's memory does not grow with the minutes it has read.
type Summary struct {
	// Present and Advised are what the table is billed for, before and after the advice.
	Present, Advised []Usage
	// History has an entry for each region, in the same order.
	History []History
	// Held means that a rule and not the price keeps the table as it is, so its mode may yet change.
	Held bool
	// Announced are the peaks that its owner expects.
	Announced []Announced
	// IfPrepaid is the provisioned advice that lost only on list price, or nil. Its
	// own Summary holds just what differs: Advised and Charts, and the MinSavingPercent that it has to win by.
	IfPrepaid        *Recommendation
	MinSavingPercent float64
	// Quotas are those that AWS reported, by region.
	Quotas map[string]analyzer.Quotas
	// Charts has an entry for each part and direction that has traffic or capacity, and at least one.
	Charts []Chart
}

// Usage is what a table and its indexes are billed for in one region.
type Usage struct {
	Region string
	Mode   analyzer.Mode
	Class  analyzer.Class
	// Start is the first of the clock hours in Units and ReplicatedWrites.
	Start time.Time
	// Units is, hour by hour, the highest provisioned capacity, or on-demand the mean
	// request units per second. It leaves out ReplicatedWrites.
	Units analyzer.PerDirection[[]float32]
	// ReplicatedWrites are the writes of a DynamoDB global table itself, not of its indexes,
	// which are billed apart and cannot be reserved. It is nil for other tables.
	ReplicatedWrites []float32
	StorageGB        float64
}

// Announced is the peak that one part expects in one direction, in units per second.
type Announced struct {
	analyzer.Part
	Direction analyzer.Direction
	Rate      float64
	// From and To are zero for a peak that may come at any time.
	From, To time.Time
}

// The days of traffic that a commitment has to rest on.
const (
	DaysForOneYear    = 90
	DaysForThreeYears = 365
)

// History is what a table's long history says of its traffic in one region.
type History struct {
	// Recent is two typical weeks of traffic at its recent level, as it would be billed on-demand.
	Recent Usage
	// Days is the longest history of any traffic that is still going. It is zero if none is.
	Days int
	// OneYear and ThreeYears are the shares of Recent that can be counted on for so long.
	OneYear, ThreeYears Shares
	// WeeklyFall is the steepest fall that those shares allow for: 0.01 is 1% a week.
	WeeklyFall float64
}

// Shares has a value from 0 to 1 for each series of a Usage.
type Shares struct {
	analyzer.PerDirection[float64]
	ReplicatedWrites float64
}
