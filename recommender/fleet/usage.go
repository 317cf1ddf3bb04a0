package fleet

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// AnnouncedOf lists the peaks that a table expects.
func AnnouncedOf(p *recommender.Profile) []advice.Announced {
	var peaks []advice.Announced
	for _, d := range p.Dimensions {
		peak := advice.Announced{Part: d.Part, Direction: d.Direction, Rate: d.Announced.Rate}
		if at := d.Announced.At; !at.IsZero() {
			peak.From, peak.To = at, at.Add(p.PeakLength())
		}
		if peak.Rate > 0 {
			peaks = append(peaks, peak)
		}
	}
	return peaks
}

// UsageOf is what some settings are billed for in each region, hour by hour.
func UsageOf(j recommender.Judgement) []advice.Usage {
	p := j.Profile
	// A young index, or traffic at a new level, is taken at its mean for the hours before it,
	// since that is what the hours to come will hold.
	from := p.Window().Start
	for _, d := range p.Dimensions {
		if d.PricedFrom.Before(from) {
			from = d.PricedFrom
		}
	}
	hours := p.Dimensions[0].Demand.Since(from).Peaks(time.Hour)
	var usages []advice.Usage
	for i, d := range p.Dimensions {
		if d.Index == "" && d.Direction == analyzer.Read {
			usages = append(usages, advice.Usage{
				Region: p.Table.RegionOf(d.Part), Mode: j.Settings.Mode, Class: j.Settings.ClassOf(d.Part),
				Start: hours.Start,
				Units: analyzer.PerDirection[[]float32]{
					Read: make([]float32, len(hours.Values)), Write: make([]float32, len(hours.Values)),
				},
			})
		}
		usage := &usages[len(usages)-1]
		usage.StorageGB += d.StorageGB
		into := usage.Units.Get(d.Direction)
		if d.Replicated {
			usage.ReplicatedWrites = make([]float32, len(hours.Values))
			into = usage.ReplicatedWrites
		}
		var billed analyzer.Series
		switch {
		case j.Trials == nil:
			billed = d.Priced(d.Demand.Series).Means(time.Hour)
		case j.Trials[i].OnRecord():
			billed = d.Record.Capacity.Minutes().Peaks(time.Hour)
		default:
			billed = j.Trials[i].Replay.HourlyPeaks()
		}
		billed = d.Priced(billed)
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
