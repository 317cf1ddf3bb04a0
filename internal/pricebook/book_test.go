package pricebook

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

type pair = analyzer.PerDirection[float64]

var nearly = cmpopts.EquateApprox(1e-9, 0)

func lookUp(t *testing.T, book *Book, service analyzer.Service, region string, class analyzer.Class) recommender.Prices {
	t.Helper()
	prices, err := book.Prices(service, region, class)
	if err != nil {
		t.Fatal(err)
	}
	return prices
}

func virginia(t *testing.T, book *Book) recommender.Prices {
	t.Helper()
	return lookUp(t, book, analyzer.DynamoDB, "us-east-1", analyzer.Standard)
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want it to say %q", err, part)
		}
	}
}

func TestBuiltinPricesAreNotThoseFromBeforeTheOnDemandCut(t *testing.T) {
	want := recommender.Prices{
		RequestUnit: pair{Read: 0.125e-6, Write: 0.625e-6}, UnitHour: pair{Read: 0.00013, Write: 0.00065},
		ReplicatedRequestUnit: 0.625e-6, ReplicatedUnitHour: 0.00065, StorageGBMonth: 0.25, AlarmMonth: 0.10,
		Reserved: []recommender.ReservedTerm{
			{Years: 1, Upfront: pair{Read: 0.30, Write: 1.50}, Hourly: pair{Read: 0.000025, Write: 0.000128}},
			{Years: 3, Upfront: pair{Read: 0.36, Write: 1.80}, Hourly: pair{Read: 0.000016, Write: 0.000081}},
		},
		Source: advice.PriceSource{Name: "built-in AWS prices"},
	}
	if diff := cmp.Diff(want, virginia(t, Builtin()), nearly, cmpopts.IgnoreFields(advice.PriceSource{}, "Date")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryBuiltinRegionIsCompleteDatedAndPlausible(t *testing.T) {
	regions := map[analyzer.Service]int{}
	for where, builtin := range builtinRows() {
		regions[where.service]++
		for name, rate := range builtin.rates {
			if err := checkPlausible(name, rate); err != nil {
				t.Errorf("%s: %v", where, err)
			}
		}
		for _, class := range where.service.Limits().Classes {
			prices := lookUp(t, Builtin(), where.service, where.region, class)
			if !strings.HasPrefix(prices.Source.Date, "20") || prices.ReplicatedUnitHour == 0 {
				t.Errorf("%s, %s: %+v", where, class, prices)
			}
			if len(prices.Reserved) > 0 && (class == analyzer.StandardIA || where.service == analyzer.Keyspaces) {
				t.Errorf("%s, %s has reserved rates", where, class)
			}
		}
	}
	if regions[analyzer.DynamoDB] < 36 || regions[analyzer.Keyspaces] < 22 {
		t.Errorf("regions = %v, want at least 36 and 22", regions)
	}
}

func TestThreeYearTermIsNotOfferedWhereItIsNotSold(t *testing.T) {
	terms := lookUp(t, Builtin(), analyzer.DynamoDB, "us-east-2", analyzer.Standard).Reserved
	if len(terms) != 1 || terms[0].Years != 1 {
		t.Errorf("terms = %+v, want one year alone", terms)
	}
}

func TestMissingRatesAreNeverBorrowed(t *testing.T) {
	_, err := Builtin().Prices(analyzer.DynamoDB, "xx-north-9", analyzer.Standard)
	wantError(t, err, "xx-north-9", "prices-file")
	_, err = Builtin().Prices(analyzer.Keyspaces, "us-east-1", analyzer.StandardIA)
	wantError(t, err, "ia_rru")
}

func TestDiscountComesOffEveryRateAndIsNamed(t *testing.T) {
	book, err := Open(Options{DiscountPercent: 20})
	if err != nil {
		t.Fatal(err)
	}
	prices := virginia(t, book)
	got := []float64{
		prices.RequestUnit.Write, prices.UnitHour.Read, prices.ReplicatedUnitHour,
		prices.StorageGBMonth, prices.AlarmMonth, prices.Reserved[0].Upfront.Write,
	}
	if diff := cmp.Diff([]float64{0.5e-6, 0.000104, 0.00052, 0.20, 0.08, 1.20}, got, nearly); diff != "" {
		t.Error(diff)
	}
	if want := "built-in AWS prices, less a 20% discount"; prices.Source.Name != want {
		t.Errorf("source = %q, want %q", prices.Source.Name, want)
	}
}

func TestImpossibleDiscountIsRefused(t *testing.T) {
	for _, percent := range []float64{-1, 100, math.NaN()} {
		_, err := Open(Options{DiscountPercent: percent})
		wantError(t, err, "from 0 to under 100")
	}
}
