package pricebook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/smithy-go"
)

const liveSource = "AWS Price List API"

// Live rates seldom differ from the built-in ones, so they are not worth a long wait.
const (
	liveTimeout = 5 * time.Second
	liveBackoff = 200 * time.Millisecond
)

// WithLive returns a book that lays the Price List API's rates over the built-in ones. It
// asks once for each region and service, when first needed and for as long as ctx lasts.
// Where that fails, the book goes on without and says so in Notes.
func (b *Book) WithLive(ctx context.Context, config aws.Config) *Book {
	return b.withLive(ctx, config, liveTimeout)
}

func (b *Book) withLive(ctx context.Context, config aws.Config, timeout time.Duration) *Book {
	book := *b
	book.live = &liveRates{rows: map[market]row{}, fetch: func(where market) (row, error) {
		client, err := newClient(config, liveBackoff)
		if err != nil {
			return row{}, err
		}
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		products, err := listProducts(ctx, client, where)
		if err != nil {
			return row{}, err
		}
		return rowOf(where, products)
	}}
	return &book
}

// Notes says where live rates could not be used, and why. Call it after the run.
func (b *Book) Notes() []string {
	b.live.mutex.Lock()
	defer b.live.mutex.Unlock()
	return slices.Clone(b.live.notes)
}

// liveRates remembers every answer, failures included, so that one run has one set of prices.
type liveRates struct {
	mutex sync.Mutex
	// fetch is nil in a book that stays offline, or has given up.
	fetch func(market) (row, error)
	rows  map[market]row
	notes []string
}

// row is empty where there are no live rates.
func (l *liveRates) row(where market) row {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if known, asked := l.rows[where]; asked || l.fetch == nil {
		return known
	}
	fetched, err := l.fetch(where)
	l.rows[where] = fetched
	if errors.Is(err, errUnusable) {
		l.notes = append(l.notes, fmt.Sprintf("Live prices were not used for %s, because %v.", where, err))
	} else if err != nil {
		// An API that is denied or down would fail again, and cost the wait for every region.
		l.fetch = nil
		l.notes = append(l.notes, "Built-in prices stand in for live ones, because "+explain(err)+".")
	}
	return fetched
}

// explain leaves out the SDK's request ids, so that the same failure gives the same note.
func explain(err error) string {
	refusal, refused := errors.AsType[smithy.APIError](err)
	switch {
	case errors.Is(err, errNoEndpoint):
		return err.Error()
	case errors.Is(err, context.DeadlineExceeded):
		return "the Price List API did not answer in time"
	case refused && strings.HasPrefix(refusal.ErrorCode(), "AccessDenied"):
		return "pricing:GetProducts was denied"
	case refused:
		return fmt.Sprintf("the Price List API answered with the error %q", refusal.ErrorCode())
	default:
		return "the Price List API could not be reached or read"
	}
}

var errNoEndpoint = errors.New("GovCloud has no Price List API")

func newClient(config aws.Config, backoff time.Duration) (*pricing.Client, error) {
	region, err := endpointRegion(config.Region)
	if err != nil {
		return nil, err
	}
	return pricing.NewFromConfig(config, func(options *pricing.Options) {
		options.Region = region
		// The caller's retries are tuned for metrics, which a scan cannot do without.
		options.RetryMaxAttempts = 0
		options.Retryer = retry.NewStandard(func(standard *retry.StandardOptions) { standard.MaxBackoff = backoff })
	}), nil
}

// endpointRegion picks the nearest of the API's few regions that the caller's credentials
// are good for. Each lists the prices of its whole partition.
func endpointRegion(home string) (string, error) {
	if strings.HasPrefix(home, "us-gov-") {
		return "", errNoEndpoint
	}
	for _, endpoint := range []struct{ prefix, region string }{
		{"cn-", "cn-northwest-1"}, {"eusc-", "eusc-de-east-1"},
		{"us-iso-", "us-iso-east-1"}, {"us-isob-", "us-isob-east-1"},
		{"eu-isoe-", "eu-isoe-west-1"}, {"us-isof-", "us-isof-south-1"},
		{"eu-", "eu-central-1"}, {"ap-", "ap-south-1"},
	} {
		if strings.HasPrefix(home, endpoint.prefix) {
			return endpoint.region, nil
		}
	}
	return "us-east-1", nil
}
