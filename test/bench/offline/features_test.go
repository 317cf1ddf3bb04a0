package offline

import (
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"tablefit/test/tools"
)

var program = flag.String("program", "", "the absolute path of a tablefit to measure in place of the working tree's")

// sizes are a small input, a usual one and ten times that.
var sizes = []struct {
	name                 string
	tables, days, traces int
}{{"small", 10, 2, 1}, {"usual", 250, 14, 5}, {"tenfold", 2500, 140, 50}}

type feature struct{ name, arguments string }

// sized are run at each size, in this order, since some read what others wrote.
var sized = []feature{
	{"text", "analyze fleet.snapshot"},
	{"details", "analyze fleet.snapshot --details"},
	{"markdown", "analyze fleet.snapshot --format markdown"},
	{"json", "analyze fleet.snapshot --output report.json"},
	{"csv", "analyze fleet.snapshot --format csv"},
	{"html", "analyze fleet.snapshot --format html"},
	{"changes-cli", "analyze fleet.snapshot --changes cli"},
	{"changes-cql", "analyze keyspaces.snapshot --changes cql"},
	{"changes-cloudformation", "analyze fleet.snapshot --changes cloudformation"},
	{"changes-terraform", "analyze fleet.snapshot --changes terraform"},
	{"changes-cdk", "analyze fleet.snapshot --changes cdk"},
	{"group-by", "analyze fleet.snapshot --group-by account"},
	{"since", "analyze fleet.snapshot --since report.json"},
	{"peak", "analyze fleet.snapshot --peak-multiple 10 --peak-date 2026-07-01"},
	{"one-account", "analyze account.snapshot"},
	{"commitments", "analyze fleet.snapshot --savings-plans 20 --reservations us-east-1:50000RCU"},
	{"anonymize", "analyze fleet.snapshot --save copy.snapshot --anonymize"},
	{"check-table", "check --fail-on never --from fleet.snapshot --table table-5 --read 50-9000@70"},
	{"check-plan", "check --fail-on never --from fleet.snapshot plan.json"},
	{"check-template", "check --fail-on never --from fleet.snapshot template.json --format markdown"},
	{"export-csv", "analyze export.csv"},
	{"export-json", "analyze export.json"},
	{"backtest", "backtest trace-*.csv"},
}

// unsized have no input, or the largest that is allowed.
var unsized = []feature{
	{"demo", "demo"},
	{"demo-html", "demo --format html"},
	{"estimate", "estimate --item-size 8KB --reads 500 --writes 100"},
	{"completion", "completion bash"},
	{"export-csv-limit", "analyze export.csv"},
	{"export-json-limit", "analyze export.json"},
}

// BenchmarkFeatures runs each feature once, so it is run with -benchtime 1x. With -artifacts, its inputs are kept.
func BenchmarkFeatures(b *testing.B) {
	if *program == "" {
		*program = buildProgram(b)
	}
	b.Run("once", func(b *testing.B) {
		traffic := drawFleet(1)[0].Traffic[0]
		measureAll(b, unsized, inputs{
			"export.csv": export{traffic, 999_000}.writeCSV, "export.json": export{traffic, 490_000}.writeJSON,
		})
	})
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) {
			fleet := drawFleet(size.tables)
			exported := export{fleet[0].Traffic[0], size.days * 1440}
			files := inputs{
				"fleet.snapshot": fleet.writeSnapshot, "keyspaces.snapshot": fleet.inKeyspaces().writeSnapshot,
				"account.snapshot": fleet.inOneAccount().writeSnapshot,
				"plan.json":        fleet.writePlan, "template.json": fleet.writeTemplate,
				"export.csv": exported.writeCSV, "export.json": exported.writeJSON,
			}
			for i := range size.traces {
				files[fmt.Sprintf("trace-%d.csv", i)] = export{fleet[i].Traffic[0], 43 * 1440}.writeCSV
			}
			measureAll(b, sized, files)
			b.Run("lambda", func(b *testing.B) { measureLambda(b, fleet) })
		})
	}
}

// inputs write files, by name.
type inputs map[string]func(io.Writer) error

func measureAll(b *testing.B, features []feature, files inputs) {
	folder := b.ArtifactDir()
	for name, write := range files {
		saved(b, filepath.Join(folder, name), write)
	}
	for _, f := range features {
		b.Run(f.name, func(b *testing.B) {
			_, used := run(b, folder, *program, strings.Fields(f.arguments)...)
			reportUsage(b, used)
		})
	}
}

func reportUsage(b *testing.B, used tools.Usage) {
	report(b, map[string]float64{"s": used.Seconds, "cpu-s": used.ProcessorSeconds, "peak-MB": used.PeakMB})
}
