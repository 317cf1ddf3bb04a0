package advisor_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEverySampleEventDoesWhatItsNameSays(t *testing.T) {
	samples := map[string]struct {
		emails         int
		names, leftOut string
	}{
		"scheduled.json":    {emails: 1, names: "shop.carts"},
		"dry-run.json":      {names: "shop.carts"},
		"single-table.json": {names: "orders", leftOut: "shop.carts"},
		"launch.json":       {names: "20,000", leftOut: "shop.carts"},
		"doctor.json":       {names: "a scan would read 2 tables"},
		"demo.json":         {names: "demo"},
	}
	files, err := filepath.Glob("../../events/*")
	if err != nil || len(files) != len(samples) {
		t.Fatalf("events/ holds %v, and this test knows %d of them: %v", files, len(samples), err)
	}
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			event, err := os.ReadFile(filepath.Join("../../events", name))
			if err != nil {
				t.Fatal(err)
			}
			r, console := newRig(t, withTopic, "AWS_SAM_LOCAL=true"), &strings.Builder{}
			r.Console = console
			response := r.succeed(string(event))
			digest := console.String()
			if emails := r.wantEmails(want.emails); len(emails) > 0 {
				digest = emails[0].Body
			} else if response.Doctor == nil && !strings.Contains(digest, strings.TrimSpace(response.Digest.Body)) {
				t.Errorf("sam local does not show the digest as it is written:\n%s", digest)
			}
			if !strings.Contains(strings.ToLower(digest), want.names) || (want.leftOut != "" && strings.Contains(digest, want.leftOut)) {
				t.Errorf("want %q and not %q in:\n%s", want.names, want.leftOut, digest)
			}
		})
	}
}

// A tick is delivered once, so a sample with a coming Monday in it would silence that run,
// and a launch whose date has passed would stop being announced.
func TestSampleEventsHoldNoDateThatIsStillToCome(t *testing.T) {
	const firstRelease = "2026-12-31"
	files, err := filepath.Glob("../../events/*")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %v: %v", files, err)
	}
	for _, file := range files {
		event, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if date := regexp.MustCompile(`\d{4}-\d\d-\d\d`).Find(event); string(date) >= firstRelease {
			t.Errorf("%s holds the date %s", file, date)
		}
	}
}

func TestEventsThatMeanAsDeployed(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, "TABLEFIT_EXCLUDE=shop.*")
	for i, event := range []string{`{}`, `null`, ``, `{"demo": false, "dry_run": null}`} {
		if response := r.succeed(event); response.TablesAnalyzed != 1 {
			t.Errorf("%s: analysed %d tables, want 1", event, response.TablesAnalyzed)
		}
		r.wantEmails(i + 1)
	}
}

func TestEveryShapeOfATickIsTheSameTick(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic, withState)
	if r.succeed(thisTick).Duplicate {
		t.Error("the first delivery was taken for a duplicate")
	}
	for _, event := range []string{
		`{"scheduled_time": "2027-01-04T09:00:00+01:00"}`,
		`{"version": "0", "id": "a", "detail-type": "Scheduled Event", "source": "aws.scheduler", "account": "111111111111",
		  "time": "2027-01-04T08:00:00Z", "region": "us-east-1", "resources": ["arn"], "detail": "{}"}`,
		`{"version": "0", "id": "b", "detail-type": "Scheduled Event", "source": "aws.events", "time": "2027-01-04T08:00:00Z", "detail": {}}`,
	} {
		if !r.succeed(event).Duplicate {
			t.Errorf("not taken for a duplicate: %s", event)
		}
	}
	r.wantEmails(1)
	if r.succeed(`{"scheduled_time": "2027-01-11T08:00:00Z"}`).Duplicate {
		t.Error("the next tick was taken for a duplicate")
	}
}

func TestDryRunAskedForInOrBesideAnEnvelopeSendsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, withTopic)
	r.succeed(`{"detail-type": "Scheduled Event", "detail": "{\"dry_run\": true}"}`)
	r.succeed(`{"detail-type": "Scheduled Event", "detail": "{}", "dry_run": true}`)
	r.wantEmails(0)
}

func TestBadEventIsRefusedByNameBeforeAnyCall(t *testing.T) {
	r := newRig(t, withTopic, withState)
	for event, cause := range map[string]string{
		`{"dryrun": true}`:                  `unknown setting "dryrun"; did you mean dry_run?`,
		`{"dry_run": "yes"}`:                `dry_run: want true or false, not "yes"`,
		`{"demo": 1}`:                       `demo: want true or false`,
		`{"days": -3}`:                      `days: `,
		`{"topic_arn": "elsewhere"}`:        `unknown setting "topic_arn"`,
		`{"scheduled_time": "Monday"}`:      `scheduled_time: want a time`,
		`{"prices_file": "/opt/rates.csv"}`: `not a file in the function's own package`,
		`{"prices_file": "../rates.csv"}`:   `not a file in the function's own package`,
		`{"detail-type": "S3 Changed"}`:     `unknown setting "detail-type"`,
		`["orders"]`:                        `want a JSON object`,
	} {
		r.fail(event, cause)
	}
	if calls := r.cloud.Calls(); len(calls) > 0 {
		t.Errorf("AWS was called: %v", calls)
	}
}

func TestBadDeploymentIsRefusedByNameBeforeTheScan(t *testing.T) {
	for cause, environ := range map[string][]string{
		"TABLEFIT_TOPIC_ARN": {},
		"TABLEFIT_DAYS":      {withTopic, "TABLEFIT_DAYS=many"},
		"TABLEFIT_BUKET":     {withTopic, "TABLEFIT_BUKET=bucket"},
		"prices.csv":         {withTopic, "TABLEFIT_PRICES_FILE=prices.csv"},
	} {
		r := newRig(t, environ...)
		r.fail(`{}`, cause)
		if calls := r.cloud.Calls(); len(calls) > 0 {
			t.Errorf("%s: AWS was called: %v", cause, calls)
		}
	}
}
