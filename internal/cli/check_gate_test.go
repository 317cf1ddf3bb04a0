package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tablefit/test/fakeaws"
)

// readsTo changes a table's 200 fixed read units.
func readsTo(name, reads string) string {
	return fmt.Sprintf(`{"address": "aws_dynamodb_table.%s", "type": "aws_dynamodb_table", "change": {"actions": ["update"],
		"before": {"name": %[1]q, "read_capacity": 200}, "after": {"name": %[1]q, "read_capacity": %s}}}`, name, reads)
}

func TestOnlyWhatReachesFailOnAndIsNotAcceptedBlocks(t *testing.T) {
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{fixedTable("orders", 200), fixedTable("carts", 200)}})
	fails, warns, unread := readsTo("orders", "50"), readsTo("carts", "2000"), readsTo("absent", "50")
	for _, c := range []struct {
		changes      []string
		flags, words string
		code         int
	}{
		{[]string{fails}, "--fail-on=never", "1 table fails", exitComplete},
		{[]string{fails}, "--fail-on=fail", "1 table fails", exitCheckFailed},
		{[]string{unread}, "--fail-on=fail", "cannot be judged", exitComplete},
		{[]string{unread}, "--fail-on=warn", "could not be judged", 1},
		{[]string{warns}, "--fail-on=unknown", "has a warning", exitComplete},
		{[]string{warns}, "--fail-on=warn", "has a warning", exitCheckFailed},
		{[]string{fails, unread}, "--accept=orders,aws_dynamodb_table.absent", "orders: fail, accepted", exitComplete},
		{[]string{fails, unread}, "--accept=absent", "(1 accepted)", exitCheckFailed},
		{[]string{fails}, "--accept=order,", "order was accepted, but no table", exitCheckFailed},
	} {
		wantCheck(t, fake, c.code, c.words, planFile(t, c.changes...), c.flags)
	}
}

func TestCommentShowsTheTotalTheChangeAndABetterSettingWithoutAFold(t *testing.T) {
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{fixedTable("orders", 200), fixedTable("carts", 200)}})
	_, comment := runOn(t, fake, "check", "--format=markdown",
		planFile(t, readsTo("orders", "50"), readsTo("carts", "250")))
	shown, _, _ := strings.Cut(comment, "<details>")
	// A read unit is $0.0949 a month, so the rows are $14.23 less and $4.75 more.
	for _, words := range []string{
		`1 table fails, 1 passes In all, the change saves \$9.48 a month.`,
		"Reads: fixed at 200 → fixed at 50", "orders: It would have throttled 50% of reads", "A better setting",
	} {
		if !strings.Contains(shown, words) {
			t.Errorf("%q is not in %s", words, shown)
		}
	}
}

func TestOldExportDoesNotPass(t *testing.T) {
	end := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	rows := []string{"timestamp,read,write"}
	for moment := end.AddDate(0, 0, -14); moment.Before(end); moment = moment.Add(5 * time.Minute) {
		rows = append(rows, moment.Format(time.RFC3339)+",30000,30")
	}
	export := written(t, t.TempDir(), "orders.csv", strings.Join(rows, "\n"))
	raise := planFile(t, readsTo("orders", "201"))
	for days, words := range map[int]string{
		13: "1 table passes", 15: "Warning: The export's traffic ended 15 days ago", 61: "Unknown: The export's traffic",
	} {
		var printed strings.Builder
		a := &app{stdout: &printed, stderr: &printed, now: end.AddDate(0, 0, days)}
		code := a.run(t.Context(), []string{"check", "--from", export, "--provisioned=200,1", raise})
		if !strings.Contains(printed.String(), words) || (code != exitComplete) != (days == 61) {
			t.Errorf("after %d days, exit %d: %s", days, code, &printed)
		}
	}
}

func TestOldSnapshotDoesNotPass(t *testing.T) {
	fake := fakeaws.Start(t, fakeaws.World{Tables: []fakeaws.Table{fixedTable("orders", 200)}})
	saved := filepath.Join(t.TempDir(), "fleet.snapshot")
	if code, output := runOn(t, fake, "scan", "--save", saved); code != exitComplete {
		t.Fatal(output)
	}
	raise, nothing := planFile(t, readsTo("orders", "201")), planFile(t, readsTo("orders", "200"))
	for _, c := range []struct {
		days        int
		plan, words string
	}{
		{13, raise, "1 table passes"}, {15, raise, "Warning: The snapshot is 15 days old"},
		{59, raise, "has a warning"}, {61, raise, "Unknown: The snapshot is 61 days old"}, {365, nothing, "no change"},
	} {
		var printed strings.Builder
		a := &app{stdout: &printed, stderr: &printed, now: time.Now().UTC().AddDate(0, 0, c.days)}
		code := a.run(t.Context(), []string{"check", "--from", saved, c.plan})
		if !strings.Contains(printed.String(), c.words) || (code != exitComplete) != (c.days == 61) {
			t.Errorf("after %d days, exit %d: %s", c.days, code, &printed)
		}
	}
}
