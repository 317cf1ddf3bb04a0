package pricebook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
	"tablefit/test/fakepricing"
)

func serve(t *testing.T, handler http.Handler) aws.Config {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return aws.Config{
		Region: "us-west-2", BaseEndpoint: &server.URL, RetryMaxAttempts: 10,
		Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
}

// wantFallback checks that a book gives built-in prices, and one note with the reason.
func wantFallback(t *testing.T, book *Book, reason string) {
	t.Helper()
	if diff := cmp.Diff(virginia(t, Builtin()), virginia(t, book)); diff != "" {
		t.Error(diff)
	}
	if notes := book.Notes(); len(notes) != 1 || !strings.Contains(notes[0], reason) {
		t.Errorf("notes = %q, want one that says %q", notes, reason)
	}
}

func TestLiveRatesAreNotMixedUpWithTheirLookalikes(t *testing.T) {
	for _, region := range []string{"us-east-1", "eu-west-1", "xx-north-9"} {
		fake := fakepricing.New("us-west-2")
		fake.Products = slices.Concat(fake.Products, fakepricing.DynamoDB(region, 2), fakepricing.Keyspaces(region, 2))
		book := Builtin().WithLive(t.Context(), serve(t, fake))

		keyspaces := recommender.Prices{
			RequestUnit: pair{Read: 0.25e-6, Write: 1.25e-6}, UnitHour: pair{Read: 0.00026, Write: 0.0013},
			ReplicatedRequestUnit: 1.25e-6, ReplicatedUnitHour: 0.0013, StorageGBMonth: 0.5, AlarmMonth: 0.10,
			Source: advice.PriceSource{Name: "AWS Price List API", Date: fakepricing.Published},
		}
		standard, infrequent := keyspaces, keyspaces
		standard.Reserved = []recommender.ReservedTerm{
			{Years: 1, Upfront: pair{Read: 0.6, Write: 3}, Hourly: pair{Read: 0.00005, Write: 0.000256}},
			{Years: 3, Upfront: pair{Read: 0.72, Write: 3.6}, Hourly: pair{Read: 0.000032, Write: 0.000162}},
		}
		infrequent.RequestUnit, infrequent.UnitHour = pair{Read: 0.31e-6, Write: 1.56e-6}, pair{Read: 0.00032, Write: 0.00162}
		infrequent.ReplicatedRequestUnit, infrequent.ReplicatedUnitHour, infrequent.StorageGBMonth = 1.56e-6, 0.00162, 0.2

		got := []recommender.Prices{
			lookUp(t, book, analyzer.DynamoDB, region, analyzer.Standard),
			lookUp(t, book, analyzer.DynamoDB, region, analyzer.StandardIA),
			lookUp(t, book, analyzer.Keyspaces, region, analyzer.Standard),
		}
		if diff := cmp.Diff([]recommender.Prices{standard, infrequent, keyspaces}, got, nearly); diff != "" || book.Notes() != nil {
			t.Errorf("%s: notes %q\n%s", region, book.Notes(), diff)
		}
	}
}

func TestEachRegionIsFetchedOnceAndOnlyWhenNeeded(t *testing.T) {
	fake := fakepricing.New("us-east-1", "eu-west-1")
	book := Builtin().WithLive(t.Context(), serve(t, fake))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := book.Prices(analyzer.DynamoDB, "eu-west-1", analyzer.Standard); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	page := fakepricing.Call{ServiceCode: "AmazonDynamoDB", SigningRegion: "us-east-1"}
	if diff := cmp.Diff([]fakepricing.Call{page, page}, fake.Calls()); diff != "" {
		t.Error(diff)
	}
}

func TestFileWinsOverLiveRates(t *testing.T) {
	book, err := openText(t, "service,region,wru\ndynamodb,us-east-1,0.0000005\n")
	if err != nil {
		t.Fatal(err)
	}
	prices := virginia(t, book.WithLive(t.Context(), serve(t, &fakepricing.Server{Products: fakepricing.DynamoDB("us-east-1", 2)})))
	if prices.RequestUnit != (pair{Read: 0.25e-6, Write: 0.5e-6}) ||
		prices.Source.Name != "prices.csv (over AWS Price List API of 2026-11-25)" {
		t.Errorf("prices = %+v", prices)
	}
}

func TestDeniedAPIIsNotAskedAgainForEachRegion(t *testing.T) {
	fake := &fakepricing.Server{Denied: true}
	book := Builtin().WithLive(t.Context(), serve(t, fake))
	lookUp(t, book, analyzer.Keyspaces, "eu-west-1", analyzer.Standard)
	wantFallback(t, book, "pricing:GetProducts was denied")
	if calls := len(fake.Calls()); calls != 1 {
		t.Errorf("%d calls, want 1", calls)
	}
}

func TestBrokenAPIDoesNotGetTheScansRetries(t *testing.T) {
	var calls atomic.Int32
	book := Builtin().WithLive(t.Context(), serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		http.Error(w, "<html>no such service</html>", http.StatusInternalServerError)
	})))
	wantFallback(t, book, "Built-in prices stand in")
	if calls.Load() != 3 {
		t.Errorf("%d calls, want 3", calls.Load())
	}
}

func TestHungAPIDoesNotHangTheScan(t *testing.T) {
	config := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		// The server notices that the client has gone only once the body is read.
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	wantFallback(t, Builtin().withLive(t.Context(), config, 50*time.Millisecond), "did not answer in time")
}

func TestUnusableAnswerNeverBecomesAPrice(t *testing.T) {
	repriced := func(price map[string]string) []fakepricing.Product {
		products := fakepricing.DynamoDB("us-east-1", 2)
		products[0].Terms["OnDemand"]["offer"].Dimensions["paid"] = fakepricing.Dimension{EndRange: "Inf", Price: price}
		return products
	}
	for reason, products := range map[string][]fakepricing.Product{
		"lacks rru":                nil,
		"lacks rcu_hour":           fakepricing.DynamoDB("us-east-1", 2)[:12],
		"is 0, but should be near": repriced(map[string]string{"USD": "0.0000000000"}),
		"is NaN":                   repriced(map[string]string{"USD": "NaN"}),
		"no price in US dollars":   repriced(map[string]string{"CNY": "0.001"}),
		"is 160, but":              fakepricing.DynamoDB("us-east-1", 1e6),
		"two different prices":     slices.Concat(fakepricing.DynamoDB("us-east-1", 2), fakepricing.DynamoDB("us-east-1", 3)),
		"not in the form expected": {
			{
				ServiceCode: "AmazonDynamoDB",
				Product:     fakepricing.DynamoDB("us-east-1", 1)[0].Product, PublicationDate: "soon",
			},
		},
	} {
		t.Run(reason, func(t *testing.T) {
			fake := fakepricing.New("eu-west-1")
			fake.Products = append(fake.Products, products...)
			book := Builtin().WithLive(t.Context(), serve(t, fake))
			wantFallback(t, book, reason)
			if source := lookUp(t, book, analyzer.DynamoDB, "eu-west-1", analyzer.Standard).Source; source.Date != fakepricing.Published {
				t.Errorf("another region lost its live prices: %+v", source)
			}
		})
	}
}

func TestAPIIsCalledWhereItExistsInTheCallersPartition(t *testing.T) {
	for home, want := range map[string]string{
		"": "us-east-1", "sa-east-1": "us-east-1", "eu-west-1": "eu-central-1", "ap-northeast-1": "ap-south-1",
		"cn-north-1": "cn-northwest-1", "eusc-de-east-1": "eusc-de-east-1", "eu-isoe-west-1": "eu-isoe-west-1", "us-gov-west-1": "",
	} {
		fake := fakepricing.New("us-east-1")
		config := serve(t, fake)
		config.Region = home
		book := Builtin().WithLive(t.Context(), config)
		virginia(t, book)
		var got string
		if calls := fake.Calls(); len(calls) > 0 {
			got = calls[0].SigningRegion
		} else {
			wantFallback(t, book, "GovCloud has no Price List API")
		}
		if got != want {
			t.Errorf("from %q the call went to %q, want %q", home, got, want)
		}
	}
}

func TestRefreshUpdatesListedRegionsAndLosesNoOthers(t *testing.T) {
	table, notes, err := Refresh(t.Context(), serve(t, &fakepricing.Server{Products: fakepricing.DynamoDB("eu-west-1", 2)}))
	if err != nil {
		t.Fatal(err)
	}
	before, after := strings.Split(builtinTable, "\n"), strings.Split(table, "\n")
	before[slices.IndexFunc(before, func(line string) bool { return strings.HasPrefix(line, "dynamodb,eu-west-1,") })] =
		"dynamodb,eu-west-1,2026-11-25,0.00000025,0.00000125,0.00026,0.0013,0.00000125,0.0013,0.5," +
			"0.00000031,0.00000156,0.00032,0.00162,0.00000156,0.00162,0.2,0.6,0.00005,3,0.000256,0.72,0.000032,3.6,0.000162"
	if diff := cmp.Diff(before, after); diff != "" {
		t.Error(diff)
	}
	if len(notes) != len(builtinRows())-1 {
		t.Errorf("%d notes, want one for each other row", len(notes))
	}
}
