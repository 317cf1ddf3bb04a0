package render_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tablefit/internal/output/render"
	"tablefit/internal/report"
)

// The stored file stands for the reports that users have kept. Never regenerate it.
func TestASchema1ReportStillDecodesWhole(t *testing.T) {
	stored, err := os.ReadFile("testdata/schema-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var r report.Report
	decoder := json.NewDecoder(bytes.NewReader(stored))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		t.Fatal(err)
	}
	var before, after any
	if err := json.Unmarshal(stored, &before); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(written(t, render.JSON, r, render.Options{})), &after); err != nil {
		t.Fatal(err)
	}
	addedSince := cmp.FilterPath(func(path cmp.Path) bool {
		field, isField := path.Last().(cmp.MapIndex)
		if !isField {
			return false
		}
		old, _ := field.Values()
		return !old.IsValid()
	}, cmp.Ignore())
	if diff := cmp.Diff(before, after, addedSince); diff != "" {
		t.Error(diff)
	}
	for _, format := range forPeople {
		wantAll(t, written(t, format, r, render.Options{Details: true}), "billing-ledger")
	}
}
