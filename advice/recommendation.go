// Package advice has the types of a report. It decides nothing, so output and delivery can use them
// without linking the recommender.
package advice

import (
	"slices"
	"strings"
	"time"

	"tablefit/analyzer"
)

// Verdict is what the owner should do with a table's settings.
type Verdict string

// The verdicts. For Keep and Unknown, the recommended settings are the current ones.
const (
	Change  Verdict = "change"
	Keep    Verdict = "keep"
	Unknown Verdict = "unknown"
)

// Motive is why a change is advised.
type Motive string

// The motives.
const (
	// ForSaving is for changes that only save money, so they can wait or be withdrawn.
	ForSaving Motive = "saving"
	// ForSafety is for changes that remove a risk, and may cost more.
	ForSafety Motive = "safety"
	// ForPinnedMode is for changes that bring a table to the mode that its owner pinned.
	ForPinnedMode Motive = "pinned-mode"
)

// Confidence is how far the data supports a verdict.
type Confidence string

// The levels of confidence.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// Recommendation is one coherent plan for a table, its indexes and its replicas. If the verdict is unknown, it holds
// only the table, the reason and the settings.
type Recommendation struct {
	analyzer.TableID
	Stack analyzer.Stack `json:"stack,omitzero"`
	// Group is the table's team, account or region, in a report that is grouped.
	Group string `json:"group,omitempty"`
	// Verdict is not about risks: a table to keep may have one among its findings.
	Verdict Verdict `json:"verdict"`
	Motive  Motive  `json:"motive,omitempty"`
	// Reason explains the verdict in a sentence or two.
	Reason     string     `json:"reason"`
	Confidence Confidence `json:"confidence,omitempty"`
	// ConfidenceReason says why, in a sentence.
	ConfidenceReason string `json:"confidence_reason,omitempty"`
	Window           Window `json:"window,omitzero"`
	// Stats are those of the table itself in its own region. A direction that was not
	// observed is nil.
	Stats analyzer.PerDirection[*analyzer.Stats] `json:"stats,omitzero"`
	// Parts are the statistics of the indexes and replicas.
	Parts []PartStats `json:"parts,omitempty"`
	// Current and Recommended are equal unless a change is advised.
	Current     analyzer.Settings `json:"current"`
	Recommended analyzer.Settings `json:"recommended"`
	// NotBefore is the earliest that AWS will accept the change of mode.
	NotBefore  time.Time `json:"not_before,omitzero"`
	MonthlyUSD *Costs    `json:"monthly_usd,omitempty"`
	// Tradeoff is set on every change.
	Tradeoff *Tradeoff `json:"tradeoff,omitempty"`
	Evidence *Evidence `json:"evidence,omitempty"`
	// After lists the tables whose changes must come first, because they free the account's quota.
	//
	// The lists of a crowded account are long and much alike, so they share their entries.
	After []*analyzer.TableID `json:"after,omitempty"`
	// BlockedUSD is what a change would save each month, if the account's quota had room for it.
	BlockedUSD float64 `json:"blocked_usd,omitempty"`
	// WithheldUSD is what more could be saved each month at list price, but for the Hold.
	WithheldUSD float64 `json:"withheld_usd"`
	Hold        *Hold   `json:"hold,omitempty"`
	// Waste is what nothing reads. Deleting is the owner's decision, so it is in no saving.
	Waste []Waste `json:"waste,omitempty"`
	// Accepted are the kinds of risk that the owner knows of.
	Accepted []Acceptance `json:"accepted_risks,omitempty"`
	// Peak is set for a table with an announced peak that is not over.
	Peak *Readiness `json:"announced_peak,omitempty"`
	// Snooze is set while the owner has put saving advice off.
	Snooze *Snooze `json:"snooze,omitempty"`
	// Findings come most urgent first.
	Findings []Finding `json:"findings"`
	// Incidents come oldest first: the latest 25, and the worst 25 of the rest. MoreIncidents counts the others.
	Incidents     []Incident `json:"incidents,omitempty"`
	MoreIncidents int        `json:"more_incidents,omitempty"`
	// Summary is what stays of the traffic once its minutes are dropped.
	Summary Summary `json:"-"`
}

// Hold is why a saving is not advised yet.
type Hold struct {
	Name string `json:"name"`
	// Title names the kind of hold in a few words, and Reason is a sentence or two about this table.
	Title  string `json:"title"`
	Reason string `json:"reason"`
	// Until is when it lifts. It is absent if it takes more than time.
	Until time.Time `json:"until,omitzero"`
}

// WasteKind is what goes unused.
type WasteKind string

// The kinds of waste.
const (
	IdleTable   WasteKind = "idle-table"
	UnreadIndex WasteKind = "unread-index"
	// UnreadTable is a costly one that is written, and never read.
	UnreadTable WasteKind = "unread-table"
)

// Waste is a table or an index that may not be needed.
type Waste struct {
	analyzer.TableID
	Index string    `json:"index,omitempty"`
	Kind  WasteKind `json:"kind"`
	// MonthlyUSD is its throughput and storage now.
	MonthlyUSD float64 `json:"monthly_usd"`
	// Days is how long it has gone unused, as far back as was seen.
	Days int `json:"days"`
}

// Acceptance is an owner's word that a kind of risk is known, and needs no alarm before Until.
type Acceptance struct {
	Kind  Kind      `json:"kind"`
	Until time.Time `json:"until"`
}

// Readiness is how a table stands before its announced peak.
type Readiness struct {
	// At and Until are zero for a peak that may come at any time.
	At    time.Time `json:"at,omitzero"`
	Until time.Time `json:"until,omitzero"`
	// NeedsPreparing means that the current settings or quotas fall short. The advice then holds no cut.
	NeedsPreparing bool `json:"needs_preparing"`
	// ReviewAt is when the advice that it is still too early for will be given.
	ReviewAt time.Time `json:"review_at,omitzero"`
}

// Snooze is an owner's wish to hear of no saving before Until. The verdict is then to keep.
type Snooze struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason,omitempty"`
	// Recommended is the advice that is put off, if there is any, and SavingUSD what it would save each month.
	Recommended analyzer.Settings `json:"recommended,omitzero"`
	SavingUSD   float64           `json:"saving_usd,omitempty"`
}

// Window is the history that advice rests on.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// ResolutionSeconds is 60 for minutes. Coarser data hides spikes.
	ResolutionSeconds int `json:"resolution_seconds"`
	// MinutesSkipped means that the table costs too little for its minutes to be read.
	MinutesSkipped bool `json:"minutes_skipped,omitempty"`
	// HistoryStart is where the replayed history begins, if that is before Start.
	HistoryStart time.Time `json:"history_start,omitzero"`
	// LookBackStart is where the hourly history begins, if that is before Start.
	LookBackStart time.Time `json:"look_back_start,omitzero"`
}

// PartStats are the statistics of an index or a replica.
type PartStats struct {
	analyzer.Part
	Stats analyzer.PerDirection[*analyzer.Stats] `json:"stats"`
}

// Costs are US dollars for a month of 730 hours. Current, Recommended and OnDemand cover
// throughput and scaling alarms, over all indexes and replicas, and bill each hour at its
// highest capacity.
type Costs struct {
	Current     float64 `json:"current"`
	Recommended float64 `json:"recommended"`
	OnDemand    float64 `json:"on_demand"`
	// CurrentTimeWeighted and RecommendedTimeWeighted apply if AWS bills capacity for just the minutes it stood.
	CurrentTimeWeighted     float64 `json:"current_time_weighted"`
	RecommendedTimeWeighted float64 `json:"recommended_time_weighted"`
	// Recorded is the cost of the capacity that CloudWatch recorded, where it did.
	Recorded float64 `json:"recorded,omitempty"`
	// CurrentStorage and RecommendedStorage differ only when a change of class is advised.
	CurrentStorage     float64 `json:"current_storage,omitempty"`
	RecommendedStorage float64 `json:"recommended_storage,omitempty"`
	// AlreadyPaid is the part of the difference that would never reach the bill, because a
	// commitment or the free tier covers it. It is negative where the change takes up idle cover.
	AlreadyPaid float64 `json:"already_paid,omitempty"`
	// Saving is the net effect of the advice, storage included. It is negative when the change costs more.
	Saving float64 `json:"saving"`
}

// Bill is a table's monthly cost as every output shows it: throughput and storage.
func (c Costs) Bill() (now, advised float64) {
	return c.Current + c.CurrentStorage, c.Recommended + c.RecommendedStorage
}

// Evidence shows what the verdict rests on.
type Evidence struct {
	// CurrentRefused and RecommendedRefused are the shares of demand refused in a simulated replay.
	CurrentRefused     float64 `json:"current_refused"`
	RecommendedRefused float64 `json:"recommended_refused"`
	// Scenarios are what the settings were tested against.
	Scenarios []Scenario `json:"scenarios,omitempty"`
	// CurrentAbsorbsRise is the tradeoff's figure, for the current settings.
	CurrentAbsorbsRise float64 `json:"current_absorbs_rise,omitempty"`
	// Why has a sentence each for the advised minimum, maximum and target, of the capacity that matters most.
	Why []string `json:"why,omitempty"`
	// Bounds say what stopped the advised capacity from being cheaper.
	Bounds []string `json:"bounds,omitempty"`
	// Rejected are the other options that were considered.
	Rejected []Option `json:"rejected,omitempty"`
	// ReplayChecks has an entry for each auto scaled part and direction.
	ReplayChecks []ReplayCheck `json:"replay_checks,omitempty"`
	// ReplayError and ReplaySince are those of the worst of them. They are absent if a small error would hide a check
	// that was skipped.
	ReplayError *float64  `json:"replay_error,omitempty"`
	ReplaySince time.Time `json:"replay_since,omitzero"`
}

// Scenario is how the current and the advised settings fare in one test, at their worst over all parts.
type Scenario struct {
	Name string `json:"name"`
	// Title completes "it would not survive ...".
	Title string `json:"title"`
	// Allowed is the share of demand that a setting may throttle and still survive. It is absent if none may be.
	Allowed float64 `json:"allowed,omitempty"`
	// Current or Recommended is absent if the test does not apply to those settings.
	Current     *Outcome `json:"current,omitempty"`
	Recommended *Outcome `json:"recommended,omitempty"`
}

// Outcome is whether a setting Survives a scenario.
type Outcome struct {
	Survives bool `json:"survives"`
	// Refused is the share of demand throttled, in a scenario that is replayed.
	Refused float64 `json:"refused,omitempty"`
	// Of names what does not survive, such as "writes on index by-user".
	Of string `json:"of,omitempty"`
}

// ReplayCheck compares the replay of today's auto scaling with the capacity that CloudWatch recorded.
type ReplayCheck struct {
	analyzer.Part
	Direction analyzer.Direction `json:"direction"`
	// Error is the mean distance between the two from Since on, as a share of the recorded capacity.
	Error *float64  `json:"error,omitempty"`
	Since time.Time `json:"since,omitzero"`
	// Skipped says why they were not compared.
	Skipped string `json:"skipped,omitempty"`
	// ScalingEvents is how often auto scaling changed the capacity, where its log was read.
	ScalingEvents *int `json:"scaling_events,omitempty"`
}

// Option is a way to run the table that was not chosen, and Why not.
type Option struct {
	Name OptionName `json:"name"`
	// MonthlyUSD is its cost without storage, and Refused the share of demand that it refused in replay.
	MonthlyUSD float64 `json:"monthly_usd"`
	Refused    float64 `json:"refused"`
	Why        string  `json:"why"`
	// StorageUSD is the monthly cost of storage, where the option is in another class than the table.
	StorageUSD float64 `json:"storage_usd,omitempty"`
}

// AtRisk reports whether any finding is a risk that the owner has not accepted.
func (r Recommendation) AtRisk() bool {
	return slices.ContainsFunc(r.Findings, Finding.IsOpenRisk)
}

// Snoozed reports whether a saving has been put off. The verdict is then Keep, and any risk stands.
func (r Recommendation) Snoozed() bool {
	return r.Snooze != nil && r.Snooze.SavingUSD > 0
}

// Rationale is the reason without the part that repeats a risk, for outputs that list the risks.
func (r Recommendation) Rationale() string {
	for _, f := range r.Findings {
		if rest, quoted := strings.CutPrefix(r.Reason, f.Summary); quoted && f.Severity == Risk {
			return strings.TrimSpace(strings.TrimPrefix(rest, " "+f.Remedy))
		}
	}
	return r.Reason
}

// Saving is the advice's net monthly effect in dollars, or zero without costs.
func (r Recommendation) Saving() float64 {
	if r.MonthlyUSD == nil {
		return 0
	}
	return r.MonthlyUSD.Saving
}

// WasteUSD is the monthly cost of all that nothing reads.
func (r Recommendation) WasteUSD() (sum float64) {
	for _, waste := range r.Waste {
		sum += waste.MonthlyUSD
	}
	return sum
}

// Withdrawn turns advice that was only for a saving into Keep, for a reason that lies
// outside the table, such as capacity that is already paid for.
func (r Recommendation) Withdrawn(reason string) Recommendation {
	costs, evidence := *r.MonthlyUSD, *r.Evidence
	evidence.Rejected = append([]Option{{
		Name: WithdrawnOption, MonthlyUSD: costs.Recommended,
		Refused: evidence.RecommendedRefused, Why: reason,
	}}, evidence.Rejected...)
	if costs.RecommendedStorage != costs.CurrentStorage {
		evidence.Rejected[0].StorageUSD = costs.RecommendedStorage
	}
	evidence.RecommendedRefused, evidence.Bounds = evidence.CurrentRefused, nil
	costs.Recommended, costs.RecommendedTimeWeighted = costs.Current, costs.CurrentTimeWeighted
	costs.RecommendedStorage, costs.AlreadyPaid, costs.Saving = costs.CurrentStorage, 0, 0

	r.Verdict, r.Motive, r.Reason, r.NotBefore = Keep, "", reason, time.Time{}
	r.Tradeoff, evidence.Why, evidence.Scenarios = nil, nil, slices.Clone(evidence.Scenarios)
	for i, scenario := range evidence.Scenarios {
		evidence.Scenarios[i].Recommended = scenario.Current
	}
	r.Recommended, r.MonthlyUSD, r.Evidence = r.Current.Clone(), &costs, &evidence
	r.Findings = slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Kind.DescribesChange() })
	r.Summary.Advised, r.Summary.Charts = r.Summary.Present, slices.Clone(r.Summary.Charts)
	for i := range r.Summary.Charts {
		r.Summary.Charts[i] = r.Summary.Charts[i].withoutAdvice()
	}
	return r
}

// CannotTell is the recommendation for a table that could not be read or priced.
func CannotTell(table analyzer.Table, cause string) Recommendation {
	return Recommendation{
		TableID: table.TableID, Stack: table.Stack(), Verdict: Unknown, Reason: cause,
		Current: table.Settings, Recommended: table.Settings.Clone(), Findings: []Finding{},
	}
}

// OptionName identifies an option, in the words that a report shows.
type OptionName string

// The options. The first two can be how a table runs now.
const (
	CurrentOption     OptionName = "The current settings"
	OnDemandOption    OptionName = "On-demand"
	ProvisionedOption OptionName = "The cheapest safe provisioned capacity"
	UnscheduledOption OptionName = "Safe provisioned capacity without a schedule"
	WithdrawnOption   OptionName = "The cheapest safe settings at list price"
)

// Tradeoff is what a reviewer needs to weigh a change's saving against its margin.
type Tradeoff struct {
	// Posture is that of this advice.
	Posture Posture `json:"posture"`
	// OtherPosture would advise OtherMode, at OtherUSD for throughput.
	OtherPosture Posture       `json:"other_posture"`
	OtherMode    analyzer.Mode `json:"other_mode"`
	OtherUSD     float64       `json:"other_monthly_usd"`
	// OtherStorageUSD is the monthly cost of storage in that advice's table class.
	OtherStorageUSD float64 `json:"other_storage_usd,omitempty"`
	// AbsorbsRise is the factor, at most 10, by which traffic can jump within a minute, in any hour of the window, with
	// nothing refused. It is absent without traffic.
	AbsorbsRise float64 `json:"absorbs_rise,omitempty"`
	// MaximumUSD is the cost of a whole month at every maximum. It is absent where there is none.
	MaximumUSD float64 `json:"maximum_monthly_usd,omitempty"`
}

// Posture is how much saving an owner gives up for margin.
type Posture string

// The postures.
const (
	Balanced Posture = "balanced"
	Cautious Posture = "cautious"
)

// HoursPerMonth is AWS's pricing month.
const HoursPerMonth = 730

// PriceSource says where rates come from and how old they are.
type PriceSource struct {
	Name string `json:"name"`
	// Date is a day, such as 2026-11-25, or a month.
	Date string `json:"date"`
}

// NamePrefix begins the name of each policy and scheduled action that advice creates.
const NamePrefix = "tablefit-"

// WithAcceptedRisks marks the findings that the owner has accepted.
func (r Recommendation) WithAcceptedRisks() Recommendation {
	for _, accepted := range r.Accepted {
		r.Findings = slices.Clone(r.Findings)
		for i, f := range r.Findings {
			if f.Severity == Risk && f.Kind == accepted.Kind {
				r.Findings[i].AcceptedUntil = accepted.Until
			}
		}
	}
	return r
}
