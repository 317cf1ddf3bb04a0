package fanout_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/delivery/state"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/scan/fanout"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/demo"
	"tablefit/recommender"
	"tablefit/test/fakedelivery"
)

var (
	now   = time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)
	shard = awssource.Shard{Account: "111111111111", Region: "us-east-1"}
	first = fanout.Task{Shard: shard}
)

// rig is a run of one shard.
type rig struct {
	fanout.Run
	t       *testing.T
	s3      *fakedelivery.Fake
	options scan.Options
	pricing fanout.Pricing
}

func defaultOptions(tb testing.TB) (scan.Options, fanout.Pricing) {
	tb.Helper()
	options, err := setup.Options(tb.Context(), config.Default(), now, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return options, fanout.Pricing{Book: options.Prices, Notes: options.LateNotes}
}

func newRig(t *testing.T, failures ...report.Failure) rig {
	t.Helper()
	r := rig{t: t, s3: fakedelivery.New()}
	r.options, r.pricing = defaultOptions(t)
	var err error
	r.Run, err = fanout.Create(t.Context(), state.New(r.s3.Config("us-east-1"), "bucket"),
		fanout.Inputs{Now: now, Failures: failures}, []awssource.Shard{shard})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// worker does what it is told to, and says that it stopped at next.
type worker struct {
	observe func(scan.Sink)
	next    awssource.Cursor
}

func (w worker) Observe(_ context.Context, sink scan.Sink) error {
	w.observe(sink)
	return nil
}

func (w worker) Next() awssource.Cursor { return w.next }

func skipping(name string, next awssource.Cursor) worker {
	return worker{next: next, observe: func(sink scan.Sink) { sink.Skip(report.Skipped{TableID: analyzer.TableID{Name: name}}) }}
}

func (r rig) job(w worker) fanout.Job {
	return fanout.Job{Start: func(awssource.Cursor) fanout.Worker { return w }, Options: r.options, Pricing: r.pricing, Began: now}
}

func (r rig) work(task fanout.Task, job fanout.Job) *fanout.Task {
	r.t.Helper()
	next, err := r.Work(r.t.Context(), task, job)
	if err != nil {
		r.t.Fatal(err)
	}
	return next
}

func (r rig) gather() report.Report {
	r.t.Helper()
	merged, err := r.Gather(r.t.Context(), r.options, r.pricing)
	if err != nil {
		r.t.Fatal(err)
	}
	return merged
}

func (r rig) wantFailure(service analyzer.Service, cause string) {
	r.t.Helper()
	scope := report.Scope{Account: shard.Account, Region: shard.Region, Service: service}
	if got := r.gather().Errors; len(got) != 1 || got[0].Scope != scope || !strings.Contains(got[0].Message, cause) {
		r.t.Errorf("want one failure of %+v with %q, got %+v", scope, cause, got)
	}
}

func TestEveryKindOfAdviceSurvivesTheTrip(t *testing.T) {
	r := newRig(t)
	partial, err := scan.Collect(t.Context(), demo.Fleet(now), r.options)
	if err != nil {
		t.Fatal(err)
	}
	if err := r.Put(t.Context(), shard, partial); err != nil {
		t.Fatal(err)
	}
	want, err := scan.Merge([]report.Report{partial}, r.options)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, r.gather(), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-before +after):\n%.3000s", diff)
	}
}

// gob would bring a pointer to zero back as nil, and leave out an unexported field.
func TestWhatIsStoredAsGobHasNoPointerOrHiddenField(t *testing.T) {
	var check func(path string, kind reflect.Type)
	check = func(path string, kind reflect.Type) {
		switch kind.Kind() {
		case reflect.Pointer, reflect.Interface:
			// That advice is taken out, and stored as JSON.
			if path != "Summary.IfPrepaid" {
				t.Errorf("%s is a %s", path, kind)
			}
		case reflect.Slice, reflect.Array, reflect.Map:
			check(path, kind.Elem())
		case reflect.Struct:
			for field := range kind.Fields() {
				if field.IsExported() {
					check(path+"."+field.Name, field.Type)
				} else if kind != reflect.TypeFor[time.Time]() {
					t.Errorf("%s.%s is not exported", path, field.Name)
				}
			}
		default:
		}
	}
	check("Summary", reflect.TypeFor[advice.Summary]())
	check("Prices", reflect.TypeFor[recommender.Prices]())
	check("Cursor", reflect.TypeFor[awssource.Cursor]())
}

func TestOfTwoTriesAtOnceOnlyOneCounts(t *testing.T) {
	r := newRig(t)
	stoppedEarly := awssource.Cursor{analyzer.DynamoDB: {After: "a"}}
	next := r.work(first, r.job(worker{observe: func(sink scan.Sink) {
		r.work(first, r.job(skipping("a", stoppedEarly)))
		skipping("a", nil).observe(sink)
		skipping("b", nil).observe(sink)
	}}))
	if next == nil {
		t.Fatal("the try that lost ended the shard, though the one that stands did not")
	}
	job := r.job(worker{})
	job.Start = func(from awssource.Cursor) fanout.Worker {
		if diff := cmp.Diff(stoppedEarly, from); diff != "" {
			t.Errorf("the second segment starts elsewhere (-want +got):\n%s", diff)
		}
		return skipping("b", nil)
	}
	if r.work(*next, job) != nil {
		t.Error("the shard did not end")
	}
	if merged := r.gather(); len(merged.Skipped) != 2 || !merged.Complete() {
		t.Errorf("want a and b once each, got %+v and %v", merged.Skipped, merged.Errors)
	}
}

func TestWriteThatCollidesOrLosesItsReplyStillStands(t *testing.T) {
	for _, fault := range []fakedelivery.Fault{
		{Status: http.StatusConflict, Code: "ConditionalRequestConflict"},
		{Status: http.StatusConflict, Code: "ConditionalRequestConflict", AfterEffect: true},
	} {
		r := newRig(t)
		fault.Action, fault.Times = "s3:PutObject", 1
		r.s3.Fail(fault)
		r.work(first, r.job(skipping("a", nil)))
		if merged := r.gather(); len(merged.Skipped) != 1 {
			t.Errorf("%+v: got %+v", fault, merged)
		}
	}
}

func TestLostSecondSegmentKeepsTheFirstAndNamesTheRest(t *testing.T) {
	r := newRig(t)
	next := r.work(first, r.job(skipping("a", awssource.Cursor{analyzer.Keyspaces: {}})))
	r.wantFailure(analyzer.Keyspaces, "not every table was read, because its worker left no result")
	if _, err := r.GiveUp(t.Context(), *next, "it crashed"); err != nil {
		t.Fatal(err)
	}
	r.wantFailure(analyzer.Keyspaces, "not every table was read, because it crashed")
	if skipped := r.gather().Skipped; len(skipped) != 1 {
		t.Errorf("the first segment's table is gone: %v", skipped)
	}
}

func TestGivingUpOnASegmentThatFinishedLosesNothing(t *testing.T) {
	r := newRig(t)
	r.work(first, r.job(skipping("a", awssource.Cursor{analyzer.Keyspaces: {}})))
	if next, err := r.GiveUp(t.Context(), first, "the reply was lost"); err != nil || next == nil || next.Segment != 1 {
		t.Errorf("want to go on with segment 1, got %+v, %v", next, err)
	}
}

func TestChainThatNeverFinishesEndsBeforeItsMinutesExpire(t *testing.T) {
	r := newRig(t)
	job, segments := r.job(skipping("a", awssource.Cursor{analyzer.DynamoDB: {}})), 0
	for task := &first; task != nil && segments < 100; segments++ {
		task = r.work(*task, job)
		job.Began = job.Began.Add(15 * time.Minute)
	}
	// Segments begin every quarter of an hour from 0 to 10 hours, and one more gives up.
	if segments != 41+1 {
		t.Errorf("%d segments ran", segments)
	}
	r.wantFailure(analyzer.DynamoDB, "over 10 hours")
}

func TestSegmentThatCannotBeUnderstoodIsReportedAsMissed(t *testing.T) {
	var newer bytes.Buffer
	if err := gob.NewEncoder(&newer).Encode(99); err != nil {
		t.Fatal(err)
	}
	for cause, body := range map[string][]byte{"format version 99": newer.Bytes(), "cannot be understood": []byte("rubbish")} {
		r := newRig(t)
		r.s3.SetObject("bucket/scratch/"+r.Name+"/legs/111111111111/us-east-1/0", body)
		r.wantFailure("", cause)
	}
}

func TestWhatThePlanCouldNotCoverIsReported(t *testing.T) {
	r := newRig(t, report.Failure{Message: "the accounts could not be listed"})
	r.work(first, r.job(skipping("a", nil)))
	if got := r.gather().Errors; len(got) != 1 || got[0].Message != "the accounts could not be listed" {
		t.Errorf("got %v", got)
	}
}

func TestFailingBucketIsTriedAgainAndNotTakenForAResult(t *testing.T) {
	r := newRig(t)
	job := r.job(worker{observe: func(sink scan.Sink) {
		keyspaces := config.Default()
		keyspaces.Services = []analyzer.Service{analyzer.Keyspaces}
		if err := setup.Narrow(demo.Fleet(now), keyspaces).Observe(t.Context(), sink); err != nil {
			t.Error(err)
		}
	}})
	r.s3.Fail(fakedelivery.Fault{Resource: "/prices/", Times: 1})
	if _, err := r.Work(t.Context(), first, job); err == nil || !strings.Contains(err.Error(), "/prices/") {
		t.Errorf("a worker without prices gives %v", err)
	}
	r.work(first, job)
	for _, resource := range []string{"/legs/", "/prices/", "/shards.json"} {
		r.s3.Fail(fakedelivery.Fault{Resource: resource, Times: 1})
		if _, err := r.Gather(t.Context(), r.options, r.pricing); err == nil || !strings.Contains(err.Error(), resource) {
			t.Errorf("a merge without %s gives %v", resource, err)
		}
	}
	if merged := r.gather(); len(merged.Tables) == 0 || !merged.Complete() {
		t.Errorf("the retry gives %+v and %v", merged.Totals, merged.Errors)
	}
}

func TestOwnedPlansAndTheMoveIntoTheFreeTierSurviveASplitRun(t *testing.T) {
	// Bursts of 16 writes a second cost $7.11 on-demand, and fit the free tier.
	traffic := analyzer.Traffic{}
	traffic.Read.Consumed = analyzer.Series{Start: now.Add(-2 * analyzer.Week), Step: time.Minute, Values: make([]float64, 14*1440)}
	traffic.Write.Consumed = traffic.Read.Consumed.Scaled(1)
	for minute := range traffic.Write.Consumed.Values {
		if minute%100 < 27 {
			traffic.Write.Consumed.Values[minute] = 16
		}
	}
	id := analyzer.TableID{Service: analyzer.DynamoDB, Account: shard.Account, Region: shard.Region, Name: "hobby"}
	plans := advice.AccountPlans{Account: "222222222222", Plans: []advice.OwnedPlan{{HourlyUSD: 40}}}
	source := worker{observe: func(sink scan.Sink) {
		sink.Own(plans)
		sink.Own(plans)
		sink.Table(analyzer.Observation{
			At: now, Traffic: []analyzer.Traffic{traffic},
			Table: analyzer.Table{TableID: id, Settings: analyzer.Settings{Mode: analyzer.OnDemand}},
		})
	}}
	r := newRig(t)
	r.work(first, r.job(source))
	split := r.gather()
	whole, err := scan.Run(t.Context(), source, r.options)
	if diff := cmp.Diff(whole, split, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	if split.Tables[0].Recommended.Mode != analyzer.Provisioned || len(split.SavingsPlans) != 1 {
		t.Errorf("%s %v", split.Tables[0].Reason, split.SavingsPlans)
	}
}
