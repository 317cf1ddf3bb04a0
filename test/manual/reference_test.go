// Package manual_test generates the manual's reference pages from the code, and checks the manual's links.
package manual_test

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/check"
	"tablefit/internal/config"
	"tablefit/internal/config/owner"
	"tablefit/internal/delivery/digest"
	"tablefit/internal/output/render"
	"tablefit/internal/report"
)

const (
	root       = "../.."
	regenerate = "go test ./test/manual -update"
)

var update = flag.Bool("update", false, "rewrite the generated pages in docs")

func TestTheSettingsPageIsCurrent(t *testing.T) {
	wantCurrent(t, "settings.md", struct {
		Settings []config.Setting
		Tags     map[string]owner.Tag
	}{config.Settings(), owner.Tags()})
}

func TestTheReportPageIsCurrent(t *testing.T) {
	var empty strings.Builder
	if err := render.Write(&empty, render.CSV, report.Report{}, render.Options{}); err != nil {
		t.Fatal(err)
	}
	columns, err := csv.NewReader(strings.NewReader(empty.String())).Read()
	if err != nil {
		t.Fatal(err)
	}
	s := newSchema(t)
	wantCurrent(t, "report.md", struct{ Columns, Report, Check, Digest, Values string }{
		Columns: codeList(columns),
		// Naming a type here puts it early, and gives one that others embed a section of its own.
		Report: s.document("", report.Report{}, advice.Recommendation{}, analyzer.TableID{}, analyzer.Part{}, report.Scope{}),
		Check:  s.document("Check", check.Report{}),
		Digest: s.document("Digest", digest.Digest{}),
		Values: strings.Join(s.values, ""),
	})
}

func wantCurrent[T any](t *testing.T, name string, data T) {
	t.Helper()
	page, err := template.New(name + ".tmpl").Funcs(template.FuncMap{
		"sentence": func(text string) string { return escape(human.Sentence(text)) + "." },
		"escape":   escape, "values": valuesOf,
		"notice": func() string {
			return fmt.Sprintf("This page is generated from the code and `test/manual/testdata/%s.tmpl` by `%s`.", name, regenerate)
		},
	}).ParseFiles(filepath.Join("testdata", name+".tmpl"))
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	if err := page.Execute(&want, data); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(root, "docs", name)
	if *update {
		if err := os.WriteFile(path, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(read(t, path), strings.ReplaceAll(want.String(), "\r\n", "\n")); diff != "" {
		t.Errorf("docs/%s is out of date: run %s\n%s", name, regenerate, diff)
	}
}

var statedRange = regexp.MustCompile(`\S+ to \S+$|above .*`)

// valuesOf takes a number's range from the error for a bad one, so it is the range that is enforced.
func valuesOf(setting config.Setting) (string, error) {
	switch {
	case setting.Choices != nil:
		return codeList(setting.Choices), nil
	case setting.Kind == config.Switch:
		return "switch", nil
	case setting.Kind != config.Number:
		return strings.ToLower(string(setting.Kind)), nil
	}
	refusal := fmt.Sprint(setting.Set(&config.Config{}, "?"))
	bounds := statedRange.FindString(refusal)
	if bounds == "" {
		return "", fmt.Errorf("the error of %s states no range: %s", setting.Name, refusal)
	}
	if strings.Contains(refusal, "whole number") {
		bounds += ", whole"
	}
	return bounds, nil
}

var escape = strings.NewReplacer("*", `\*`, "|", `\|`).Replace

func codeList(names []string) string {
	return "`" + strings.Join(names, "`, `") + "`"
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
