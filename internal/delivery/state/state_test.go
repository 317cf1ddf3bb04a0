package state_test

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/google/go-cmp/cmp"

	"tablefit/internal/delivery/history"
	"tablefit/internal/delivery/state"
	"tablefit/test/fakedelivery"
	"tablefit/test/tools"
)

const sentPath = "bucket/state/sent/111122223333/us-east-1/text.json"

var (
	topic = arn.ARN{Partition: "aws", Service: "sns", Region: "us-east-1", AccountID: "111122223333", Resource: "text"}
	tick  = time.Date(2027, 1, 4, 8, 0, 0, 0, time.UTC)
)

func storeWith(t *testing.T, path, file string) (*state.Store, *fakedelivery.Fake) {
	t.Helper()
	body, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	fake := fakedelivery.New()
	fake.SetObject(path, body)
	return state.New(fake.Config("us-east-1"), "bucket"), fake
}

func after(wait time.Duration) func() time.Time {
	return func() time.Time { return tick.Add(wait) }
}

func TestVersion1OpensAndLosesNoField(t *testing.T) {
	store, fake := storeWith(t, sentPath, "testdata/sent-v1.json")
	stored := func() (document any) {
		if err := json.Unmarshal(fake.Objects()[sentPath].Body, &document); err != nil {
			t.Fatal(err)
		}
		return document
	}
	want := stored()
	sent, err := store.Sent(t.Context(), topic, "")
	if err == nil {
		err = sent.Replace(t.Context(), sent.History)
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, stored()); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1OfTheLeaseStandsUntilItExpiresAndKeepsItsTicks(t *testing.T) {
	store, _ := storeWith(t, "bucket/state/lease.json", "testdata/lease-v1.json")
	if _, err := store.Acquire(t.Context(), after(44*time.Second)); !errors.Is(err, state.ErrHeld) {
		t.Fatalf("got %v, want ErrHeld", err)
	}
	lease, err := store.Acquire(t.Context(), after(45*time.Second))
	if err != nil {
		t.Fatal(err)
	}
	if !lease.Delivered(state.Delivery{Tick: tick, Topic: topic.String()}) {
		t.Error("the delivered tick was forgotten")
	}
}

func TestTheOldestDeliveriesMakeRoom(t *testing.T) {
	lease, err := state.New(fakedelivery.New().Config("us-east-1"), "bucket").Acquire(t.Context(), after(0))
	if err != nil {
		t.Fatal(err)
	}
	delivery := func(day int) state.Delivery { return state.Delivery{Tick: tick.AddDate(0, 0, day)} }
	for day := range 151 {
		if err := lease.Record(t.Context(), delivery(day)); err != nil {
			t.Fatal(err)
		}
	}
	if lease.Delivered(delivery(0)) || !lease.Delivered(delivery(1)) || !lease.Delivered(delivery(150)) {
		t.Error("want the last 150 deliveries and no more")
	}
}

// refusesStaleWrites has two runs read the same history, first a missing one and then a stored one.
func refusesStaleWrites(t *testing.T, store *state.Store) {
	t.Helper()
	for _, coverage := range []history.Coverage{history.AllRead, history.PartlyRead} {
		sent, err := store.Sent(t.Context(), topic, "")
		if err == nil {
			err = sent.Replace(t.Context(), history.History{Coverage: coverage})
		}
		if err != nil {
			t.Fatal(err)
		}
		if sent.Replace(t.Context(), history.History{Coverage: history.NoTables}) == nil {
			t.Error("a stale write was accepted")
		}
		if now, err := store.Sent(t.Context(), topic, ""); err != nil || now.Coverage != coverage {
			t.Errorf("got %q and %v, want %q", now.Coverage, err, coverage)
		}
	}
}

func TestAStaleWriteIsRefused(t *testing.T) {
	refusesStaleWrites(t, state.New(fakedelivery.New().Config("us-east-1"), "bucket"))
}

func TestAStaleWriteIsRefusedByMotoToo(t *testing.T) {
	config := tools.Config(tools.StartMoto(t))
	if _, err := s3.NewFromConfig(config).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("bucket")}); err != nil {
		t.Fatal(err)
	}
	refusesStaleWrites(t, state.New(config, "bucket"))
}

func TestTheReportsLinkStaysInItsPartition(t *testing.T) {
	empty := func(io.Writer) error { return nil }
	for partition, want := range map[string]string{
		"aws-cn":  "https://console.amazonaws.cn/s3/object/bucket?region=cn-north-1&prefix=reports/run/report.html",
		"aws-iso": "",
	} {
		full, err := state.New(fakedelivery.New().Config("cn-north-1"), "bucket").SaveReport(t.Context(), "run", partition, empty, empty)
		if err != nil || full.Link != want {
			t.Errorf("%s: got %q and %v, want %q", partition, full.Link, err, want)
		}
	}
}
