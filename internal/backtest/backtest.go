// Package backtest measures what an owner gets by following the advice. A table starts on-demand.
// Every week from day 14 it is scanned, the advice is applied, and the next week is played under it.
package backtest

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
	"tablefit/recommender/explain"
)

const (
	// Shares of a saving hardly depend on the region or the direction, so one price serves.
	region = "us-east-1"
	// A week under this share of the mean is played but not scored: its ratios would swamp the rest.
	idleShare = 0.02
	// The table's quota is at least quotaMeans times the mean, and demand is cut off at ceilingShare of it.
	quotaMeans, ceilingShare = 80, 0.75
)

// Options configure a backtest.
type Options struct {
	// Mean is the rate that each trace is scaled to, in units per second.
	Mean float64
	// MostWeeks ends each trace early. Zero plays all of it.
	MostWeeks  int
	Thresholds recommender.Thresholds
	Zone       *time.Location
	Prices     recommender.PriceBook
}

// Run backtests both postures and the simple baselines on each trace.
func Run(traces []Trace, options Options) (Result, error) {
	if !(options.Mean > 0) || math.IsInf(options.Mean, 0) {
		return Result{}, fmt.Errorf("the mean rate must be above 0, not %v", options.Mean)
	}
	prices, err := options.Prices.Prices(analyzer.DynamoDB, region, analyzer.Standard)
	if err != nil {
		return Result{}, fmt.Errorf("price the backtest: %w", err)
	}
	quota := max(analyzer.DynamoDB.Limits().DefaultQuotas.Table.Read, int(min(quotaMeans*options.Mean, math.MaxInt32)))
	rules := baseline{prices: prices, quota: quota}

	played, unplayed := make([][]Week, 2*len(traces)), make([]Skipped, 2*len(traces))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range played {
		trace, direction := traces[i/2], analyzer.Directions[i%2]
		if !trace.Consumed.Get(direction).Known() {
			continue
		}
		group.Go(func() error {
			of := Week{Trace: trace.nameOf(direction), source: trace.source()}
			demand, unfit := trace.demand(direction, options.Mean, ceilingShare*float64(quota))
			if unfit == nil {
				var err error
				if played[i], err = options.play(of, demand, rules); err != nil {
					return fmt.Errorf("%s: %w", of.Trace, err)
				}
				unfit = errNoTraffic
			}
			if len(played[i]) == 0 {
				unplayed[i] = Skipped{Name: of.Trace, Reason: unfit.Error()}
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	weeks, skipped := slices.Concat(played...), slices.DeleteFunc(unplayed, func(s Skipped) bool { return s.Reason == "" })
	if len(weeks) == 0 {
		return Result{}, nothingToTest(skipped)
	}
	return resultOf(weeks, skipped, options.Mean), nil
}

func nothingToTest(skipped []Skipped) error {
	lines := []string{"no trace has traffic over the 21 days that a backtest needs: 14 to scan and 7 to replay"}
	for _, trace := range skipped {
		lines = append(lines, trace.Name+": "+trace.Reason)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// play gives each adviser a table of its own, and takes them through one trace.
func (o Options) play(of Week, series analyzer.Series, rules baseline) (weeks []Week, err error) {
	demand, count := analyzer.NewDemand(series), int((series.Span()-windowSpan)/analyzer.Week)
	if o.MostWeeks > 0 {
		count = min(count, o.MostWeeks)
	}
	var tables [len(advisers)]*table
	for i := range tables {
		tables[i] = newTable(demand, rules.quota)
	}
	for range count {
		now := tables[0].now()
		unseen := series.Between(now, now.Add(analyzer.Week))
		scored := unseen.Mean() >= idleShare*o.Mean
		if scored {
			of.Day, of.Hindsight = int(now.Sub(series.Start)/analyzer.Day), rules.hindsight(series, unseen)
		}
		for i, t := range tables {
			advised := o.advise(advisers[i], t, rules)
			settings, week := advised.Recommended, of
			week.Adviser, week.Verdict, week.Reason = advisers[i].name, advised.Verdict, advised.Reason
			week.Mode, week.Capacity, week.Cost = settings.Mode, settings.Read, 1
			week.Changed, week.ModeChanged = !settings.SameThroughput(t.settings), settings.Mode != t.settings.Mode
			documented, weaker, err := t.playWeek(settings)
			if err != nil {
				return nil, fmt.Errorf("day %d: %w", week.Day, err)
			}
			if settings.Mode == analyzer.Provisioned {
				week.Cost = documented.HourlyPeaks().Mean() * rules.unitCost(unseen)
				week.Refused, week.RefusedIfWeaker = documented.Refused/unseen.Total(), weaker.Refused/unseen.Total()
			}
			if scored {
				weeks = append(weeks, week)
			}
		}
	}
	return weeks, nil
}

// adviser is a way to choose settings: tablefit in a posture, or else a simple rule.
type adviser struct {
	name    string
	posture advice.Posture
	rule    func(b baseline, window analyzer.Series) analyzer.Settings
}

var advisers = [...]adviser{
	usualPolicy: {name: "Minimum 1, target 70% everywhere", rule: baseline.usual},
	exactFit:    {name: "Cheapest that fits history exactly", rule: baseline.fit},
	balanced:    {name: "tablefit", posture: advice.Balanced},
	cautious:    {name: "tablefit --posture cautious", posture: advice.Cautious},
}

const (
	usualPolicy = iota
	exactFit
	balanced
	cautious
)

// advise shows tablefit only what a scan would read. A rule has the advantage of seeing refused demand too.
func (o Options) advise(a adviser, t *table, rules baseline) advice.Recommendation {
	if a.rule != nil {
		return advice.Recommendation{Recommended: a.rule(rules, t.demand.Between(t.now().Add(-windowSpan), t.now()))}
	}
	request := recommender.Request{Thresholds: o.Thresholds, Zone: o.Zone, Posture: a.posture, Unshown: true}
	return explain.Advise(t.scan(), request, o.Prices)
}
