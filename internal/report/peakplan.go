package report

import (
	"cmp"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
)

// quotaLead is our allowance. AWS promises no time for a quota request, and a large one can take days.
const quotaLead = analyzer.Week

// PeakPlan is one checklist for every table that has an announced peak.
type PeakPlan struct {
	// At is the first peak that has a date.
	At time.Time `json:"at,omitzero"`
	// Tables have a peak, and Ready of them need no step.
	Tables int `json:"tables"`
	Ready  int `json:"ready"`
	// Steps come in order of date, and OneOffUSD is their cost.
	Steps     []PeakStep `json:"steps"`
	OneOffUSD float64    `json:"one_off_usd"`
}

// StepKind is what a step of a PeakPlan does.
type StepKind string

// The kinds of step.
const (
	ScanAgain    StepKind = "scan-again"
	RequestQuota StepKind = "request-quota"
	Prewarm      StepKind = "prewarm"
	// ChangeSettings is any change but warm throughput and one-time actions. It lasts until it is undone.
	ChangeSettings StepKind = "change-settings"
	Schedule       StepKind = "schedule"
	WayBack        StepKind = "way-back"
)

var stepOrder = []StepKind{ScanAgain, RequestQuota, Prewarm, ChangeSettings, Schedule, WayBack}

// PeakStep is one thing to do, for all the tables that need it at the same time. It costs OneOffUSD.
type PeakStep struct {
	Kind StepKind `json:"kind"`
	// Due is never before the report was made. It is zero for the way back from a peak without a date.
	Due    time.Time          `json:"due,omitzero"`
	Tables []analyzer.TableID `json:"tables"`
	Quota  Quota              `json:"quota,omitzero"`
	// From and Until are when scheduled actions raise capacity and put it back.
	From      time.Time `json:"from,omitzero"`
	Until     time.Time `json:"until,omitzero"`
	OneOffUSD float64   `json:"one_off_usd,omitempty"`
}

// Quota is a quota to have raised to Units.
type Quota struct {
	Scope
	Cause     advice.Cause       `json:"cause"`
	Direction analyzer.Direction `json:"direction"`
	Units     int                `json:"units"`
}

// PreparesForPeak reports whether a table's change belongs to the PeakPlan.
func PreparesForPeak(table advice.Recommendation) bool {
	return table.Peak != nil && table.Peak.NeedsPreparing && table.Verdict == advice.Change
}

func peakPlanOf(tables []advice.Recommendation, now time.Time) *PeakPlan {
	plan := PeakPlan{Steps: []PeakStep{}}
	for _, table := range tables {
		if table.Peak == nil {
			continue
		}
		if at := table.Peak.At; !at.IsZero() && (plan.At.IsZero() || at.Before(plan.At)) {
			plan.At = at
		}
		steps := stepsFor(table)
		if plan.Tables++; len(steps) == 0 && !table.Peak.NeedsPreparing {
			plan.Ready++
		}
		for _, step := range steps {
			if step.Kind != WayBack && step.Due.Before(now) {
				step.Due = now
			}
			plan.add(step, table.TableID)
		}
	}
	if plan.Tables == 0 {
		return nil
	}
	undated := func(step PeakStep) int {
		if step.Due.IsZero() {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(plan.Steps, func(a, b PeakStep) int {
		return cmp.Or(cmp.Compare(undated(a), undated(b)), a.Due.Compare(b.Due),
			cmp.Compare(slices.Index(stepOrder, a.Kind), slices.Index(stepOrder, b.Kind)), a.Quota.compare(b.Quota.Scope),
			cmp.Compare(a.Quota.Cause, b.Quota.Cause), cmp.Compare(a.Quota.Direction, b.Quota.Direction))
	})
	return &plan
}

// add joins a table's step to one like it. A quota is asked for once, at its highest and its earliest.
func (p *PeakPlan) add(step PeakStep, table analyzer.TableID) {
	p.OneOffUSD = human.Cents(p.OneOffUSD + step.OneOffUSD)
	at := slices.IndexFunc(p.Steps, func(other PeakStep) bool {
		other.Quota.Units = step.Quota.Units
		return other.Kind == step.Kind && other.Quota == step.Quota && other.From.Equal(step.From) &&
			(step.Kind == RequestQuota || other.Due.Equal(step.Due))
	})
	if at < 0 {
		step.Tables = []analyzer.TableID{table}
		p.Steps = append(p.Steps, step)
		return
	}
	like := &p.Steps[at]
	if like.Tables[len(like.Tables)-1] != table {
		like.Tables = append(like.Tables, table)
	}
	if step.Due.Before(like.Due) {
		like.Due = step.Due
	}
	like.Quota.Units, like.OneOffUSD = max(like.Quota.Units, step.Quota.Units), human.Cents(like.OneOffUSD+step.OneOffUSD)
}

// stepsFor dates the steps before a peak without a date in the distant past, which makes them due now.
func stepsFor(table advice.Recommendation) []PeakStep {
	var steps []PeakStep
	peak, prepares := table.Peak, PreparesForPeak(table)
	due := peak.At.Add(-advice.PeakLead)
	if !peak.ReviewAt.IsZero() {
		steps = append(steps, PeakStep{Kind: ScanAgain, Due: peak.ReviewAt})
	}
	lasting, actions := lastingChange(table)
	for _, finding := range table.Findings {
		switch {
		case finding.QuotaToRequest > 0 && (finding.Severity == advice.Risk ||
			prepares && finding.Severity == advice.Notice):
			region := cmp.Or(finding.Replica, table.Region)
			steps = append(steps, PeakStep{Kind: RequestQuota, Due: due.Add(-quotaLead), Quota: Quota{
				Scope: Scope{Account: table.Account, Region: region, Service: table.Service},
				Cause: finding.Cause, Direction: finding.Direction, Units: finding.QuotaToRequest,
			}})
		case prepares && finding.Plan != nil:
			warm := finding.Plan.Warm
			steps = append(steps, PeakStep{Kind: Prewarm, Due: cmp.Or(warm.StartBy, due), OneOffUSD: warm.OneOffUSD})
		case prepares && len(actions) > 0 && finding.OneOffUSD > 0:
			steps = append(steps, PeakStep{Kind: Schedule, Due: due, OneOffUSD: finding.OneOffUSD,
				From: slices.MinFunc(actions, time.Time.Compare), Until: slices.MaxFunc(actions, time.Time.Compare)})
		}
	}
	if prepares && lasting {
		steps = append(steps, PeakStep{Kind: ChangeSettings, Due: due})
		if table.Saving() <= 0 && !slices.ContainsFunc(table.Findings, outlastsThePeak) {
			steps = append(steps, PeakStep{Kind: WayBack, Due: peak.Until})
		}
	}
	return steps
}

// outlastsThePeak reports whether a finding is a risk that undoing the change would bring back.
func outlastsThePeak(finding advice.Finding) bool {
	ofPeaks := []advice.Kind{advice.KindPeak, advice.KindPrewarm, advice.KindQuota}
	return finding.Severity == advice.Risk && !slices.Contains(ofPeaks, finding.Kind)
}

// lastingChange reports whether the advice changes more than warm throughput and one-time
// actions, and gives the times of the actions that it adds.
func lastingChange(table advice.Recommendation) (changes bool, actions []time.Time) {
	advised := table.Recommended.Clone()
	for _, part := range advised.Parts() {
		now, then := table.Current.Of(part), advised.Of(part)
		for _, direction := range analyzer.Directions {
			capacity := then.At(direction)
			capacity.Schedule = slices.DeleteFunc(capacity.Schedule, func(action analyzer.ScheduledAction) bool {
				added := !action.At.IsZero() && !slices.ContainsFunc(now.Get(direction).Schedule,
					func(existing analyzer.ScheduledAction) bool { return existing.At.Equal(action.At) })
				if added {
					actions = append(actions, action.At)
				}
				return added
			})
			changes = changes || !capacity.Equal(now.Get(direction))
		}
		changes = changes || now.OnDemandMax != then.OnDemandMax
	}
	return changes || advised.Mode != table.Current.Mode, actions
}
