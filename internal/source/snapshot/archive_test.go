package snapshot

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/analyzer"
)

func unzip(t testing.TB, file []byte) map[string]string {
	t.Helper()
	files, err := openArchive(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for name := range files {
		content, err := files.open(name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(content)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

func rezip(files map[string]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return name == headerName })
	for _, name := range append([]string{headerName}, others...) {
		_ = newEntry([]byte(files[name])).close().store(archive, name)
	}
	_ = archive.Close()
	return file.Bytes()
}

func TestPackedValuesComeBackBitForBit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []func() float64{
		func() float64 { return 0 },
		func() float64 { return float64(random.IntN(40_000)) },
		func() float64 { return float64(random.IntN(1e7)) / 2 / 60 },
		func() float64 { return float64(random.IntN(1e7)) / 10 / 60 },
		func() float64 { return math.Ldexp(random.Float64(), random.IntN(137)-100) },
		func() float64 {
			return []float64{1e11, math.SmallestNonzeroFloat64, math.Copysign(0, -1)}[random.IntN(3)]
		},
	}
	for round := range 300 {
		series := analyzer.Series{Step: []time.Duration{time.Minute, analyzer.Day}[round%2]}
		usual, odd := kinds[random.IntN(len(kinds))], kinds[random.IntN(len(kinds))]
		for range 1 + random.IntN(600) {
			series.Values = append(series.Values, []func() float64{odd, usual}[min(random.IntN(20), 1)]())
		}
		packed := bytes.NewReader(bytes.Join(packSeries(series), nil))
		var p packing
		if err := binary.Read(packed, binary.LittleEndian, &p); err != nil {
			t.Fatal(err)
		}
		got, err := unpackSeries(packed, p)
		same := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
		if err != nil || packed.Len() > 0 || !slices.EqualFunc(got, series.Values, same) {
			t.Fatalf("round %d: %v became %v (%v)", round, series.Values, got, err)
		}
	}
}

func TestHalfUnitsNeedNoExceptions(t *testing.T) {
	// Sums of 100, 100.5 and 36 are 200, 201 and 72 halves, whose differences zigzag to 400, 2 and 257.
	got := packSeries(analyzer.Series{Step: time.Minute, Values: []float64{100.0 / 60, 100.5 / 60, 36.0 / 60}})
	if diff := cmp.Diff([][]byte{{144, 2, 1}, {1, 0, 1}, nil}, got[1:]); diff != "" {
		t.Error(diff)
	}
}

func TestSeriesInANewFieldIsFoundAndTheOriginalKept(t *testing.T) {
	type inner struct{ Series analyzer.Series }
	type future struct {
		Pointer *inner
		List    []inner
		Unknown analyzer.Series
	}
	build := func(value float64) future {
		one := inner{analyzer.Series{Values: []float64{value}}}
		return future{Pointer: &one, List: []inner{one}}
	}
	original := build(1)
	replaced := original
	replaceValues(&replaced, func(analyzer.Series) []float64 { return []float64{2} })
	if diff := cmp.Diff([]future{build(1), build(2)}, []future{original, replaced}); diff != "" {
		t.Error(diff)
	}
}

func TestArchiveOpensFromAPipeAndLeavesNoCopy(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	replay, err := Open("pipe", File{Reader: bufio.NewReader(bytes.NewReader(stored(t, 2))), Closer: io.NopCloser(nil)})
	if err != nil {
		t.Fatal(err)
	}
	got := &contents{}
	if err := replay.Observe(t.Context(), got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(version1(), got); diff != "" {
		t.Error(diff)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v was left", left)
	}
}

func TestTablesThatAreNotNamedAreNotRead(t *testing.T) {
	files := unzip(t, stored(t, 2))
	delete(files, trafficName(1))
	delete(files, valuesName(1))
	replay, err := open(rezip(files))
	if err != nil {
		t.Fatal(err)
	}
	var passed []analyzer.Table
	replay.Names, replay.Passed = []string{"shop.carts"}, func(o analyzer.Observation) { passed = append(passed, o.Table) }
	got, want := &contents{}, version1().Tables
	if err := replay.Observe(t.Context(), got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want[1:], got.Tables) + cmp.Diff([]analyzer.Table{want[0].Table}, passed); diff != "" {
		t.Error(diff)
	}
}

func TestNoChangedByteOfAnArchiveChangesWhatIsRead(t *testing.T) {
	file := stored(t, 2)
	for at := range file {
		file[at] ^= 4
		if got, err := load(t, file); err == nil && !cmp.Equal(version1(), got) {
			t.Errorf("byte %d: %s", at, cmp.Diff(version1(), got))
		}
		file[at] ^= 4
	}
}

func TestInvalidArchiveIsRefused(t *testing.T) {
	packed := func(p packing, rest string) string {
		head, _ := binary.Append(nil, binary.LittleEndian, p)
		return string(head) + rest
	}
	replace := func(from, to string) func(string) string {
		return func(text string) string { return strings.Replace(text, from, to, 1) }
	}
	add := func(more string) func(string) string { return func(text string) string { return text + more } }
	one := packing{Count: 1, PerUnit: 1, Seconds: 1, Width: 1}
	long, wide, beyond, endless := one, one, one, one
	long.Count, wide.Width, beyond.Exceptions, endless.Count = maxSeriesValues, 9, 1, math.MaxUint32
	traffic, values := trafficName(1), valuesName(1)
	for name, test := range map[string]struct {
		file   string
		change func(string) string
		phrase string
	}{
		"newer version":     {headerName, replace(`"version":2`, `"version":3`), "format version 3"},
		"table lost":        {recordsName, replace(`"tables":2`, `"tables":3`), "2 of its 3 tables"},
		"no step":           {traffic, replace(`"step":60000000000`, `"step":0`), "whole number of minutes"},
		"values used twice": {traffic, replace(`"values":[1]`, `"values":[0]`), "values of a series are missing"},
		"values elsewhere":  {traffic, replace(`"values":[1]`, `"values":[1e30]`), "values of a series are missing"},
		"part too many":     {traffic, add("{}\n"), "more follows"},
		"values cut":        {values, add(packed(long, "")), "cut short"},
		"too wide":          {values, add(packed(wide, "123456789")), "not packed"},
		"exception beyond":  {values, add(packed(beyond, "0123456789abc")), "not packed"},
		"endless series":    {values, add(packed(endless, "")), "unpacks to more"},
		"swarm of series":   {values, add(strings.Repeat(packed(one, "0"), maxTableSeries)), "unpacks to more"},
		"bomb of zeros": {
			values, add(strings.Repeat(packed(long, string(make([]byte, long.Count))), 23)), "unpacks to more",
		},
		"not a number": {values, func(text string) string {
			nan, _ := binary.Append([]byte{0}, binary.LittleEndian, exception{Rate: math.NaN()})
			return packed(beyond, string(nan)) + text
		}, "not packed"},
	} {
		t.Run(name, func(t *testing.T) {
			files := unzip(t, stored(t, 2))
			files[test.file] = test.change(files[test.file])
			wantRefused(t, rezip(files), test.phrase)
		})
	}
	wantRefused(t, append(save(t, Recording{Source: &contents{}}), stored(t, 2)...), "more follows")
}

func TestSnapshotThatWasZippedAgainOpensWhole(t *testing.T) {
	files := unzip(t, stored(t, 2))
	zipped := func(separator string, folders ...string) []byte {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		_, _ = archive.Create("__MACOSX/._" + headerName)
		for _, folder := range folders {
			for name, content := range files {
				// Zip programs put a time after each name.
				entry, _ := archive.CreateHeader(&zip.FileHeader{
					Name: strings.ReplaceAll(folder+name, "/", separator), Modified: march2(10, 30),
				})
				_, _ = entry.Write([]byte(content))
			}
		}
		_ = archive.Close()
		return file.Bytes()
	}
	for _, file := range [][]byte{zipped("/", ""), zipped("/", "fleet/"), zipped(`\`, "fleet/")} {
		replay, err := open(file)
		if err != nil {
			t.Fatal(err)
		}
		got := &contents{}
		if err := replay.Observe(t.Context(), got); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(version1(), got); diff != "" {
			t.Error(diff)
		}
	}
	wantRefused(t, zipped("/", "may/", "june/"), "2 snapshots")
	wantRefused(t, zipped("/"), "if it is a workbook")
}

func TestFilesThatClaimMoreBytesThanTheArchiveHasAreRefused(t *testing.T) {
	file := stored(t, 2)
	// A file's compressed size stands 20 bytes into its entry in the directory.
	binary.LittleEndian.PutUint32(file[bytes.LastIndex(file, []byte("PK\x01\x02"))+20:], uint32(len(file)))
	wantRefused(t, file, "unpacks to more")
}
