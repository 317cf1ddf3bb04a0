package awssource

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"tablefit/analyzer"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

const sessionName = "tablefit"

// run is the state of one call to Observe.
type run struct {
	Source
	sink scan.Sink
	// screen is nil if every table is read in full.
	screen scan.Screen
	caller arn.ARN
	window window
	// advising has a slot for each processor, because the sink works out the advice.
	advising chan struct{}
	decoders decoders
	// trial is nil in a scan.
	trial *trial

	accounts memo[string, *account]
	pacers   memo[Shard, *pacer]
	clients  memo[report.Scope, *scopeClient]
	// recorders are shared by the services of an account and region.
	recorders memo[Shard, func() analyzer.ConfigRecording]
	owners    memo[Shard, func() (map[analyzer.TableID]analyzer.Owner, error)]
}

// account is what the regions of one account share.
type account struct {
	credentials aws.CredentialsProvider
	// principal is who the calls are made as.
	principal string
	// assumeRole assumes the role, once. Its error is worded for the owner.
	assumeRole func() error
	regions    func() regionList
	tagPace    *tagPace
}

// assumedRole is the credentials of a role in another account.
type assumedRole struct {
	*aws.CredentialsCache
	account string
}

// scopeClient calls one service, and its metrics and auto scaling, in one account and region.
type scopeClient struct {
	report.Scope
	account *account
	catalog catalog
	scaling *applicationautoscaling.Client
	metrics *metricReader
	logs    *logReader
	note    func(string)
	// These are read once, when they are first needed.
	names        func() ([]string, error)
	targets      func() (map[awstable.TargetKey]awstable.Target, error)
	operations   func() map[operationsKey][]string
	quotas       func() analyzer.Quotas
	recording    func() analyzer.ConfigRecording
	legacyGlobal func() []string
}

// newRun keeps ctx for the listings that many tables share, so that they last as long as the run.
func (s *Source) newRun(ctx context.Context, caller arn.ARN, sink scan.Sink) *run {
	r := &run{
		Source: *s, sink: sink, caller: caller, window: newWindow(s.settings, s.now),
		advising: make(chan struct{}, runtime.GOMAXPROCS(0)), decoders: newDecoders(),
	}
	r.denials = &Denials{}
	// Whoever names a table wants all that is known of it.
	if len(s.settings.Filter.Tables) == 0 {
		r.screen, _ = sink.(scan.Screen)
	}
	r.accounts.create = func(id string) *account { return r.newAccount(ctx, id) }
	r.pacers.create = func(Shard) *pacer { return newPacer(s.pointsPerSecond * s.settings.QuotaPercent / 100) }
	r.clients.create = func(scope report.Scope) *scopeClient { return r.newScopeClient(ctx, scope) }
	r.recorders.create = func(shard Shard) func() analyzer.ConfigRecording {
		return sync.OnceValue(func() analyzer.ConfigRecording {
			scope := report.Scope{Account: shard.Account, Region: shard.Region, Service: analyzer.DynamoDB}
			return r.recording(ctx, r.clients.get(scope))
		})
	}
	r.owners.create = func(shard Shard) func() (map[analyzer.TableID]analyzer.Owner, error) {
		return sync.OnceValues(func() (map[analyzer.TableID]analyzer.Owner, error) {
			return r.listOwners(ctx, r.configIn(shard.Region, r.accounts.get(shard.Account).credentials, r.timeouts.call))
		})
	}
	return r
}

func (r *run) newAccount(ctx context.Context, id string) *account {
	created := &account{
		credentials: r.config.Credentials, principal: r.caller.String(),
		assumeRole: func() error { return nil }, tagPace: newTagPace(),
	}
	created.regions = sync.OnceValue(func() regionList { return r.regionsOf(ctx, created) })
	if id == r.caller.AccountID {
		return created
	}
	resource := "role/" + strings.Trim(r.settings.RoleName, "/")
	role := arn.ARN{Partition: r.caller.Partition, Service: "iam", AccountID: id, Resource: resource}.String()
	created.principal = role
	tokens := sts.NewFromConfig(r.homeConfig())
	assumed := aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(tokens, role,
		func(options *stscreds.AssumeRoleOptions) {
			options.RoleSessionName = sessionName
			if r.settings.ExternalID != "" {
				options.ExternalID = &r.settings.ExternalID
			}
		}))
	created.credentials = assumedRole{CredentialsCache: assumed, account: id}
	created.assumeRole = sync.OnceValue(func() error {
		if _, err := created.credentials.Retrieve(ctx); err != nil {
			return fmt.Errorf("cannot assume %s: %s", role, explain(err, r.caller.String()))
		}
		return nil
	})
	return created
}

func (r *run) newScopeClient(ctx context.Context, scope report.Scope) *scopeClient {
	account := r.accounts.get(scope.Account)
	config := r.configIn(scope.Region, account.credentials, r.timeouts.call)
	s := &scopeClient{
		Scope: scope, account: account, note: r.sink.Note, scaling: applicationautoscaling.NewFromConfig(config),
		logs:      newLogReader(r.logCallsPerSecond),
		recording: r.recorders.get(Shard{Account: scope.Account, Region: scope.Region}),
		metrics: &metricReader{
			client:   cloudwatch.NewFromConfig(r.configIn(scope.Region, account.credentials, r.timeouts.metricsCall)),
			pacer:    r.pacers.get(Shard{Account: scope.Account, Region: scope.Region}),
			decoders: r.decoders, meter: r.sink.Meter, namespace: awsname.MetricNamespace(scope.Service), now: r.now,
		},
	}
	if scope.Service == analyzer.Keyspaces {
		s.catalog = keyspacesCatalog{client: keyspaces.NewFromConfig(config), metrics: s.metrics}
	} else {
		s.catalog = &dynamoCatalog{
			client: dynamodb.NewFromConfig(config), pace: account.tagPace, sampled: r.trial != nil && !r.chosenByTags(),
			listing: sync.OnceValues(func() (map[string]map[string]string, error) { return listTags(ctx, config) }),
		}
	}
	s.targets = sync.OnceValues(func() (map[awstable.TargetKey]awstable.Target, error) {
		return s.readTargets(ctx, r.now)
	})
	s.operations = sync.OnceValue(func() map[operationsKey][]string { return s.throttledOperations(ctx) })
	s.quotas = sync.OnceValue(func() analyzer.Quotas { return r.quotas(ctx, s) })
	s.legacyGlobal = sync.OnceValue(func() []string { return r.legacyGlobalTables(ctx, s) })
	s.names = sync.OnceValues(func() ([]string, error) {
		names, err := s.catalog.list(ctx)
		return distinct(names), err
	})
	return s
}

func (s *scopeClient) explain(err error) string {
	return explain(err, s.account.principal)
}

// explainRefusal leaves out AWS's own words, which name the table, so that a note about
// many tables is one note.
func (s *scopeClient) explainRefusal(err error) string {
	if denied(err) {
		return fmt.Sprintf("%s was denied %s", s.account.principal, actionOf(innermostCall(err)))
	}
	return s.explain(err)
}

func (s *scopeClient) String() string {
	return fmt.Sprintf("%s in %s of account %s", s.Service.Title(), s.Region, s.Account)
}

// memo creates the value for each key once.
type memo[Key comparable, Value any] struct {
	create func(Key) Value

	mutex  sync.Mutex
	values map[Key]Value
}

func (m *memo[Key, Value]) get(key Key) Value {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.values == nil {
		m.values = map[Key]Value{}
	}
	if _, created := m.values[key]; !created {
		m.values[key] = m.create(key)
	}
	return m.values[key]
}
