package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/backtest"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/output/render"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/filesource"
)

func (a *app) backtestCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "backtest FILE...", Short: "Show how the advice fares on days that it has not seen",
		Long: "Show what following the advice would have come to, in both postures and beside simple baselines. " +
			"Each trace is played as a table that starts on-demand. Every week from day 14 it is scanned, the advice " +
			"is applied, and the next week is replayed, so a trace needs 21 whole days in UTC. Throttling is " +
			"simulated. JSON lists each week, with its settings and their reason.\n\n" +
			"Each file is one trace, in any form of metrics that analyze reads. Its source is the part of its name " +
			"before the first hyphen. Time without rows takes the traffic of a week before, unless you give " +
			"--idle-gaps.",
		Example: `tablefit backtest traces/*.csv
# As a busier table, with more headroom
tablefit backtest orders.csv --mean 2000 --headroom-percent 50`,
		Args: someFiles, ValidArgsFunction: completeFiles,
	}
	options, traces := backtest.Options{Mean: 500}, flagGroup{command, "Traces"}
	traces.add("mean",
		"mean rate to scale each trace to, in units per second", parsedValue(&options.Mean, "N", parseMean))
	traces.add("weeks",
		"replay only the first N weeks of each trace", parsedValue(&options.MostWeeks, "N", parseWeeks))
	reading := filesource.Options{Stdin: a.stdin, Now: a.now}
	addReading(command, &reading)
	output := addOutput(command, render.Text, render.JSON)
	flags := addSettings(command, func(setting config.Setting) bool {
		return offline(setting) &&
			(setting.Group == config.Clocks || setting.Group == config.Prices || setting.Group == config.Thresholds)
	})

	command.RunE = func(_ *cobra.Command, paths []string) error {
		settings, err := flags.load(a.environ)
		if err != nil {
			return err
		}
		paths = expandPatterns(paths)
		out, err := output.open(a, append([]string{settings.PriceFile}, paths...)...)
		if err != nil {
			return err
		}
		reading.Timezone = settings.Zone
		result, err := runBacktest(paths, reading, options, settings)
		if err != nil {
			return err
		}
		return out.writeDocument(result)
	}
	return command
}

func runBacktest(
	paths []string, reading filesource.Options, options backtest.Options, settings config.Config,
) (backtest.Result, error) {
	prices, err := setup.PriceBook(settings)
	if err != nil {
		return backtest.Result{}, err
	}
	traces := make([]backtest.Trace, len(paths))
	for i, path := range paths {
		if !reading.IdleGaps {
			reading.OnGap = func(from, to time.Time) {
				traces[i].Gaps = append(traces[i].Gaps, backtest.Gap{From: from, To: to})
			}
		}
		observation, err := filesource.Read([]string{path}, reading)
		if err != nil {
			return backtest.Result{}, err
		}
		traces[i].Name = human.Line(filepath.Base(path))
		if table := observation.Of(analyzer.Part{}); table != nil {
			traces[i].Consumed = analyzer.PerDirection[analyzer.Series]{
				Read: table.Read.Consumed, Write: table.Write.Consumed,
			}
		}
	}
	options.Thresholds, options.Zone, options.Prices = settings.Thresholds, settings.Zone, prices
	return backtest.Run(traces, options)
}

func parseMean(text string) (float64, error) {
	mean, err := owner.ParseRate(text)
	if err == nil && mean == 0 {
		return 0, errors.New("the mean must be above 0")
	}
	return mean, err
}

func parseWeeks(text string) (int, error) {
	weeks, err := strconv.Atoi(text)
	if err != nil || weeks < 1 {
		return 0, fmt.Errorf("%q is not a whole number above 0", text)
	}
	return weeks, nil
}
