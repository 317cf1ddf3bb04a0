package offline

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"tablefit/test/tools"
)

const repository = "../../.."

var seed = flag.Uint64("seed", 1, "draws another fleet")

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func run(b *testing.B, folder, program string, args ...string) ([]byte, tools.Usage) {
	b.Helper()
	command := exec.CommandContext(b.Context(), program, args...)
	var output, complaints bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = folder, &output, &complaints
	used, err := tools.Measure(command)
	// 3 is a complete check that failed.
	if err != nil && command.ProcessState.ExitCode() != 3 {
		b.Fatalf("%v: %.2000s", err, &complaints)
	}
	return output.Bytes(), used
}

func buildProgram(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "tablefit")
	run(b, repository, "go", "build", "-trimpath", "-o", program, "./cmd/tablefit")
	return program
}

// timed reports the median of some runs, which must each report on a number of tables: one that gave up is quick.
func timed(b *testing.B, program string, tables int, args ...string) {
	var seconds, processor []float64
	for range 3 {
		output, used := run(b, "", program, append(args, "--format", "json")...)
		seconds, processor = append(seconds, used.Seconds), append(processor, used.ProcessorSeconds)
		var result struct{ Tables []struct{ Name string } }
		if must(b, json.Unmarshal(output, &result)); len(result.Tables) != tables {
			b.Fatalf("%v reported on %d tables, not %d", args, len(result.Tables), tables)
		}
	}
	report(b, map[string]float64{"s": median(seconds), "cpu-s": median(processor)})
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func megabytes(b *testing.B, path string) float64 {
	info, err := os.Stat(path)
	must(b, err)
	return float64(info.Size()) / 1e6
}

func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

// BenchmarkSnapshot takes its own medians, so it is run with -benchtime 1x.
func BenchmarkSnapshot(b *testing.B) {
	program, hundred := buildProgram(b), drawFleet(100).asSnapshot(b)
	b.Run("analyze-100", func(b *testing.B) {
		timed(b, program, 100, "analyze", hundred)
		report(b, map[string]float64{"MB": megabytes(b, hundred)})
	})
	b.Run("analyze-1-of-100", func(b *testing.B) {
		timed(b, program, 1, "analyze", hundred, "--table", "table-51")
	})
	b.Run("check-1-of-2500", func(b *testing.B) {
		timed(b, program, 1, "check", "--fail-on", "never", "--from", drawFleet(2500).asSnapshot(b),
			"--table", "table-1251", "--read", "50-9000@70")
	})
}
