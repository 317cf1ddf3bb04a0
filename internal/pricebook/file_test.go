package pricebook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/recommender"
)

func openText(t *testing.T, text string) (*Book, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prices.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	saved := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	if err := os.Chtimes(path, saved, saved); err != nil {
		t.Fatal(err)
	}
	return Open(Options{File: path})
}

func TestPartialRowGivesTheSamePricesHoweverItIsSaved(t *testing.T) {
	const plain = "service,region,rru,wru,wcu_hour\ndynamodb,us-east-1,,0.0000005,0.0006\n"
	want := virginia(t, Builtin())
	want.RequestUnit.Write, want.UnitHour.Write = 0.5e-6, 0.0006
	want.Source = advice.PriceSource{Name: "prices.csv (over built-in AWS prices of " + want.Source.Date + ")", Date: "2026-12-01"}
	for name, text := range map[string]string{
		"plain":            plain,
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR alone":         strings.ReplaceAll(plain, "\n", "\r"),
		"UTF-16 with tabs": "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(plain, ",", "\t"), ""), "\x00") + "\x00",
		"decimal commas":   "sep=;\nservice;region;wru;wcu_hour\ndynamodb;us-east-1;5,00E-07;0,0006\n",
		"title and gaps": "Our prices,,,\n\n,Region,Service,WCU " +
			"hour,WRU,Note,\n,,,,,,\n,US-EAST-1,DynamoDB,$0.0006,5E-07,\"agreed, in May\",\n",
		"tickets first":     "Our 19\" rack\nticket,service,region,wru,wcu_hour\n#4711,dynamodb,us-east-1,5e-7,0.0006\n",
		"row commented out": plain + "#dynamodb,us-east-1,,0.0000004,\n",
		"typed by hand":     "# rates\nservice, region, wru, wcu_hour\ndynamodb, \"us-east-1\", .0000005, 0.0006 ",
	} {
		t.Run(name, func(t *testing.T) {
			book, err := openText(t, text)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, virginia(t, book)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFileAddsARegionWithoutBorrowingTheRest(t *testing.T) {
	book, err := openText(t, "service,region,rru,wru,rcu_hour,wcu_hour,storage_gb_month\ndynamodb,xx-north-9,2e-7,1e-6,0.0002,0.001,0.4\n")
	if err != nil {
		t.Fatal(err)
	}
	want := recommender.Prices{
		RequestUnit: pair{Read: 2e-7, Write: 1e-6}, UnitHour: pair{Read: 0.0002, Write: 0.001},
		ReplicatedRequestUnit: 1e-6, ReplicatedUnitHour: 0.001, StorageGBMonth: 0.4, AlarmMonth: 0.10,
		Source: advice.PriceSource{Name: "prices.csv", Date: "2026-12-01"},
	}
	if diff := cmp.Diff(want, lookUp(t, book, analyzer.DynamoDB, "xx-north-9", analyzer.Standard)); diff != "" {
		t.Error(diff)
	}
	_, err = book.Prices(analyzer.DynamoDB, "xx-north-9", analyzer.StandardIA)
	wantError(t, err, "ia_rru", "prices-file")
}

func TestCopyOfTheBuiltinTableIsAValidFile(t *testing.T) {
	if _, err := openText(t, builtinTable); err != nil {
		t.Error(err)
	}
}

func TestFaultyFileIsRefusedWithItsCause(t *testing.T) {
	const head = "service,region,wru\n"
	for text, want := range map[string]string{
		head + "dynamodb,us-east-1,0.625":                            "line 2: wru is 0.625, but should be near 0.000000625",
		head + "dynamodb,us-east-1,0.00":                             "not rounded",
		head + "dynamodb,us-east-1,-6e-7":                            "should be near",
		head + "dynamodb,us-east-1,NaN":                              "should be near",
		head + "dynamodb,us-east-1,€0.0000006":                       "not a price in US dollars",
		head + "dynamodb,us-east-1,6e-7,1":                           "has no header",
		head + "dynamo,us-east-1,6e-7":                               "dynamodb or keyspaces",
		head + "dynamodb,N. Virginia,6e-7":                           "such as us-east-1",
		head + "dynamodb,us-eats-1,6e-7":                             "us-eats-1 also needs rru, rcu_hour, wcu_hour, storage_gb_month",
		head + "dynamodb,us-east-1,6e-7\ndynamodb,us-east-1,5e-7":    "line 3: a second row",
		"service,region,res_1yr_wcu_upfront\ndynamodb,us-east-1,150": "not for 100",
		"service,region,res_3yr_wcu_upfront\ndynamodb,us-east-2,1.8": "also needs res_3yr_rcu_upfront",
		"service,region,wur\ndynamodb,us-east-1,6e-7":                `unknown column "wur"`,
		"service,region,wru,WRU\n":                                   "appears twice",
		head:                                                         "no row of prices",
		"":                                                           "no header",
		strings.Repeat("x", 2<<20):                                   "over 1 MB",
	} {
		_, err := openText(t, text)
		wantError(t, err, "prices.csv", want)
	}
}

func TestOpenQuotationMarkSwallowsNoRow(t *testing.T) {
	_, err := openText(t, "service,region,wru,note\ndynamodb,us-east-2,5e-7,\"agreed\ndynamodb,us-east-1,5e-7,\n")
	wantError(t, err, "line 2", "quotation mark")
}

func FuzzTable(f *testing.F) {
	f.Add("service,region,rru,note\ndynamodb,us-east-1,$1e-7,\"a\"\n")
	f.Add("Title\r\nRegion;Service;WCU hour;alarm_month\r\neu-west-1;keyspaces;0,0006;\r\n# end")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := parseTable(text, "prices.csv", checkPlausible)
		for where, row := range rows {
			for name, rate := range row.rates {
				if !(rate > 0 && rate < 100) {
					t.Errorf("%s of %s is %v", name, where, rate)
				}
			}
		}
	})
}
