package htmlreport

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/describe"
)

// chart is the words around a chart, and the data that chart.js draws it from.
type chart struct {
	Title, Caption, Peak string
	// Zooms names each plot, if there is more than one.
	Zooms    []string
	ZoomNote string
	Keys     []key
	drawing  drawing
}

// key is an entry in a legend. One without a class is a remark.
type key struct{ Class, Label string }

// drawing is what chart.js reads. Times are seconds since 1970.
type drawing struct {
	// Labels names each series by its class.
	Labels map[string]string `json:"labels"`
	Plots  []plot            `json:"plots"`
	Heat   trace             `json:"heat"`
	Peak   *mark             `json:"peak,omitempty"`
	// Outside is a peak that the window does not show, and Levels are lines across the whole window.
	Outside *mark  `json:"outside,omitempty"`
	Levels  []mark `json:"levels,omitempty"`
}

// plot has the series that are known, by class.
type plot map[string]trace

type trace struct {
	Start  int64  `json:"start"`
	Step   int64  `json:"step"`
	Packed []byte `json:"packed"`
}

type mark struct {
	Class string  `json:"class,omitempty"`
	Label string  `json:"label"`
	Rate  float64 `json:"rate"`
	At    int64   `json:"at,omitempty"`
}

func traceOf(t advice.Trace) trace {
	return trace{Start: t.Start.Unix(), Step: int64(t.Step.Seconds()), Packed: t.Packed}
}

// Drawing is the chart's data, as JSON.
func (c chart) Drawing() (string, error) {
	encoded, err := json.Marshal(c.drawing)
	return string(encoded), err
}

func newChart(table advice.Recommendation, traffic advice.Chart) chart {
	c := chart{
		Title: human.Sentence(describe.Traffic(traffic.Part, traffic.Direction)), Caption: caption(traffic),
		drawing: drawing{
			Labels: map[string]string{}, Plots: make([]plot, len(traffic.Plots)), Heat: traceOf(traffic.Heat),
		},
	}
	c.addSeries(traffic)
	c.addZooms(traffic)
	c.addMarks(traffic, prewarmPlan(table, traffic))
	if table.Current.Mode == analyzer.OnDemand {
		c.Keys = append(c.Keys, key{Label: "On-demand now"})
	} else if table.Recommended.Mode == analyzer.OnDemand {
		c.Keys = append(c.Keys, key{Label: "On-demand as advised"})
	}
	return c
}

// series is one thing that a plot can draw.
type series struct {
	key
	advice.Trace
}

func seriesOf(p advice.Plot, recorded bool) []series {
	current := "Capacity now, in replay"
	if recorded {
		current = "Capacity recorded"
	}
	return []series{
		{key{"consumed", "Consumed"}, p.Consumed},
		{key{"demand", "Demand, with refused requests"}, p.Demand},
		{key{"current", current}, p.Current},
		{key{"advised", "Advised capacity, in replay"}, p.Recommended},
		{key{"throttled", "Throttling recorded"}, p.Throttles},
		{key{"refused", "Throttled in replay now"}, p.RefusedMinutes},
	}
}

func (c *chart) addSeries(traffic advice.Chart) {
	for i, p := range traffic.Plots {
		c.drawing.Plots[i] = plot{}
		for _, s := range seriesOf(p, traffic.Recorded) {
			if !s.Known() {
				continue
			}
			c.drawing.Plots[i][s.Class], c.drawing.Labels[s.Class] = traceOf(s.Trace), s.Label
			if !slices.Contains(c.Keys, s.key) {
				c.Keys = append(c.Keys, s.key)
			}
		}
	}
}

func (c *chart) addZooms(traffic advice.Chart) {
	if len(traffic.Plots) < 2 {
		return
	}
	c.Zooms = []string{"Whole window"}
	label, counted, shown := "", human.Count(traffic.Stretches, "incident")+" of throttling", 0
	if traffic.Replayed {
		label, counted = "Replay, ", human.Count(traffic.Stretches, "period")+" of simulated throttling"
	}
	for _, closeUp := range traffic.Plots[1:] {
		if at := closeUp.ThrottledAt; at.IsZero() {
			c.Zooms = append(c.Zooms, "Peak")
		} else {
			c.Zooms, shown = append(c.Zooms, label+human.ShortDate(at)+" "+human.Clock(at)), shown+1
		}
	}
	switch {
	case shown < traffic.Stretches:
		c.ZoomNote = "The latest and largest of " + counted + "."
	case shown > 0:
		c.ZoomNote = counted + "."
	}
}

// addMarks leaves out a projected or earlier peak unless it is a reason to prewarm.
func (c *chart) addMarks(traffic advice.Chart, plan *advice.PrewarmPlan) {
	if at := traffic.PeakAt; !at.IsZero() {
		name := "Peak consumed"
		if traffic.Resolution == time.Hour {
			name = "Busiest hour"
		}
		c.Peak = fmt.Sprintf("%s %s, %s %s", name, perSecond(traffic.Peak), human.ShortDate(at), human.Clock(at))
		c.drawing.Peak = &mark{Label: c.Peak, Rate: traffic.Peak, At: at.Unix()}
	}
	if peak := traffic.Outside; peak.Kind == advice.AnnouncedPeak || peak.Rate > 0 && plan != nil {
		name := human.Sentence(string(peak.Kind)) + " peak"
		label := name + " " + perSecond(peak.Rate)
		if !peak.At.IsZero() {
			label += ", " + human.ShortDate(peak.At)
			if peak.Kind == advice.AnnouncedPeak {
				label += " " + human.Clock(peak.At)
			}
		}
		c.drawing.Outside = &mark{Label: label, Rate: peak.Rate}
		c.Keys = append(c.Keys, key{"outside", name})
	}
	if plan != nil {
		now, advised := float64(plan.ServesAtOnce), float64(plan.Target)
		c.drawing.Levels = []mark{
			{Class: "warm", Label: "Warm throughput now " + perSecond(now), Rate: now},
			{Class: "prewarmed", Label: "Advised warm throughput " + perSecond(advised), Rate: advised},
		}
	}
}

func perSecond(rate float64) string {
	return human.Quantity(rate) + "/s"
}

// prewarmPlan is nil without one. Replicas share their warm throughput, and so their plan.
func prewarmPlan(table advice.Recommendation, traffic advice.Chart) *advice.PrewarmPlan {
	for _, finding := range table.Findings {
		if finding.Plan != nil && finding.Index == traffic.Index && finding.Direction == traffic.Direction {
			return finding.Plan
		}
	}
	return nil
}

func caption(traffic advice.Chart) string {
	text := "Units per second, as means over " + human.ExactDuration(traffic.Resolution) + "."
	if step := traffic.Plots[0].Consumed.Step; step > traffic.Resolution {
		text += " A longer step shows its highest: the whole window has steps of " + human.ExactDuration(step) + "."
	}
	if traffic.Plots[0].Demand.Known() {
		text += " A refused request is taken as one unit."
	}
	return text + " Times are UTC."
}
