package advice

import (
	"cmp"
	"time"

	"tablefit/analyzer"
)

// Kind is what a finding is about.
type Kind string

// The kinds of finding.
const (
	// KindQuota is traffic beyond the table quota, the account quota or an on-demand maximum.
	KindQuota Kind = "quota"
	// KindThrottling is throttling, recorded or replayed, that is not a hot key.
	KindThrottling Kind = "throttling"
	KindHotKey     Kind = "hot-key"
	// KindScaling is auto scaling that fails, or that does not control the capacity.
	KindScaling Kind = "scaling"
	// KindFailover is a replica that could not take over another region's reads.
	KindFailover Kind = "failover"
	KindPrewarm  Kind = "prewarm"
	// KindPeak is an announced or earlier peak that bears on capacity, not on warm throughput.
	KindPeak Kind = "peak"
	KindIdle Kind = "idle"
	// KindHeadroom is a setting that carried the history but would fail under stress.
	KindHeadroom Kind = "headroom"
	KindTrend    Kind = "trend"
	// KindData is a gap or a weakness in what was observed.
	KindData       Kind = "data"
	KindModeSwitch Kind = "mode-switch"
	KindSchedule   Kind = "schedule"
	KindTableClass Kind = "table-class"
)

// RiskKinds are those whose findings can be risks.
var RiskKinds = []Kind{
	KindQuota, KindThrottling, KindHotKey, KindScaling, KindFailover, KindPrewarm, KindPeak, KindHeadroom, KindTrend,
}

// DescribesChange reports whether findings of this kind are about the advised settings.
func (k Kind) DescribesChange() bool {
	return k == KindModeSwitch || k == KindSchedule || k == KindTableClass
}

// Severity is how soon a finding needs its reader.
type Severity string

// The severities.
const (
	// Risk means that requests are being refused, or will be.
	Risk Severity = "risk"
	// Notice is worth a place in a digest, but nothing is at risk.
	Notice Severity = "notice"
	// Info is background for someone who is already looking at the table.
	Info Severity = "info"
)

// Cause is why requests were throttled, or which limit a peak exceeds.
type Cause string

// The causes.
const (
	CauseCapacity     Cause = "capacity"
	CausePartition    Cause = "partition"
	CauseIndex        Cause = "index"
	CauseOnDemandMax  Cause = "on-demand-maximum"
	CauseTableQuota   Cause = "table-quota"
	CauseAccountQuota Cause = "account-quota"
	CauseConnection   Cause = "connection"
	CauseSuddenRise   Cause = "sudden-rise"
	// CauseHotKeyOrBurst is throttling below capacity that no cause metric explains.
	CauseHotKeyOrBurst Cause = "hot-key-or-burst"
)

// Finding is one thing that the owner should know. Kind, Replica, Index, Direction and Cause identify it from run to
// run; the text carries figures that drift.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	analyzer.Part
	Direction analyzer.Direction `json:"direction,omitempty"`
	Cause     Cause              `json:"cause,omitempty"`
	// Summary and Remedy are whole sentences.
	Summary string       `json:"summary"`
	Remedy  string       `json:"remedy,omitempty"`
	Plan    *PrewarmPlan `json:"plan,omitempty"`
	// AcceptedUntil is set on a risk that the owner has accepted.
	AcceptedUntil time.Time `json:"accepted_until,omitzero"`
	// QuotaToRequest is the level to have a table's or the account's quota raised to.
	QuotaToRequest int `json:"quota_to_request,omitempty"`
	// OneOffUSD is the cost of the capacity that one-time actions add.
	OneOffUSD float64 `json:"one_off_usd,omitempty"`
}

// IsOpenRisk reports whether it is a risk that the owner has not accepted.
func (f Finding) IsOpenRisk() bool {
	return f.Severity == Risk && f.AcceptedUntil.IsZero()
}

// IsAcceptedRisk reports whether it is a risk that the owner has accepted.
func (f Finding) IsAcceptedRisk() bool {
	return !f.AcceptedUntil.IsZero()
}

// PrewarmPlan gives the three ways to make one part ready for a peak in one direction.
// Rates are units per second. Start times are absent when the peak has no date.
type PrewarmPlan struct {
	// ServesAtOnce is the rate that can be served now, and Target the rate to prepare for by PeakAt.
	ServesAtOnce int       `json:"serves_at_once"`
	Target       int       `json:"target"`
	PeakAt       time.Time `json:"peak_at,omitzero"`
	// Warm raises warm throughput, which cannot be undone. Its cost is an estimate.
	Warm Way `json:"warm"`
	// Ramp sends traffic that doubles every 30 minutes, as in Timetable.
	Ramp      Way        `json:"ramp"`
	Timetable []RampStep `json:"timetable"`
	// RoundTrip provisions the target for an hour, then returns to the table's mode.
	RoundTrip Way `json:"round_trip"`
}

// Way is the price of one way to prewarm.
type Way struct {
	// OneOffUSD is an estimate.
	OneOffUSD float64 `json:"one_off_usd"`
	// LeadMinutes is how long before the peak to start, and StartBy the latest start if the peak has a date.
	LeadMinutes int       `json:"lead_minutes"`
	StartBy     time.Time `json:"start_by,omitzero"`
}

// RampStep is a Rate to hold for 30 minutes, starting MinutesBefore the peak.
type RampStep struct {
	MinutesBefore int `json:"minutes_before"`
	Rate          int `json:"rate"`
}

// Title names a cause in a few words.
func (c Cause) Title() string {
	return cmp.Or(map[Cause]string{
		CauseCapacity: "too little capacity", CausePartition: "a hot key", CauseIndex: "a throttled index",
		CauseOnDemandMax: "the on-demand maximum", CauseTableQuota: "the table quota",
		CauseAccountQuota: "the account quota", CauseConnection: "too few connections",
		CauseSuddenRise: "a sudden rise", CauseHotKeyOrBurst: "a hot key or bursts",
	}[c], string(c))
}

// Incident is a stretch in which CloudWatch recorded throttling of one part's reads or writes.
type Incident struct {
	analyzer.Part
	Direction analyzer.Direction `json:"direction"`
	Start     time.Time          `json:"start"`
	Minutes   int                `json:"minutes"`
	// Refused counts throttle events, retries included.
	Refused int `json:"refused"`
	// Cause is that of most of them. Inferred means that it comes from the traffic, and not from AWS.
	Cause    Cause `json:"cause"`
	Inferred bool  `json:"inferred,omitempty"`
	// Demand is the highest rate that was asked for, with a unit for each refusal.
	Demand float64 `json:"demand"`
	// Capacity is what was provisioned at the start or, on-demand, the limit that was met. It is zero if
	// there was neither, or it is not known.
	Capacity float64 `json:"capacity,omitempty"`
	// AutoScaling says in a few words what auto scaling did.
	AutoScaling string `json:"auto_scaling"`
	// HotKey is read only for a table that a scan names with --table.
	HotKey *analyzer.HotKey `json:"hot_key,omitempty"`
	// InsightsOff means that Contributor Insights is known to be off for the part.
	InsightsOff bool `json:"insights_off,omitempty"`
}

// In is the finding about one direction.
func (f Finding) In(direction analyzer.Direction) Finding {
	f.Direction = direction
	return f
}

// CausedBy is the finding with a cause.
func (f Finding) CausedBy(cause Cause) Finding {
	f.Cause = cause
	return f
}

// PeakLead is how long before a peak its changes are due. A raise of warm throughput took 5 to 8 minutes
// on small tables, and a day leaves time for a large one, and to try again.
const PeakLead = analyzer.Day
