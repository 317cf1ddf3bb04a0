package iac_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tablefit/internal/source/iac"
)

func TestFilesSavedOnWindowsReadTheSame(t *testing.T) {
	for _, name := range []string{"change.plan.json", "cdk.template.json", "sam.yaml"} {
		clean := fixture(t, name)
		crlf := strings.ReplaceAll(clean, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{crlf, "\ufeff" + clean, utf16} {
			equal(t, name, fmt.Sprint(summary(read(t, saved, options))), fmt.Sprint(summary(read(t, clean, options))))
		}
	}
}

func TestRefusalNamesTheCauseAndQuotesNothing(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [hunter2]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{"", "empty"},
		{"PK\x03\x04hunter2", "binary plan"},
		{"\x1f\x8b\x00hunter2", "not text"},
		{`{"version":4,"lineage":"hunter2","resources":[]}`, "a state"},
		{`{"format_version":"1.0","values":{}}`, "a state"},
		{`{"@level":"info"}` + "\n" + `{"@level":"hunter2"}`, "the log"},
		{"resource \"aws_dynamodb_table\" \"t\" {\n  name = \"hunter2\"\n}", "source code"},
		{`{"version":"48.0.0","artifacts":{}}`, "cdk.out/STACK.template.json"},
		{"[command]tofu show -json\n{}", "tofu_wrapper"},
		{"Plan: 1 to add", "show -json"},
		{`{"format_version":"hunter2","planned_values":{}}`, "format_version"},
		{`{"format_version":"1.2","planned_values":{},"errored":true}`, "planning failed"},
		{`{"format_version":"1.2","resource_changes":"hunter2"}`, "not a plan"},
		{planOf([3]string{tfTable, "update", `"after":"hunter2"`}), "not a plan"},
		{"{\n\"Resources\": hunter2}", "line 2 is not valid JSON"},
		{`{"Resources": {"a": "hunter2`, "cut short"},
		{`{"Resources":{}} {"hunter2":1}`, "more follows"},
		{`{"Resources":{"hunter2":1,"hunter2":{"Type":"AWS::DynamoDB::Table"}}}`, "line 1 repeats a key"},
		{oneTable + "1\n        ReadCapacityUnits: hunter2", "line 17 repeats a key"},
		{"Resources: {}\nResources: {hunter2: 1}", "line 2 repeats a key"},
		{"service: hunter2\nresources: {Resources: {}}", "serverless package"},
		{"Resources: [" + strings.Repeat("{a: 1},", 5e5) + "]", "expands to more than"},
		{"Resources: *hunter2", "not valid YAML"},
		{"Resources: {}\n---\nResources: {}", "several YAML documents"},
		{oneTable + "hunter2", `"T.ProvisionedThroughput.ReadCapacityUnits" must be a number`},
		{oneTable + "1.5", "whole number"},
		{oneTable + "5\n      BillingMode: hunter2", "PAY_PER_REQUEST or PROVISIONED"},
		{`{"Resources":` + strings.Repeat("[", 1e6), "100 levels"},
		{"Resources: " + strings.Repeat("[", 1e5), "100 levels"},
		{"Resources: &a [*a]", "100 levels"},
		{bomb.String(), "expands to more than"},
		{"Resources: {}\n#" + strings.Repeat(" ", 4<<20), "4 MiB"},
	} {
		_, err := iac.Read("code", strings.NewReader(c[0]), options)
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q gives the error %v, want one with %q and no secret", c[0], err, c[1])
		}
	}
}

func TestHugeFileAndFolderAreRefusedUnread(t *testing.T) {
	folder := t.TempDir()
	huge := filepath.Join(folder, "plan.json")
	if err := os.WriteFile(huge, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(huge, 100<<20+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{huge: "100 MiB", folder: "is a folder"} {
		if _, err := iac.ReadFile(path, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v, want one with %q", path, err, want)
		}
	}
}
