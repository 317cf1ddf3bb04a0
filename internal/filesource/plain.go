package filesource

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"tablefit/analyzer"
)

const statisticSum = "sum"

func usablePeriod(period time.Duration) bool {
	return period > 0 && period <= time.Hour && period%time.Minute == 0
}

// readInputs reads one CSV of RFC 3339 times in ascending order.
func readInputs(count int, open func(int) (*input, error), options Options) (analyzer.Observation, error) {
	if count != 1 {
		return analyzer.Observation{}, errors.New("name one file")
	}
	file, err := open(0)
	if err != nil {
		return analyzer.Observation{}, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 3 {
		return analyzer.Observation{}, errors.Join(fmt.Errorf("%s needs a header and two rows", file.name), err)
	}
	var times []time.Time
	step := time.Hour
	for i, row := range rows[1:] {
		at, err := time.Parse(time.RFC3339, row[0])
		if err != nil || i > 0 && (at.Sub(times[i-1]) < time.Minute || at.Sub(times[0]) > 1000*24*time.Hour) {
			return analyzer.Observation{}, fmt.Errorf("%s line %d: unusable time %q", file.name, i+2, row[0])
		}
		if i > 0 {
			step = min(step, at.Sub(times[i-1]).Truncate(time.Minute))
		}
		times = append(times, at)
	}
	var traffic analyzer.Traffic
	targets := map[string]*analyzer.Series{
		"read": &traffic.Read.Consumed, "write": &traffic.Write.Consumed,
		"read_throttles": &traffic.Read.Throttles, "write_throttles": &traffic.Write.Throttles,
	}
	for column, header := range rows[0] {
		series := targets[header]
		if series == nil {
			continue
		}
		*series = analyzer.Series{Start: times[0].UTC().Truncate(time.Minute), Step: step, Values: make([]float64, times[len(times)-1].Sub(times[0])/step+1)}
		for i, row := range rows[1:] {
			sum, err := strconv.ParseFloat(cmp.Or(row[column], "0"), 64)
			if err != nil || !(sum >= 0 && sum < 1e11) {
				return analyzer.Observation{}, fmt.Errorf("%s line %d: unusable value %q", file.name, i+2, row[column])
			}
			series.Values[times[i].Sub(times[0])/step] = sum / step.Seconds()
		}
	}
	table := analyzer.Table{TableID: analyzer.TableID{
		Service: cmp.Or(options.Service, analyzer.DynamoDB), Region: cmp.Or(options.Region, defaultRegion),
		Name: cmp.Or(options.Name, strings.TrimSuffix(filepath.Base(file.name), ".csv")),
	}}
	table.Settings.Mode, table.Settings.Class = analyzer.OnDemand, analyzer.Standard
	if options.isProvisioned() {
		table.Settings.Mode = analyzer.Provisioned
		table.Settings.Read, table.Settings.Write = analyzer.Fixed(options.Provisioned.Read), analyzer.Fixed(options.Provisioned.Write)
	}
	return analyzer.Observation{Table: table, At: options.Now, Traffic: []analyzer.Traffic{traffic}}, nil
}
