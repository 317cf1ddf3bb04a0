package cli

import (
	"strings"
	"testing"
	"time"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/test/fakeaws"
)

// busyOnce has a rate for the hour after a moment, and another at all other times.
func busyOnce(usual, busy float64, from time.Time) fakeaws.Rate {
	return func(at time.Time) float64 {
		if since := at.Sub(from); since >= 0 && since < time.Hour {
			return busy
		}
		return usual
	}
}

func scanTagged(t *testing.T, table fakeaws.Table, key, value string) (int, string) {
	t.Helper()
	if key != "" {
		table.Tags = map[string]string{key: value}
	}
	return runOn(t, fakeaws.Start(t, fakeaws.World{Now: time.Now(), Tables: []fakeaws.Table{table}}), "scan", "--fail-on", "risk")
}

func TestAnAcceptedRiskStaysListedButFailsNoScanUntilItsDate(t *testing.T) {
	now, table := time.Now(), fakeaws.Simple("scores", fakeaws.Steady(1), nil)
	traffic := table.Traffic[analyzer.Part{}]
	traffic.Read.Throttles = []fakeaws.Throttle{{Events: fakeaws.Steady(1), Cause: fakeaws.KeyRange}}
	table.Traffic[analyzer.Part{}] = traffic
	for _, test := range []struct {
		until time.Time
		code  int
		says  string
	}{
		{now.AddDate(0, 0, 30), 0, "Risk accepted until " + human.Date(now.AddDate(0, 0, 30)) + ": scores (hot-key)"},
		{now.AddDate(0, 0, -2), 3, "! Spread a hot key"},
	} {
		code, output := scanTagged(t, table, "tablefit:accept-risk", "hot-key until "+test.until.UTC().Format(time.DateOnly))
		if code != test.code || !strings.Contains(output, test.says) || strings.Contains(output, "1 table at risk") != (code != 0) {
			t.Errorf("exit %d, want %d with %q: %s", code, test.code, test.says, output)
		}
	}
}

func TestIgnoringAOneOffTurnsWhatItWithheldIntoAdvice(t *testing.T) {
	day := time.Now().UTC().Truncate(analyzer.Day).AddDate(0, 0, -5)
	table := fakeaws.Simple("orders", nil, busyOnce(500, 3500, day.Add(12*time.Hour)))
	if _, output := scanTagged(t, table, "", ""); !strings.Contains(output, "One past event orders") {
		t.Errorf("nothing is withheld: %s", output)
	}
	_, output := scanTagged(t, table, "tablefit:ignore-traffic", day.Format(time.DateOnly))
	if strings.Contains(output, "Withheld") || !strings.Contains(output, "Switch to provisioned") {
		t.Errorf("with the tag: %s", output)
	}
}
