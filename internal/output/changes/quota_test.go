package changes_test

import (
	"strings"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
)

func TestOnlyAQuotaThatStandsInTheWayIsAskedFor(t *testing.T) {
	fixedAt := func(reads, writes int) analyzer.Settings {
		settings := analyzer.Settings{Mode: analyzer.Provisioned}
		settings.Read, settings.Write = analyzer.Fixed(reads), analyzer.Fixed(writes)
		return settings
	}
	perRequest := analyzer.Settings{Mode: analyzer.OnDemand}
	warm, infrequent := perRequest, perRequest
	warm.Warm.Write, infrequent.Class = 112_500, analyzer.StandardIA

	for name, c := range map[string]struct {
		from, to       analyzer.Settings
		table, account bool
	}{
		"prewarming on-demand":  {perRequest, warm, true, false},
		"a switch to on-demand": {fixedAt(10, 900), perRequest, false, false},
		"a change of class":     {perRequest, infrequent, false, false},
		"more reads only":       {fixedAt(10, 900), fixedAt(50, 900), false, false},
		"more writes":           {fixedAt(10, 900), fixedAt(10, 90_000), true, true},
		"going provisioned":     {perRequest, fixedAt(10, 90_000), true, true},
	} {
		script := changes.For(advice.Recommendation{
			TableID: analyzer.TableID{Service: analyzer.DynamoDB, Region: "us-east-1", Name: "orders"},
			Verdict: advice.Change, Current: c.from, Recommended: c.to,
			Findings: []advice.Finding{
				{Kind: advice.KindQuota, Cause: advice.CauseTableQuota, Direction: analyzer.Write},
				{Kind: advice.KindQuota, Cause: advice.CauseAccountQuota, Direction: analyzer.Write},
			},
		}).Apply.Shell()
		table, account := strings.Contains(script, "table-level"), strings.Contains(script, "account-level")
		if script == "" || table != c.table || account != c.account {
			t.Errorf("%s: want table quota %t and account quota %t in:\n%s", name, c.table, c.account, script)
		}
	}
}

func TestAChangeThatNeedsFreedQuotaNamesAndFollowsTheOneThatFreesIt(t *testing.T) {
	provisioned, perRequest := analyzer.Settings{Mode: analyzer.Provisioned}, analyzer.Settings{Mode: analyzer.OnDemand}
	provisioned.Read, provisioned.Write = analyzer.Fixed(10), analyzer.Fixed(30_000)
	leaving := advice.Recommendation{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Region: "us-east-1", Name: "leaving"},
		Verdict: advice.Change, Current: provisioned, Recommended: perRequest,
		NotBefore: time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC),
	}
	arriving := advice.Recommendation{
		TableID: analyzer.TableID{Service: analyzer.DynamoDB, Region: "us-east-1", Name: "arriving"},
		Verdict: advice.Change, Current: perRequest, Recommended: provisioned, After: []*analyzer.TableID{&leaving.TableID},
	}
	apply, _ := changes.ForAll([]advice.Recommendation{arriving, leaving})
	if apply[0].Table() != leaving.TableID || !strings.Contains(apply[1].Terraform(), "First make the advised change to leaving") {
		t.Errorf("%s comes first, and then:\n%s", apply[0].Table().Name, apply[1].Terraform())
	}
}
