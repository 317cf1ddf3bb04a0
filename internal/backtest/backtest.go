// Package backtest measures how advice fares on days that it has not seen: it fits on 14
// days of a trace, and replays the 7 that follow.
package backtest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

// Shares of a saving hardly depend on the region or the direction, so one price serves.
const region = "us-east-1"

// Options configure a backtest.
type Options struct {
	// Mean is the rate that each window's first 14 days are scaled to, in units per second.
	Mean float64
	// MostWeeks keeps one long trace from outweighing the rest.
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
	windows, skipped := windowsOf(traces, options.MostWeeks)
	if len(windows) == 0 {
		return Result{}, nothingToTest(skipped)
	}
	weeks := make([]week, len(windows))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, w := range windows {
		group.Go(func() (err error) {
			if weeks[i], err = options.play(w, baseline{prices}); err != nil {
				return fmt.Errorf("%s: %w", w.trace, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	return resultOf(weeks, skipped, options.Mean), nil
}

func nothingToTest(skipped []Skipped) error {
	lines := []string{"no trace has traffic over the 21 days that a backtest needs: 14 to fit on and 7 to replay"}
	for _, trace := range skipped {
		lines = append(lines, trace.Name+": "+trace.Reason)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// adviser is a way to choose settings.
type adviser int

const (
	usualPolicy adviser = iota
	exactFit
	stressedFit
	balanced
	cautious
	adviserCount
)

// week is what each adviser's settings came to on one unseen week.
type week struct {
	trace, source string
	// hindsight is the cost of the cheapest setting for that very week, as a share of on-demand's.
	hindsight float64
	outcomes  [adviserCount]outcome
	// flipped means that balanced advice had the other mode a day later.
	flipped bool
}

// play treats a window's traffic as the reads of a table that has no writes.
func (o Options) play(w window, rules baseline) (week, error) {
	reads := w.scaledTo(o.Mean)
	traffic := analyzer.PerDirection[analyzer.Series]{Read: reads, Write: reads.Scaled(0)}
	history := reads.Between(reads.Start, unseenFrom(reads))

	advised, err := o.advise(traffic, 0, advice.Balanced)
	careful, errCareful := o.advise(traffic, 0, advice.Cautious)
	dayLater, errLater := o.advise(traffic, analyzer.Day, advice.Balanced)
	profile, errProfile := o.profile(traffic)
	if err := cmp.Or(err, errCareful, errLater, errProfile); err != nil {
		return week{}, err
	}
	played := week{
		trace: w.trace, source: w.source, hindsight: rules.hindsight(reads), flipped: dayLater.Mode != advised.Mode,
	}
	for adviser, settings := range [adviserCount]analyzer.Settings{
		usualPolicy: reading(analyzer.Capacity{Min: 1, Max: tableQuota, Target: 70}),
		exactFit:    rules.fit(history, analyzer.AsRecorded),
		stressedFit: rules.fit(history, busierAndSlower),
		balanced:    advised,
		cautious:    careful,
	} {
		if played.outcomes[adviser], err = outcomeOf(profile, settings, unseenFrom(reads), analyzer.Read); err != nil {
			return week{}, err
		}
	}
	return played, nil
}

// advise shows tablefit 14 days of an on-demand table, from some time into a window.
func (o Options) advise(
	traffic analyzer.PerDirection[analyzer.Series], offset time.Duration, posture advice.Posture,
) (analyzer.Settings, error) {
	advised := recommender.Recommend(observe(traffic, offset, fitSpan), o.request(posture), o.Prices)
	if advised.Verdict == advice.Unknown {
		return analyzer.Settings{}, errors.New(advised.Reason)
	}
	return advised.Recommended, nil
}

// profile covers a whole window, so that the unseen week begins with the capacity, credit and
// decreases that the days before it would have left.
func (o Options) profile(traffic analyzer.PerDirection[analyzer.Series]) (*recommender.Profile, error) {
	return recommender.NewProfile(observe(traffic, 0, windowSpan), o.request(advice.Balanced), o.Prices)
}

func (o Options) request(posture advice.Posture) recommender.Request {
	return recommender.Request{Thresholds: o.Thresholds, Zone: o.Zone, Posture: posture}
}

// observe makes an on-demand table that has had a stretch of some traffic.
func observe(traffic analyzer.PerDirection[analyzer.Series], offset, span time.Duration) analyzer.Observation {
	from := traffic.Read.Start.Add(offset)
	to := from.Add(span)
	return analyzer.Observation{
		At: to,
		Table: analyzer.Table{
			TableID:  analyzer.TableID{Service: analyzer.DynamoDB, Region: region, Name: "trace"},
			Settings: onDemand,
		},
		Traffic: []analyzer.Traffic{{PerDirection: analyzer.PerDirection[analyzer.Metrics]{
			Read:  analyzer.Metrics{Consumed: traffic.Read.Between(from, to)},
			Write: analyzer.Metrics{Consumed: traffic.Write.Between(from, to)},
		}}},
	}
}
