package snapshot

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
	"tablefit/internal/scan"
)

func stored(t testing.TB, version int) []byte {
	t.Helper()
	file, err := os.ReadFile(fmt.Sprintf("testdata/version%d.snapshot", version))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func unpack(t testing.TB, file []byte) string {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func pack(text string) []byte {
	var file bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&file, gzip.BestSpeed)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return file.Bytes()
}

func wantRefused(t *testing.T, file []byte, phrase string) {
	t.Helper()
	if _, err := load(t, file); err == nil || !strings.Contains(err.Error(), phrase) ||
		!strings.HasPrefix(err.Error(), "saved") {
		t.Errorf("got %v, want an error that names the file and has %q", err, phrase)
	}
}

func TestEveryVersionStillOpensInFull(t *testing.T) {
	wanted := map[int]*contents{1: version1(), 2: version1()}
	for version := 1; version <= Version; version++ {
		replay, err := open(stored(t, version))
		if err != nil {
			t.Fatal(err)
		}
		if !replay.Demo || !replay.Taken.Equal(march2(10, 30)) {
			t.Errorf("demo %v, taken %v", replay.Demo, replay.Taken)
		}
		got := &contents{}
		if err := replay.Observe(t.Context(), got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(wanted[version], got); diff != "" {
			t.Errorf("version %d (-want +got):\n%s", version, diff)
		}
	}
}

// Commit 4f71fe9 wrote the file from two days of minutes, with
// analyze orders.csv --provisioned 400,100 --region eu-west-1 --save released.snapshot.
func TestSnapshotOfTheFirstReleaseOpensWhole(t *testing.T) {
	file, err := os.ReadFile("testdata/released.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	got, err := load(t, file)
	if err != nil || len(got.Tables) != 1 {
		t.Fatalf("got %+v, %v", got, err)
	}
	reads := analyzer.Series{Start: firstOf(2026, time.March), Step: time.Minute}
	writes := reads
	for minute := range 2880 {
		reads.Values = append(reads.Values, (3000+float64(minute%7)/2)/60)
		writes.Values = append(writes.Values, float64(minute%11)/60)
	}
	table, traffic := got.Tables[0].Table, got.Tables[0].Traffic[0]
	if table.Name != "orders" || table.Region != "eu-west-1" || table.Settings.Read.Max != 400 {
		t.Errorf("got %+v", table)
	}
	if diff := cmp.Diff(reads, traffic.Read.Consumed) + cmp.Diff(writes, traffic.Write.Consumed); diff != "" {
		t.Error(diff)
	}
}

func TestRecordingLosesNothingAndLeavesTheRunAlone(t *testing.T) {
	for _, anonymize := range []bool{false, true} {
		var file bytes.Buffer
		live := &contents{}
		if err := (Recording{Source: version1(), To: &file, Anonymize: anonymize}).Observe(t.Context(),
			live); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(version1(), live); diff != "" {
			t.Errorf("the run (-want +got):\n%s", diff)
		}
		replayed, err := load(t, file.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(version1(), replayed); !anonymize && diff != "" {
			t.Errorf("the replay (-want +got):\n%s", diff)
		}
	}
}

func TestSnapshotCutAnywhereIsRefused(t *testing.T) {
	file := stored(t, 1)
	for _, file := range [][]byte{file, stored(t, 2)} {
		for size := range len(file) {
			wantRefused(t, file[:size], "cut short")
		}
	}
	beforeEnd, _, _ := strings.Cut(unpack(t, file), `{"end"`)
	wantRefused(t, pack(beforeEnd), "cut short")
}

func TestChangedByteIsRefused(t *testing.T) {
	file := stored(t, 1)
	file[len(file)-6] ^= 1
	wantRefused(t, file, "checksum")
}

type sourceFunc func(context.Context, scan.Sink) error

func (f sourceFunc) Observe(ctx context.Context, sink scan.Sink) error { return f(ctx, sink) }

func TestFailedScanLeavesNothingThatPassesForComplete(t *testing.T) {
	var file bytes.Buffer
	interrupted := sourceFunc(func(ctx context.Context, sink scan.Sink) error {
		return errors.Join(version1().Observe(ctx, sink), context.Canceled)
	})
	if err := (Recording{Source: interrupted, To: &file}).Observe(t.Context(), &contents{}); !errors.Is(err,
		context.Canceled) {
		t.Errorf("got %v, want the source's error", err)
	}
	wantRefused(t, file.Bytes(), "cut short")
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestFullDiskLosesTheSnapshotAndNoTable(t *testing.T) {
	var unsaved error
	got := &contents{}
	recording := Recording{Source: version1(), To: fullDisk{}, Failed: func(err error) { unsaved = err }}
	if err := recording.Observe(t.Context(), got); err != nil || !errors.Is(unsaved, errFull) {
		t.Errorf("got %v, and was told %v", err, unsaved)
	}
	if diff := cmp.Diff(version1(), got); diff != "" {
		t.Error(diff)
	}
}

func TestValueThatCannotBeStoredFailsTheRecording(t *testing.T) {
	for _, value := range []float64{math.NaN(), -1} {
		source := version1()
		source.Tables[0].Traffic[0].Read.Consumed.Values[0] = value
		if err := (Recording{Source: source, To: io.Discard}).Observe(t.Context(), &contents{}); err == nil {
			t.Errorf("%v was stored", value)
		}
	}
}

func TestCancelledReplayStops(t *testing.T) {
	replay, err := open(stored(t, 1))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := &contents{}
	if err := replay.Observe(ctx, got); !errors.Is(err, context.Canceled) || len(got.Tables) > 0 {
		t.Errorf("got %v and %d tables", err, len(got.Tables))
	}
}

func TestInvalidContentIsRefused(t *testing.T) {
	text := unpack(t, stored(t, 1))
	for name, test := range map[string]struct{ from, to, phrase string }{
		"newer version": {`"version":1,"taken":"2026-03-02T10:30:00Z"`, `"version":3,"taken":5`,
			"format version 3"},
		"another gzip file":  {`{"format"`, "timestamp,read\n", "not a tablefit snapshot"},
		"table lost":         {`"tables":2`, `"tables":3`, "2 of its 3 tables"},
		"two joined":         {`{"end":{"tables":2}}`, `{"end":{"tables":2}}` + "\n" + text, "more follows"},
		"unknown record":     {`{"expect"`, `{"other"`, "unexpected record"},
		"negative rate":      {`12.5`, `-1`, "out of range"},
		"huge rate":          {`12.5`, `1e300`, "out of range"},
		"no step":            {`"step":60000000000`, `"step":0`, "whole number of minutes"},
		"step of a century":  {`"step":60000000000`, `"step":3153600000000000000`, "too long"},
		"series years apart": {`"2026-03-02T08:00:00Z"`, `"1970-01-01T00:00:00Z"`, "too long a time"},
		"unknown service":    {`"dynamodb"`, `"s3"`, "unknown service"},
		"unknown mode":       {`"mode":"provisioned"`, `"mode":"free"`, "unknown mode"},
		"minimum above max":  {`"min":5,`, `"min":5000,`, "out of range"},
		"target of nothing":  {`"target":70`, `"target":1e-300`, "out of range"},
		"index without name": {`"name":"by-customer"`, `"name":""`, "listed twice"},
		"traffic of no part": {`"index":"by-customer"`, `"index":"other"`, "no traffic for"},
		"traffic line lost": {`{"traffic":{"replica":"us-east-2","failure":"denied"}}` + "\n", "",
			"traffic is missing"},
		"endless line": {`{"expect":2}`, strings.Repeat(" ", maxLineBytes), "16 MiB"},
		"swarm of tiny parts": {`"indexes":[`, `"indexes":[` + strings.Repeat("{},", maxLineObjects),
			"unpacks to more"},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.Contains(text, test.from) {
				t.Fatalf("the stored file lacks %q", test.from)
			}
			wantRefused(t, pack(strings.Replace(text, test.from, test.to, 1)), test.phrase)
		})
	}
}

func TestBombOfValidRecordsIsRefused(t *testing.T) {
	head, _, _ := strings.Cut(unpack(t, stored(t, 1)), "\n")
	note := pack(`{"note":"` + strings.Repeat("a", 1<<20) + `"}` + "\n")
	wantRefused(t, append(pack(head+"\n"), bytes.Repeat(note, 1000)...), "unpacks to more")
}
