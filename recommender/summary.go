package recommender

import (
	"cmp"
	"maps"
	"time"

	"tablefit/analyzer"
)

func summaryOf(r Recommendation, current, recommended Judgement) Summary {
	usage := usageOf(current)
	summary := Summary{Present: usage, Advised: usage}
	if r.Verdict == Change {
		summary.Advised = usageOf(recommended)
	}
	if !current.profile.unshown {
		summary.Charts = chartsOf(current, recommended)
	}
	return summary
}

func announcedOf(p *Profile) []Announced {
	var peaks []Announced
	for _, d := range p.dimensions {
		peak := Announced{Part: d.Part, Direction: d.direction, Rate: d.announced.rate}
		if at := d.announced.at; !at.IsZero() {
			peak.From, peak.To = at, at.Add(p.peakLength())
		}
		if peak.Rate > 0 {
			peaks = append(peaks, peak)
		}
	}
	return peaks
}

// forFleet adds what only the advice on the whole fleet needs.
func forFleet(r Recommendation, observation analyzer.Observation, p *Profile, o options, c choice) Recommendation {
	r.Summary.History, r.Summary.Held, r.Summary.Announced = historiesOf(p), c.held != nil, announcedOf(p)
	r.Summary.Quotas = map[string]analyzer.Quotas{p.table.Region: observation.Quotas}
	maps.Copy(r.Summary.Quotas, observation.ReplicaQuotas)
	// No cover pays for what AWS Config may charge for scaling.
	if coverable, lost := lostOnListPrice(p, o, c); lost && r.Motive == c.motive &&
		r.MonthlyUSD.OnDemand-coverable.bill(every).ifConfigRecords >= p.thresholds.MinSavingUSD {
		other := adviceOn(p, o, choice{Judgement: coverable, motive: cmp.Or(c.motive, ForSaving)})
		other.Summary = Summary{
			Advised: other.Summary.Advised, Charts: other.Summary.Charts, Quoted: other.Summary.Quoted,
		}
		r.Summary.IfPrepaid = &other
	}
	return r
}

// lostOnListPrice is provisioned capacity in the Standard class, which alone can be reserved or free, if that
// would be a change and only its price speaks against it.
func lostOnListPrice(p *Profile, o options, c choice) (coverable Judgement, lost bool) {
	wasInfrequent := p.current.Class == analyzer.StandardIA
	if p.table.Service != analyzer.DynamoDB || c.held != nil || p.noSizing != nil || o.provisioned.ruledOut != nil ||
		c.settings.Mode == analyzer.Provisioned && c.settings.Class != analyzer.StandardIA ||
		!wasInfrequent && o.provisioned.settings.SameThroughput(p.current) {
		return Judgement{}, false
	}
	if wasInfrequent {
		// A cheaper table may have been read by the hour, and has to get the same advice either way.
		worthCovering := o.current.MonthlyUSD() >= p.thresholds.MinSavingUSD
		return o.provisioned.inClass(analyzer.Standard), worthCovering && mayChangeClass(o.provisioned.Judgement)
	}
	return o.provisioned.Judgement, true
}

// usageOf is what some settings are billed for in each region, hour by hour.
func usageOf(j Judgement) []Usage {
	p := j.profile
	// A young index, or traffic at a new level, is taken at its mean for the hours before it,
	// since that is what the hours to come will hold.
	hours := p.dimensions[0].consumed.Peaks(time.Hour)
	var usages []Usage
	for i, d := range p.dimensions {
		if d.Index == "" && d.direction == analyzer.Read {
			usages = append(usages, Usage{
				Region: p.table.RegionOf(d.Part), Mode: j.settings.Mode, Class: d.classIn(j.settings),
				Start: hours.Start,
				Units: analyzer.PerDirection[[]float32]{
					Read: make([]float32, len(hours.Values)), Write: make([]float32, len(hours.Values)),
				},
			})
		}
		usage := &usages[len(usages)-1]
		usage.StorageGB += d.storageGB
		into := usage.Units.Get(d.direction)
		if d.replicated {
			usage.ReplicatedWrites = make([]float32, len(hours.Values))
			into = usage.ReplicatedWrites
		}
		var billed analyzer.Series
		switch {
		case j.trials == nil:
			billed = d.consumed.Means(time.Hour)
		case j.trials[i].onRecord():
			billed = d.record.capacity.Minutes().Peaks(time.Hour)
		default:
			billed = j.trials[i].replay.HourlyPeaks()
		}
		billed = d.priced(billed)
		mean, lead := billed.Mean(), int(billed.Start.Sub(hours.Start)/time.Hour)
		for hour := range into {
			if own := hour - lead; own >= 0 && own < len(billed.Values) {
				into[hour] += float32(billed.Values[own])
			} else {
				into[hour] += float32(mean)
			}
		}
	}
	return usages
}
