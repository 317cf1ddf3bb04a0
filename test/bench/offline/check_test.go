package offline

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// plannedResource is a resource in a plan's changes. It takes a number, a type and attributes that both sides have.
const plannedResource = `{"address":"%[2]s.r%[1]d","mode":"managed","type":%[2]q,"name":"r%[1]d",
"change":{"actions":[%[4]q],"before":{%[3]s%[5]s},"after":{%[3]s%[6]s}}}`

// writePullRequest plans a rise for two of the fleet's tables, and leaves alone so many other tables and functions.
// As in a real plan, the states and the configuration repeat each function.
func (f savedFleet) writePullRequest(tables, functions int) func(io.Writer) error {
	rest := strings.Repeat(`"layers":[{"a":"1"},{"b":"2"}],`, 20) + `"tags":{"team":"shop"}`
	table := func(name string) string {
		return fmt.Sprintf(`"name":%q,"region":"us-east-1","hash_key":"id","billing_mode":"PAY_PER_REQUEST",
"global_secondary_index":[],"read_capacity":0,"write_capacity":0,"table_class":"STANDARD","range_key":"at",
"attribute":[{"name":"id","type":"S"},{"name":"at","type":"N"}],"tags":{"team":"shop"}`, name)
	}
	return func(to io.Writer) error {
		fmt.Fprint(to, `{"format_version":"1.2","resource_changes":[`)
		for i := range tables {
			fmt.Fprintf(to, plannedResource+",", 10+i, "aws_dynamodb_table", table(fmt.Sprint("kept-", i)), "no-op", "", "")
		}
		for i := range functions {
			fmt.Fprintf(to, plannedResource+",", i, "aws_lambda_function", rest, "update", `,"timeout":3`, `,"timeout":9`)
		}
		const capped = `,"on_demand_throughput":[{"max_read_request_units":39000}]`
		for i, comma := range []string{",", ""} {
			fmt.Fprintf(to, plannedResource+comma, i, "aws_dynamodb_table", table(f[2*i].Table.Name), "update", "", capped)
		}
		for _, section := range []string{"planned_values", "prior_state", "configuration"} {
			fmt.Fprintf(to, `],%q:{"root_module":{"resources":[`, section)
			for i := range functions {
				fmt.Fprintf(to, `{"mode":"managed","type":"aws_lambda_function","name":"r%d","expressions":{%s}},`, i, rest)
			}
			fmt.Fprintf(to, `{}]}},"after_%s":[`, section)
		}
		_, err := fmt.Fprint(to, "]}")
		return err
	}
}

// BenchmarkPullRequest checks plans that change two tables, from a snapshot of 250. It is run with -benchtime 1x.
func BenchmarkPullRequest(b *testing.B) {
	program, fleet := buildProgram(b), drawFleet(250)
	snapshot := fleet.asSnapshot(b)
	for _, size := range []struct {
		name              string
		tables, functions int
	}{{"usual", 20, 500}, {"limit-of-bytes", 20, 28_000}, {"both-limits", 14_990, 25_500}} {
		b.Run(size.name, func(b *testing.B) {
			plan := saved(b, filepath.Join(b.TempDir(), "plan.json"), fleet.writePullRequest(size.tables, size.functions))
			comment, used := run(b, "", program, "check", plan, "--from", snapshot, "--format=markdown", "--fail-on=never")
			if !bytes.Contains(comment, []byte("39,000")) {
				b.Fatalf("the change was not seen: %s", comment)
			}
			reportUsage(b, used)
			report(b, map[string]float64{"plan-MB": megabytes(b, plan)})
		})
	}
}
