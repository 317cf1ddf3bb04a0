package awssource

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
)

// timeouts say how long a call may take, and how long to wait before trying it again.
type timeouts struct {
	// call and metricsCall limit one attempt. A page of metrics is far the slowest.
	call, metricsCall time.Duration
	maxBackoff        time.Duration
}

var defaultTimeouts = timeouts{call: 15 * time.Second, metricsCall: time.Minute, maxBackoff: 5 * time.Second}

const (
	// attempts outlast a spell of throttling. AWS_MAX_ATTEMPTS overrides the figure.
	attempts = 8
	// fewAttempts are for a call that the scan can do without, and for failures that are
	// slow to show or unlikely to pass.
	fewAttempts = 3
	// retryBudget lets some 200 calls use all their attempts before a client stops retrying
	// and the rest fail fast. With the SDK's own, one bad second would fail a whole region.
	retryBudget = 20_000
	// budgetEarned by each success keeps a client retrying while some calls get through.
	budgetEarned = 30
	// pageBytes holds a full page of metrics: 100,800 times and values of up to 19 bytes together.
	pageBytes = 2 << 20
)

// withConnectionPool gives all clients one pool, large enough for the calls that describe tables.
func withConnectionPool(config aws.Config) aws.Config {
	if config.HTTPClient == nil {
		config.HTTPClient = awshttp.NewBuildableClient()
	}
	if buildable, standard := config.HTTPClient.(*awshttp.BuildableClient); standard {
		config.HTTPClient = buildable.WithTransportOptions(func(transport *http.Transport) {
			transport.MaxIdleConnsPerHost = describeCalls
		})
	}
	return config
}

// homeConfig is for the calls that are about no one region.
func (s *Source) homeConfig() aws.Config {
	return s.configIn(s.homeRegion(), s.config.Credentials, s.timeouts.call)
}

// homeRegion is empty if neither the configuration nor the settings name a region.
func (s *Source) homeRegion() string {
	if s.settings.InAllRegions() {
		return s.config.Region
	}
	return cmp.Or(s.config.Region, s.settings.Regions[0])
}

// WithTimeouts gives calls outside a scan the time limits and retries of those within one.
func WithTimeouts(config aws.Config, region string) aws.Config {
	// A scan's own configuration has them already.
	if _, has := config.HTTPClient.(bufferingClient); has && config.Region == region {
		return config
	}
	source := Source{config: withConnectionPool(config), timeouts: defaultTimeouts}
	return source.configIn(region, config.Credentials, source.timeouts.call)
}

func (s *Source) configIn(region string, credentials aws.CredentialsProvider, timeout time.Duration) aws.Config {
	config := s.config.Copy()
	config.Region, config.Credentials = region, credentials
	config.HTTPClient = bufferingClient{client: s.config.HTTPClient, timeout: timeout}
	config.Retryer = func() aws.Retryer {
		return retryer{retry.NewStandard(func(options *retry.StandardOptions) {
			options.MaxAttempts, options.MaxBackoff = attempts, s.timeouts.maxBackoff
			options.RateLimiter, options.NoRetryIncrement = ratelimit.NewTokenRateLimit(retryBudget), budgetEarned
			options.Retryables = append(slices.Clone(options.Retryables), renewing(credentials))
		})}
	}
	if s.denials == nil {
		return config
	}
	role, _ := credentials.(assumedRole)
	return s.denials.Watch(config, role.account)
}

// retryer gives up sooner on a call that gets no answer at all, or whose credentials
// are still expired after they were renewed.
type retryer struct {
	*retry.Standard
}

func (r retryer) RetryDelay(attempt int, err error) (time.Duration, error) {
	if _, timedOut := errors.AsType[timeoutError](err); (timedOut || expired(err)) && attempt >= fewAttempts {
		return 0, err
	}
	return r.Standard.RetryDelay(attempt, err)
}

// sparing is for a call that the scan can do without. It waits out throttling, but tries only
// once more after any other failure, and at once.
type sparing struct {
	aws.Retryer
}

func (s sparing) RetryDelay(attempt int, err error) (time.Duration, error) {
	switch {
	case throttled(err):
		return s.Retryer.RetryDelay(attempt, err)
	case attempt > 1:
		return 0, err
	default:
		return 0, nil
	}
}

// renewing retries with fresh credentials when AWS says that they expired sooner than
// the cache expected.
func renewing(credentials aws.CredentialsProvider) retry.IsErrorRetryableFunc {
	return func(err error) aws.Ternary {
		cache, cached := credentials.(interface{ Invalidate() })
		if !cached || !expired(err) {
			return aws.UnknownTernary
		}
		cache.Invalidate()
		return aws.TrueTernary
	}
}

// bufferingClient reads each answer to its end within a time limit. The SDK has no limit of
// its own, and would not retry an answer that breaks off halfway.
type bufferingClient struct {
	client  aws.HTTPClient
	timeout time.Duration
}

func (b bufferingClient) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), b.timeout)
	defer cancel()
	response, err := b.client.Do(request.WithContext(ctx))
	if err == nil {
		defer response.Body.Close()
		body := newBody(response.ContentLength)
		_, err = body.ReadFrom(response.Body)
		response.Body = body
	}
	switch {
	case err == nil:
		return response, nil
	case ctx.Err() != nil && request.Context().Err() == nil:
		return nil, timeoutError(b.timeout)
	default:
		return nil, err
	}
}

// pageBuffers are used again, since pages of metrics are most of what a scan allocates.
var pageBuffers = sync.Pool{New: func() any { return bytes.NewBuffer(make([]byte, 0, pageBytes)) }}

// bufferedBody is an answer in memory.
type bufferedBody struct {
	*bytes.Buffer
	pooled bool
}

func newBody(length int64) *bufferedBody {
	if length < pageBytes/8 {
		return &bufferedBody{Buffer: bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))}
	}
	return &bufferedBody{Buffer: pageBuffers.Get().(*bytes.Buffer), pooled: true}
}

func (b *bufferedBody) Close() error {
	if b.pooled {
		b.Reset()
		pageBuffers.Put(b.Buffer)
		*b = bufferedBody{Buffer: new(bytes.Buffer)}
	}
	return nil
}

// timeoutError is an attempt that got no answer in time.
type timeoutError time.Duration

func (e timeoutError) Error() string { return "no answer within " + time.Duration(e).String() }

// Timeout tells the SDK's retryer what kind of error this is.
func (timeoutError) Timeout() bool { return true }
