package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/filesource"
	"tablefit/internal/source/snapshot"
)

func (a *app) analyzeCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "analyze FILE...", Aliases: []string{"analyse"},
		Short: "Advise on one table's saved metrics, or on a snapshot",
		Long: "Advise on one table's saved metrics, or on a snapshot from --save. It does not use the network. " +
			"The file - is standard input.\n\n" +
			"A CSV file has a timestamp column and any of read, write, read_throttles and write_throttles, " +
			"as sums per period. " +
			"It also reads the CloudWatch console's download, the JSON of get-metric-data and " +
			"get-metric-statistics, and the JSON that describes the table and its auto scaling. " +
			"'tablefit help files' has the rules.\n\n" +
			"Unless the files or flags say otherwise, the table is an on-demand DynamoDB table in us-east-1.",
		Example: `tablefit analyze orders.csv
# A table that has 400 read and 100 write units now
tablefit analyze orders.csv --provisioned 400,100 --region eu-west-1
# Saved AWS responses
tablefit analyze metrics.json describe-table.json --statistic sum
# A snapshot under other settings, and a copy without names
tablefit analyze fleet.snapshot --headroom-percent 50
tablefit analyze fleet.snapshot --save bug.snapshot --anonymize`,
		Args: someFiles, ValidArgsFunction: completeFiles,
	}
	options := filesource.Options{Stdin: a.stdin, Now: a.now}
	table := flagGroup{command, "The table in the files"}
	addService(table, &options.Service)
	addRegion(table, &options.Region, "the table's region, for its prices")
	table.text(&options.Name, "name", "NAME", "the table's name, which also picks it from files that hold several")
	table.add("provisioned", "the table's fixed capacity now",
		parsedValue(&options.Provisioned, "READ,WRITE", parseProvisioned))
	addReading(command, &options)

	// Beside --service, a --services that only filters would be taken for it.
	takes := func(setting config.Setting) bool { return offline(setting) && setting.Name != "services" }
	a.makeAdvisory(command, takes, func(settings config.Config, paths []string) (input, error) {
		return a.savedInput(settings, paths, options)
	})
	return command
}

func (a *app) savedInput(settings config.Config, paths []string, options filesource.Options) (input, error) {
	limitHeap()
	options.Timezone = settings.Zone
	source, err := filesource.Open(paths, options)
	if err != nil {
		return input{}, err
	}
	if replay, isSnapshot := source.(*snapshot.Replay); isSnapshot {
		makeRoomFor(replay.Tables())
		return input{explainsOne: true, source: setup.Narrow(replay, settings), at: replay.Taken, demo: replay.Demo,
			partial: replay.Partial, replay: replay}, nil
	}
	return input{explainsOne: true, source: setup.Narrow(source, settings), at: a.now, partial: true}, nil
}

// limitHeap makes Go collect garbage sooner as the heap grows large. By default it lets the heap
// reach twice what is in use, and files within the limits would not fit in 512 MiB.
func limitHeap() {
	makeRoomFor(0)
	// Far under that limit, a snapshot's few tables in memory would be collected after each one.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// makeRoomFor keeps the limit at over twice the 22 kB that stay of each table's advice. A heap that
// cannot get under its limit is collected without pause.
func makeRoomFor(tables int) {
	const softLimit, forEachTable = 256 << 20, 50 << 10
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(softLimit, int64(tables)*forEachTable))
	}
}

// addReading adds the flags that say what files leave unsaid.
func addReading(command *cobra.Command, options *filesource.Options) {
	group := flagGroup{command, "Reading the files"}
	group.add("statistic", "what values are, if the file does not say: sums of periods, or units a second",
		parsedValue(&options.Statistic, "sum|rate", parseStatistic))
	group.offers("statistic", "sum", "rate")
	group.add("period", "time that each value sums, such as 5m, where the file does not show it",
		parsedValue(&options.Period, "LENGTH", parsePeriod))
	addChoice(group, &options.DateOrder, "date-order", "how to read a date such as 01/02/2027", "dmy", "mdy")
	addChoice(group, &options.Decimal, "decimal", "the decimal mark, for a number such as 1,234", "point", "comma")
	group.toggle(&options.IdleGaps, "idle-gaps", "read days without values, and empty columns, as no traffic")

	columns := flagGroup{command, "Choosing columns, by header, label or query id"}
	columns.text(&options.Columns.Time, "time-column", "NAME", "timestamps")
	for _, direction := range analyzer.Directions {
		name := string(direction)
		columns.text(options.Columns.Consumed.At(direction), name+"-column", "NAME", "consumed "+name+" units")
		columns.text(options.Columns.Throttles.At(direction), name+"-throttles-column", "NAME", name+" throttle events")
	}
}

func parseProvisioned(text string) (analyzer.PerDirection[int], error) {
	const highestUnits = 100_000_000
	readText, writeText, _ := strings.Cut(text, ",")
	read, readErr := strconv.Atoi(strings.TrimSpace(readText))
	write, writeErr := strconv.Atoi(strings.TrimSpace(writeText))
	if readErr != nil || writeErr != nil || min(read, write) < 1 || max(read, write) > highestUnits {
		return analyzer.PerDirection[int]{}, errors.New("give the read and the write units, each from 1 to 100 " +
			"million, as in 400,100")
	}
	return analyzer.PerDirection[int]{Read: read, Write: write}, nil
}

// parsePeriod takes a bare number as seconds, as the AWS CLI's --period does.
func parsePeriod(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil {
		text += "s"
	}
	period, err := time.ParseDuration(text)
	if err != nil || !filesource.UsablePeriod(period) {
		return 0, errors.New("give whole minutes up to an hour, such as 300, 5m or 1h, or seconds that divide a minute")
	}
	return period, nil
}

func parseStatistic(text string) (string, error) {
	if statistic := strings.ToLower(text); statistic == "sum" || statistic == "rate" {
		return statistic, nil
	}
	return "", fmt.Errorf("give sum or rate, since %q does not tell how much was used: "+
		"export the metrics again with the statistic Sum", text)
}
