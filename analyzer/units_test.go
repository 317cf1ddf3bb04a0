package analyzer

import (
	"strings"
	"testing"
)

func TestReadsAreChargedPerStartedFourKilobytes(t *testing.T) {
	for consistency, want := range map[Consistency][4]float64{
		Eventual: {0.5, 0.5, 1, 1}, Strong: {1, 1, 2, 2}, Transactional: {2, 2, 4, 4},
		LocalOne: {0.5, 0.5, 1, 1}, LocalQuorum: {1, 1, 2, 2},
	} {
		// Zero bytes is an item that does not exist.
		for i, bytes := range []int{0, 4096, 4097, 8192} {
			if got := consistency.ReadUnits(bytes); got != want[i] {
				t.Errorf("%s read of %d bytes = %v units, want %v", consistency, bytes, got, want[i])
			}
		}
	}
}

func TestWritesAreChargedPerStartedKilobyte(t *testing.T) {
	for _, c := range []struct {
		service       Service
		bytes         int
		transactional bool
		want          float64
	}{
		{DynamoDB, 1, false, 1}, {DynamoDB, 1024, false, 1}, {DynamoDB, 1025, false, 2},
		{DynamoDB, 2048, false, 2}, {DynamoDB, 2048, true, 4},
		{Keyspaces, 2048, false, 2}, {Keyspaces, 2048, true, 2},
	} {
		if got := c.service.WriteUnits(c.bytes, c.transactional); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestEachServiceHasItsOwnSizeLimit(t *testing.T) {
	for service, largest := range map[Service]int{DynamoDB: 409_600, Keyspaces: 1_048_576} {
		if err := service.CheckItemSize(largest); err != nil {
			t.Error(err)
		}
		if service.CheckItemSize(largest+1) == nil {
			t.Errorf("%s took %d bytes", service, largest+1)
		}
	}
}

func TestSizesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int{
		"8KB": 8192, "8 kb": 8192, " 8k ": 8192, "8\u00a0KiB": 8192, "1.5KiB": 1536, "1,5 kB": 1536, ".5KB": 512, "0,125KB": 128,
		"900": 900, "900B": 900, "900 bytes": 900, "409,600": 409_600, "1MB": 1_048_576, "4.0001KB": 4097,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestUnclearSizesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "not a size", "KB": "not a size", "-1KB": "not a size", "8 kg": "not a size", "1.2.3KB": "not a size", "NaN": "not a size",
		"1,500KB": "thousands or decimals", "1.5": "add KB", "1.024": "add KB", "99999999999999999999": "far more",
	} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want it to say %q", text, err, want)
		}
	}
}
