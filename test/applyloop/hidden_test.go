package applyloop_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"tablefit/internal/fix"
	"tablefit/internal/source/iac"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

func TestOpenTofusPlanOfAnIndexThatWaitsIsToldFromOneOfNoIndex(t *testing.T) {
	tofu := tools.StartOpenTofu(t, fakeaws.Start(t, fakeaws.World{}).URL)
	const table = `resource "aws_dynamodb_table" "table_%s" {
billing_mode = "PAY_PER_REQUEST"
tags         = { size = length(terraform_data.late.output) }
dynamic "global_secondary_index" {
  for_each = %s
  content {
    name            = "by-id"
    hash_key        = "id"
    projection_type = "ALL"
  }
}
}
`
	plan, _ := planned(t, tofu, withKeys(`resource "terraform_data" "late" { input = [1] }`+"\n"+
		fmt.Sprintf(table, "plain", "[]")+fmt.Sprintf(table, "waits", "terraform_data.late.output")))
	code := fix.SourceOf(filepath.Join(tofu.Dir, "plan"))
	file, err := iac.ReadFile(plan, iac.Options{Region: "us-east-1", Code: code.Origins})
	if err != nil || len(file.Tables) != 2 {
		t.Fatal(file.Tables, err)
	}
	for _, table := range file.Tables {
		if (len(table.Unknown) > 0) != (table.Name == "waits") || table.Warning != "" {
			t.Errorf("%s has the unknowns %q, and %q", table.Name, table.Unknown, table.Warning)
		}
	}
}
