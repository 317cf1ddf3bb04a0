package awssource_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/pricebook"
	"tablefit/internal/source/snapshot"
	"tablefit/test/fakeaws"
)

// hotTable refuses 4 writes a second for ten minutes, 3 of them for one key.
func hotTable(name string, insights bool) fakeaws.Table {
	table, from := fakeaws.Simple(name, nil, nil), end.Add(-9*time.Hour)
	table.Traffic[analyzer.Part{}] = fakeaws.Traffic{Insights: insights, Write: fakeaws.Flow{
		Consumed: fakeaws.Steady(50), Throttles: []fakeaws.Throttle{
			{Events: fakeaws.During(from, 10*time.Minute, 3), Cause: fakeaws.KeyRange, Key: "customer#7"},
			{Events: fakeaws.During(from, 10*time.Minute, 1), Cause: fakeaws.KeyRange},
		},
	}}
	return table
}

func TestTheHotKeyIsNamedButStaysOutOfAnAnonymousSnapshot(t *testing.T) {
	fake := start(t, fakeaws.World{}, hotTable("on", true), hotTable("off", false), fakeaws.Simple("calm", nil, nil))
	var saved bytes.Buffer
	r := scanned(t, snapshot.Recording{
		Source: source(fake, config.Source{}).WithHotKeys(), To: &saved, Prices: pricebook.Builtin(), Taken: now, Anonymize: true,
	})
	incidents := map[string][]advice.Incident{}
	for _, table := range r.Tables {
		incidents[table.Name] = table.Incidents
	}
	if got := incidents["on"][0]; got.HotKey == nil || got.HotKey.Key != "customer#7" || got.HotKey.Share != 0.75 {
		t.Errorf("got %+v, want customer#7 with three quarters", got)
	}
	if got := incidents["off"][0]; got.HotKey != nil || !got.InsightsOff {
		t.Errorf("got %+v, want Contributor Insights off", got)
	}
	for _, call := range fake.Calls() {
		if strings.Contains(call.Operation, "Insight") && strings.Contains(call.Input, "calm") {
			t.Errorf("a table that did not throttle was asked about: %s", call.Input)
		}
	}
	archive, err := zip.NewReader(bytes.NewReader(saved.Bytes()), int64(saved.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var text []byte
	for _, file := range archive.File {
		content, _ := fs.ReadFile(archive, file.Name)
		text = append(text, content...)
	}
	if bytes.Contains(text, []byte("customer")) || !bytes.Contains(text, []byte("insights")) {
		t.Error("the snapshot has the key, or lacks that Contributor Insights is on")
	}
}

func TestDeniedInsightsAreOneNoteAndNotTakenForOff(t *testing.T) {
	for _, action := range []string{"dynamodb:DescribeContributorInsights", "cloudwatch:GetInsightRuleReport"} {
		fake := start(t, fakeaws.World{}, hotTable("a", true), hotTable("b", true))
		fake.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: action})
		r := scanned(t, source(fake, config.Source{}).WithHotKeys())
		if strings.Count(strings.Join(r.Notes, " "), action) != 1 || r.Tables[0].Incidents[0].InsightsOff {
			t.Errorf("%s: got %q and %+v", action, r.Notes, r.Tables[0].Incidents)
		}
	}
}
