package changes_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/test/tools"
)

// descriptions have a different word in each place that a command may look.
var descriptions = map[string]string{
	".DescribeTable": `{"Table": {"TableStatus": "table", "BillingModeSummary": {"BillingMode": "billing"},
		"WarmThroughput": {"Status": "warm", "ReadUnitsPerSecond": 30000}, "Replicas": [{"ReplicaStatus": "replica"}],
		"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 2},
		"GlobalSecondaryIndexes": [
			{"IndexName": "other", "IndexStatus": "index", "ProvisionedThroughput": {"ReadCapacityUnits": 3, "WriteCapacityUnits": 4}},
			{"IndexName": "a'` + "`" + `\"b", "WarmThroughput": {"Status": "warm-index"},
			 "ProvisionedThroughput": {"ReadCapacityUnits": 5, "WriteCapacityUnits": 6}}]}}`,
	".GetTable": `{"status": "table", "warmThroughputSpecification": {"status": "warm", "readUnitsPerSecond": 30000}, "replicaSpecifications": [{"status": "replica"}],
		"capacitySpecification": {"throughputMode": "throughput", "readCapacityUnits": 7, "writeCapacityUnits": 8}}`,
	".DescribeScalableTargets": `{"ScalableTargets": [{"SuspendedState": {"ScheduledScalingSuspended": true}}]}`,
}

// send gives one call to the real AWS CLI, which checks it against AWS's own model of the
// API, and returns what it sent and what it printed.
func send(t *testing.T, c call) (request, printed string) {
	t.Helper()
	requests := make(chan string, 1)
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // A short body fails the comparison.
		requests <- string(body)
		fmt.Fprint(w, cmp.Or(descriptions[path.Ext(r.Header.Get("X-Amz-Target"))], "{}"))
	}))
	defer recorder.Close()
	cli := exec.Command(tools.Need(t, "aws"), c...)
	cli.Env = tools.Environ(recorder.URL)
	output, err := cli.CombinedOutput()
	if err != nil {
		t.Fatalf("aws %q: %v\n%s", c, err, output)
	}
	return <-requests, strings.Join(strings.Fields(string(output)), " ")
}

var jsonKey = regexp.MustCompile(`"\w+":`)

// moto has neither Keyspaces nor replicas, classes or on-demand maximums, so the loop
// against it cannot cover these calls.
func TestRealCLIAcceptsWhatMotoCannotRun(t *testing.T) {
	tools.Need(t, "aws")
	uneven := func(units int) settings {
		return edited(onDemand("by-user"), func(s *settings) { s.Indexes[0].OnDemandMax.Read = units })
	}
	plans := []changes.Plan{changes.For(advise(orders, replicated(uneven(0), uneven(0)), replicated(uneven(0), uneven(900))))}
	for _, name := range []string{"global-to-provisioned", "global-rescale", "prewarm", "keyspaces-to-provisioned", "keyspaces-rescale", "keyspaces-multi-region"} {
		plans = append(plans, example(name))
	}
	// The CLI takes a second to start, so it gets only the calls that use a new key.
	var novel []call
	seen := map[string]bool{}
	for _, plan := range plans {
		for _, c := range append(stub{}.succeed(t, plan.Apply).calls, stub{}.succeed(t, plan.Back).calls...) {
			if c.reads() || c.option("service-namespace") == "dynamodb" {
				continue
			}
			known := len(seen)
			for pair := range slices.Chunk(c[2:], 2) {
				for _, key := range append(jsonKey.FindAllString(pair[1], -1), "") {
					seen[c[0]+c.operation()+pair[0]+key] = true
				}
			}
			if len(seen) > known {
				novel = append(novel, c)
			}
		}
	}
	for _, c := range novel {
		t.Run(c[0]+" "+c.operation(), func(t *testing.T) {
			t.Parallel()
			request, _ := send(t, c)
			for _, word := range c {
				if strings.ContainsAny(word, "{[") && !strings.Contains(strings.ReplaceAll(request, " ", ""), strings.ReplaceAll(word, " ", "")) {
					t.Errorf("%s is not in the request %s", word, request)
				}
			}
		})
	}
}

func TestQueriesFindWhatTheCommandsExpect(t *testing.T) {
	warmer := func(s settings) settings { return edited(s, func(s *settings) { s.Warm.Read = 30_000 }) }
	global, multiRegion := replicated(onDemand("by-user"), onDemand("by-user")), replicated(onDemand(), onDemand())
	dashed := orders
	dashed.Name = "-orders"
	rescheduled := provisioned(scaled(650, 40_000, 70, 0, nightly...), fixed(5))
	for _, test := range []struct {
		table            analyzer.TableID
		current, advised settings
		query, want      string
	}{
		{dashed, global, warmer(global), "Status", "table index replica warm warm-index"},
		{events, multiRegion, warmer(multiRegion), "status", "table replica warm"},
		{orders, changeWritesOnly().Current, changeWritesOnly().Recommended, "Units", "1 2"},
		{orders, withName("a'`\"b").Current, withName("a'`\"b").Recommended, "IndexName", "5 6"},
		{events, changeWritesOnly().Current, changeWritesOnly().Recommended, "Units", "7 8"},
		{events, changeWritesOnly().Current, rescheduled, "Suspended", "True"},
		{orders, onDemand(), rescheduled, "Mode", "billing"},
		{events, onDemand(), rescheduled, "Mode", "throughput"},
		{orders, onDemand(), warmer(onDemand()), "PerSecond", "True"},
		{events, onDemand(), warmer(onDemand()), "PerSecond", "True"},
	} {
		t.Run(test.want, func(t *testing.T) {
			t.Parallel()
			for _, c := range (stub{}).succeed(t, changes.For(advise(test.table, test.current, test.advised)).Apply).calls {
				if strings.Contains(c.option("query"), test.query) {
					if _, got := send(t, c); got != test.want {
						t.Errorf("%q printed %q", c, got)
					}
					return
				}
			}
			t.Errorf("no command asks for %s", test.query)
		})
	}
}
