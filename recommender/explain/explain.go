// Package explain turns an observation into advice: it has the recommender decide, and writes the result
// down with its findings, evidence and charts. It does no I/O.
package explain

import (
	"cmp"
	"maps"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
	"tablefit/recommender/peak"
	"tablefit/recommender/throttling"
)

// Advise gives the advice for one table. The same input always gives the same advice.
func Advise(observation analyzer.Observation, request recommender.Request, book recommender.PriceBook) advice.Recommendation {
	if observation.Failure != "" {
		return advice.CannotTell(observation.Table, observation.Failure)
	}
	p, err := recommender.NewProfile(observation, request, book)
	if err != nil {
		return onlyThrottling(p, human.Failure(err))
	}
	d := recommender.Decide(p)
	r := recommendation(&observation, d)
	if !p.Unshown {
		addWithheld(&r, observation, d, book)
	}
	r.Summary.History, r.Summary.Held, r.Summary.Announced = fleet.HistoriesOf(p), d.Choice.Held != nil, fleet.AnnouncedOf(p)
	r.Summary.Quotas = map[string]analyzer.Quotas{p.Table.Region: observation.Quotas}
	maps.Copy(r.Summary.Quotas, observation.ReplicaQuotas)
	// Reservations and Savings Plans do not cover AWS Config's charges.
	if coverable, lost := lostOnListPrice(d); lost && r.Motive == d.Choice.Motive &&
		r.MonthlyUSD.OnDemand-coverable.Bill(recommender.Every).IfConfigRecords >= p.Thresholds.MinSavingUSD {
		d.Choice = recommender.Choice{Judgement: coverable, Motive: cmp.Or(d.Choice.Motive, advice.ForSaving)}
		other := recommendation(&observation, d)
		other.Summary.Present, other.Summary.MinSavingPercent = nil, d.ThresholdsFor(recommender.ToProvisioned).MinSavingPercent
		r.Summary.IfPrepaid = &other
	}
	return r
}

// lostOnListPrice is provisioned capacity in the Standard class, which alone can be reserved or free, if that
// would be a change and only its price speaks against it.
func lostOnListPrice(d recommender.Decision) (coverable recommender.Judgement, lost bool) {
	c, wasInfrequent := d.Choice, d.Current.Class == analyzer.StandardIA
	if d.Table.Service != analyzer.DynamoDB || c.Held != nil || d.RulesOut(analyzer.Provisioned) != nil ||
		d.Holds.Forbidding(recommender.ToProvisioned|recommender.Resize) != nil ||
		c.Settings.Mode == analyzer.Provisioned && c.Settings.Class != analyzer.StandardIA ||
		!wasInfrequent && d.Sized.Settings.SameThroughput(d.Current) {
		return recommender.Judgement{}, false
	}
	if wasInfrequent {
		return d.Sized.InClass(analyzer.Standard), d.Sized.MayChangeClass()
	}
	return d.Sized.Judgement, true
}

// WithoutAdvice is the verdict Unknown for a cause outside the observation. The throttling that was
// seen is reported all the same.
func WithoutAdvice(
	observation analyzer.Observation, request recommender.Request, book recommender.PriceBook, cause string,
) advice.Recommendation {
	// Even a profile that fails holds the throttling.
	p, _ := recommender.NewProfile(observation, request, book)
	return onlyThrottling(p, cause)
}

func onlyThrottling(p *recommender.Profile, cause string) advice.Recommendation {
	unknown := advice.CannotTell(p.Table, cause)
	unknown.Findings = findingsWithoutAdvice(p)
	unknown.Incidents, unknown.MoreIncidents = incidentsOf(p)
	return unknown
}

// recommendation writes a decision down as the report has it.
func recommendation(observation *analyzer.Observation, d recommender.Decision) advice.Recommendation {
	p, plan := d.Profile, peak.Prepare(observation, d.Choice)
	r := advice.Recommendation{
		TableID: p.Table.TableID, Stack: p.Table.Stack(), Verdict: advice.Keep, Motive: plan.Motive,
		Reason: sayVerdict(d, plan), Window: p.Window(),
		Current: p.Current, Recommended: plan.Settings, MonthlyUSD: costsOf(d.Now, plan.Judgement, d.OnDemand),
		Evidence: evidenceFor(d), Findings: findingsFor(observation, d, plan), Peak: plan.Readiness(),
	}
	if plan.Settings.Mode == analyzer.OnDemand && p.IsProvisioned() && p.Limits.OnDemandSwitchesPerDay == 1 {
		r.NotBefore = switchReopens(p)
	}
	r.Confidence, r.ConfidenceReason = confidenceOf(p)
	r.Waste = wasteOf(d.Now)
	r.Incidents, r.MoreIncidents = incidentsOf(p)
	r.Summary.Present = fleet.UsageOf(d.Now)
	r.Summary.Advised = r.Summary.Present
	if r.Motive != "" {
		r.Verdict, r.Summary.Advised = advice.Change, fleet.UsageOf(plan.Judgement)
	}
	if p.Unshown {
		return r
	}
	r.Stats, r.Parts = statisticsOf(p)
	r.Summary.Charts = chartsOf(d.Now, plan.Judgement)
	if addSafetyCase(r.Evidence, d, plan.Judgement); r.Motive != "" {
		r.Tradeoff = tradeoffOf(plan.Judgement)
	}
	return r
}

// switchReopens is when the last switch to on-demand stops counting against the day's
// allowance, or zero if it no longer does.
func switchReopens(p *recommender.Profile) time.Time {
	if reopens := p.Table.LastWentOnDemand.Add(analyzer.Day); reopens.After(p.At) {
		return reopens
	}
	return time.Time{}
}

func incidentsOf(p *recommender.Profile) (incidents []advice.Incident, more int) {
	for _, d := range p.Dimensions {
		incidents = append(incidents, d.Recorded.Incidents(&d.Flow, d.Record.Since)...)
	}
	return throttling.Listed(incidents)
}

func statisticsOf(p *recommender.Profile) (table analyzer.PerDirection[*analyzer.Stats], others []advice.PartStats) {
	step := time.Minute
	if p.ByHour {
		step = time.Hour
	}
	for pair := range p.Dimensions.ByPart() {
		part := advice.PartStats{Part: pair[0].Part}
		for _, d := range pair {
			if d.Observed {
				*part.Stats.At(d.Direction) = new(analyzer.Summarise(d.Metrics, d.Current, step))
			}
		}
		others = append(others, part)
	}
	return others[0].Stats, others[1:]
}
