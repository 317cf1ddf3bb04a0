package analyzer

import (
	"slices"
	"time"
)

// Observation is all that is known about one table, and the only input to its advice.
type Observation struct {
	Table Table `json:"table"`
	// At is when the table was observed. Advice treats it as the present.
	At time.Time `json:"at"`
	// Traffic has one entry for each of Table.Settings.Parts().
	Traffic []Traffic `json:"traffic,omitempty"`
	// ByHour means that the window's minutes were not read. Consumed then holds each clock hour's mean in
	// all of its minutes. Snapshots are always read in full.
	ByHour bool `json:"-"`
	// Quotas are the account's own where AWS reports them. Zero means the default.
	Quotas Quotas `json:"quotas,omitzero"`
	// ReplicaQuotas are the same in each replica's region.
	ReplicaQuotas map[string]Quotas `json:"replica_quotas,omitempty"`
	// Config is whether AWS Config records each change to an alarm in the table's account and region.
	Config ConfigRecording `json:"config,omitempty"`
	// Failure says why the table could not be read. Only Table.TableID is then certain.
	Failure string `json:"failure,omitempty"`
	// AssumedZone is the zone that times without one were read in.
	AssumedZone string `json:"assumed_zone,omitempty"`
	// Notes are what the source wants the reader to know about this data.
	Notes []string `json:"notes,omitempty"`
}

// ConfigRecording matters because every scaling event rewrites alarms, and AWS Config charges for
// each change that it records. The zero value means that it does not record them.
type ConfigRecording string

// The other states of AWS Config.
const (
	ConfigRecordsAlarms ConfigRecording = "records-alarms"
	ConfigUnknown       ConfigRecording = "unknown"
)

// Traffic is what was recorded for one part.
type Traffic struct {
	Part
	PerDirection[Metrics]
	// SizeBytes is the stored size, or zero where it is not known.
	SizeBytes int64 `json:"size_bytes,omitempty"`
	// Insights is nil unless Contributor Insights was asked about.
	Insights *Insights `json:"insights,omitempty"`
	// Failure says why this part, or one of its series, could not be read.
	Failure string `json:"failure,omitempty"`
}

// Metrics are one part's series in one direction.
type Metrics struct {
	// Consumed is the analysis window, at the finest step there is: a whole number of
	// minutes. Only a file may leave it out, for a direction that it has no column for.
	Consumed Series `json:"consumed,omitzero"`
	// LookBack is consumption by the hour. It reaches further back than Consumed, and
	// may overlap it.
	LookBack Series `json:"look_back,omitzero"`
	// Details are stretches of the look-back at a step of 5 minutes or less. A scan reads all of the
	// HistorySpan that lies before Consumed. Snapshots and files may have less, or none.
	Details []Series `json:"details,omitempty"`
	// Daily is consumption by the UTC day, which reaches back furthest. It may overlap the others.
	Daily Series `json:"daily,omitzero"`
	// Provisioned is the capacity that CloudWatch recorded, at any step. It is zero while the table was
	// on-demand or nothing was recorded. Before Consumed begins, it may be each hour's highest.
	Provisioned Series `json:"provisioned,omitzero"`
	// HighestProvisioned is the most that the look-back saw provisioned.
	HighestProvisioned int `json:"highest_provisioned,omitempty"`
	// Throttles is throttle events per second, at any step. It may begin before Consumed.
	Throttles Series `json:"throttles,omitzero"`
	// Causes splits those events, as far as AWS's cause metrics account for them.
	Causes ThrottleCauses `json:"causes,omitzero"`
	// CausesOverTime splits Causes by period, oldest first, where the source knows their times.
	CausesOverTime []PeriodCauses `json:"causes_over_time,omitempty"`
	// Scaling is nil unless auto scaling's own log was read.
	Scaling *ScalingLog `json:"scaling,omitempty"`
	// ScalingChanged is the last known change to the scaling target, policy or schedule.
	ScalingChanged time.Time `json:"scaling_changed,omitzero"`
	// RaisedOnce lists the one-time actions that have run, and set a minimum above the present one.
	RaisedOnce []ScheduledAction `json:"raised_once,omitempty"`
}

// Since leaves out the traffic and the throttling from before a moment.
func (m Metrics) Since(moment time.Time) Metrics {
	for _, series := range []*Series{&m.Consumed, &m.LookBack, &m.Daily, &m.Throttles} {
		*series = series.Since(moment)
	}
	m.Details = slices.Clone(m.Details)
	for i, detail := range m.Details {
		m.Details[i] = detail.Since(moment)
	}
	return m
}

// ThrottleCauses counts throttle events in the analysis window by cause.
type ThrottleCauses struct {
	Capacity     float64 `json:"capacity,omitempty"`
	Partition    float64 `json:"partition,omitempty"`
	OnDemandMax  float64 `json:"on_demand_max,omitempty"`
	AccountQuota float64 `json:"account_quota,omitempty"`
	Connection   float64 `json:"connection,omitempty"`
}

// PeriodCauses counts the throttle events of [From, To) by cause.
type PeriodCauses struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	ThrottleCauses
}

// ScalingLog is what auto scaling did, or tried to, in the analysis window.
type ScalingLog struct {
	// From is set if the log was too long to read in full. Nothing is known of the time before it.
	From time.Time `json:"from,omitzero"`
	// Activities come oldest first.
	Activities []ScalingActivity `json:"activities,omitempty"`
}

// ScalingActivity is one attempt to change capacity.
type ScalingActivity struct {
	At time.Time `json:"at"`
	// Units is the capacity that was asked for, or zero where AWS does not say.
	Units int `json:"units,omitempty"`
	// Failure is empty if capacity changed.
	Failure ScalingFailure `json:"failure,omitempty"`
}

// ScalingFailure is why auto scaling did not change capacity.
type ScalingFailure string

// The failures.
const (
	AtMaximum         ScalingFailure = "at-maximum"
	OverTableQuota    ScalingFailure = "table-quota"
	OverAccountQuota  ScalingFailure = "account-quota"
	OutOfDecreases    ScalingFailure = "decrease-limit"
	ScalingDenied     ScalingFailure = "denied"
	OtherScalingFault ScalingFailure = "other"
)

// Quotas cap throughput in one account and region, in units per second.
type Quotas struct {
	// Table caps each table or index, in either mode.
	Table PerDirection[int] `json:"table,omitzero"`
	// Account caps the sum of provisioned capacity.
	Account PerDirection[int] `json:"account,omitzero"`
}

// QuotasIn are those of a replica's region, or the table's own for "" or if they were not read.
func (o *Observation) QuotasIn(replica string) Quotas {
	if quotas, read := o.ReplicaQuotas[replica]; read {
		return quotas
	}
	return o.Quotas
}

// Of points to a part's traffic. It is nil if the part was not observed.
func (o *Observation) Of(part Part) *Traffic {
	for i := range o.Traffic {
		if o.Traffic[i].Part == part {
			return &o.Traffic[i]
		}
	}
	return nil
}
