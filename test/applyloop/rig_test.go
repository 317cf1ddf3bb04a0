// Package applyloop_test applies advice as an owner would: it scans tables in moto, applies
// the change with the real AWS CLI or OpenTofu, and scans again. CDK code is synthesised.
package applyloop_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/internal/output/changes"
	"tablefit/internal/pricebook"
	"tablefit/internal/scan"
	"tablefit/internal/source/awssource"
	"tablefit/recommender"
	"tablefit/test/fakeaws"
	"tablefit/test/tools"
)

// account keeps tables and auto scaling in moto. Metrics come from the fake, because moto
// takes half a minute to serve two weeks of one series.
type account struct {
	*fakeaws.Server
	tables  *dynamodb.Client
	scaling *scaling.Client
}

func startAccount(t *testing.T) account {
	t.Helper()
	moto := tools.StartMoto(t)
	address, err := url.Parse(moto)
	if err != nil {
		t.Fatal(err)
	}
	a := account{
		Server: fakeaws.Start(t, fakeaws.World{}),
		tables: dynamodb.NewFromConfig(tools.Config(moto)), scaling: scaling.NewFromConfig(tools.Config(moto)),
	}
	forward := httputil.NewSingleHostReverseProxy(address)
	a.Mount("dynamodb", forward)
	a.Mount("application-autoscaling", a.cascading(t, forward))
	return a
}

// cascading deletes a target's policies and actions with it, as AWS does and moto does not.
func (a account) cascading(t *testing.T, moto http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if path.Ext(r.Header.Get("X-Amz-Target")) == ".DeregisterScalableTarget" {
			var body bytes.Buffer
			var target scaling.DeregisterScalableTargetInput
			err := json.NewDecoder(io.TeeReader(r.Body, &body)).Decode(&target)
			if err = errors.Join(err, a.deleteAttached(r.Context(), target)); err != nil {
				t.Errorf("cascade: %v", err)
			}
			r.Body = io.NopCloser(io.MultiReader(&body, r.Body))
		}
		moto.ServeHTTP(w, r)
	}
}

func (a account) deleteAttached(ctx context.Context, target scaling.DeregisterScalableTargetInput) error {
	namespace, resource, dimension := target.ServiceNamespace, target.ResourceId, target.ScalableDimension
	policies, err := a.scaling.DescribeScalingPolicies(ctx, &scaling.DescribeScalingPoliciesInput{ServiceNamespace: namespace, ScalableDimension: dimension})
	if err != nil {
		return err
	}
	for _, policy := range policies.ScalingPolicies {
		if *policy.ResourceId == *resource {
			if _, err := a.scaling.DeleteScalingPolicy(ctx, &scaling.DeleteScalingPolicyInput{
				ServiceNamespace: namespace, ResourceId: resource, ScalableDimension: dimension, PolicyName: policy.PolicyName,
			}); err != nil {
				return err
			}
		}
	}
	actions, err := a.scaling.DescribeScheduledActions(ctx, &scaling.DescribeScheduledActionsInput{
		ServiceNamespace: namespace, ResourceId: resource, ScalableDimension: dimension,
	})
	if err != nil {
		return err
	}
	for _, action := range actions.ScheduledActions {
		if _, err := a.scaling.DeleteScheduledAction(ctx, &scaling.DeleteScheduledActionInput{
			ServiceNamespace: namespace, ResourceId: resource, ScalableDimension: dimension, ScheduledActionName: action.ScheduledActionName,
		}); err != nil {
			return err
		}
	}
	return nil
}

// create makes the table through the SDK, without any of the code under test. Capacity on
// an on-demand table becomes stale auto scaling.
func (a account) create(t *testing.T, table fakeaws.Table) {
	t.Helper()
	a.Put(table)
	settings := table.Settings
	provisioned := func(throughput analyzer.Throughput) *types.ProvisionedThroughput {
		if settings.Mode == analyzer.OnDemand {
			return nil
		}
		return &types.ProvisionedThroughput{
			ReadCapacityUnits: new(int64(throughput.Read.Standing())), WriteCapacityUnits: new(int64(throughput.Write.Standing())),
		}
	}
	key := []types.KeySchemaElement{{AttributeName: aws.String("id"), KeyType: types.KeyTypeHash}}
	input := &dynamodb.CreateTableInput{
		TableName: &table.Name, KeySchema: key, BillingMode: types.BillingModeProvisioned, ProvisionedThroughput: provisioned(settings.Throughput),
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: aws.String("id"), AttributeType: types.ScalarAttributeTypeS}},
	}
	if settings.Mode == analyzer.OnDemand {
		input.BillingMode = types.BillingModePayPerRequest
	}
	for _, index := range settings.Indexes {
		input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: &index.Name, KeySchema: key, ProvisionedThroughput: provisioned(index.Throughput),
			Projection: &types.Projection{ProjectionType: types.ProjectionTypeAll},
		})
	}
	if _, err := a.tables.CreateTable(t.Context(), input); err != nil {
		t.Fatal(err)
	}
	for _, part := range settings.Parts() {
		for direction, capacity := range map[string]analyzer.Capacity{"Read": settings.Of(part).Read, "Write": settings.Of(part).Write} {
			if capacity.Target > 0 {
				a.autoScale(t, table.Name, part.Index, direction, capacity)
			}
		}
	}
}

func (a account) autoScale(t *testing.T, table, index, direction string, capacity analyzer.Capacity) {
	t.Helper()
	const namespace = scalingtypes.ServiceNamespaceDynamodb
	resource, kind := "table/"+table, "table"
	if index != "" {
		resource, kind = resource+"/index/"+index, "index"
	}
	dimension := scalingtypes.ScalableDimension("dynamodb:" + kind + ":" + direction + "CapacityUnits")
	_, targetErr := a.scaling.RegisterScalableTarget(t.Context(), &scaling.RegisterScalableTargetInput{
		ServiceNamespace: namespace, ResourceId: &resource, ScalableDimension: dimension,
		MinCapacity: new(int32(capacity.Min)), MaxCapacity: new(int32(capacity.Max)),
	})
	_, err := a.scaling.PutScalingPolicy(t.Context(), &scaling.PutScalingPolicyInput{
		ServiceNamespace: namespace, ResourceId: &resource, ScalableDimension: dimension,
		PolicyName: aws.String("the owner's policy"), PolicyType: scalingtypes.PolicyTypeTargetTrackingScaling,
		TargetTrackingScalingPolicyConfiguration: &scalingtypes.TargetTrackingScalingPolicyConfiguration{
			TargetValue: &capacity.Target, ScaleInCooldown: new(int32(capacity.ScaleInSeconds)),
			PredefinedMetricSpecification: &scalingtypes.PredefinedMetricSpecification{
				PredefinedMetricType: scalingtypes.MetricType("DynamoDB" + direction + "CapacityUtilization"),
			},
		},
	})
	for _, action := range capacity.Schedule {
		input := &scaling.PutScheduledActionInput{
			ServiceNamespace: namespace, ResourceId: &resource, ScalableDimension: dimension,
			ScheduledActionName: &action.Name, Schedule: &action.Cron,
			ScalableTargetAction: &scalingtypes.ScalableTargetAction{MinCapacity: new(int32(action.Min))},
		}
		if action.Max > 0 {
			input.ScalableTargetAction.MaxCapacity = new(int32(action.Max))
		}
		if !action.Start.IsZero() {
			input.Timezone, input.StartTime, input.EndTime = &action.Timezone, &action.Start, &action.End
		}
		_, actionErr := a.scaling.PutScheduledAction(t.Context(), input)
		err = errors.Join(err, actionErr)
	}
	if err = errors.Join(targetErr, err); err != nil {
		t.Fatal(err)
	}
}

func (a account) advise(t *testing.T, table string, peaks []recommender.Peak) advice.Recommendation {
	t.Helper()
	now := time.Now()
	settings := config.Default().Source
	settings.Services, settings.Filter.Tables = []analyzer.Service{analyzer.DynamoDB}, []string{table}
	source := awssource.New(a.Config(), settings, now)
	report, err := scan.Run(t.Context(), source, scan.Options{
		Request: recommender.Request{Thresholds: recommender.DefaultThresholds(), Peaks: peaks}, Prices: pricebook.Builtin(), Now: now,
	})
	if err != nil || len(report.Errors) > 0 || len(report.Tables) != 1 {
		t.Fatalf("the scan found %d tables: %v %+v", len(report.Tables), err, report.Errors)
	}
	return report.Tables[0]
}

// paste runs the commands as written, except that it does not sleep. The environment names
// another region, so a command that relied on it would miss the table.
func (a account) paste(t *testing.T, procedure changes.Procedure) {
	t.Helper()
	shell := exec.Command(tools.Need(t, "sh"))
	shell.Env = append(tools.Environ(a.URL), append(a.Env(), "AWS_REGION=eu-north-1", "AWS_DEFAULT_REGION=eu-north-1")...)
	shell.Stdin = strings.NewReader("sleep() { :; }\n" + procedure.Shell())
	if output, err := shell.CombinedOutput(); err != nil || !bytes.HasSuffix(output, []byte("Done.\n")) {
		t.Fatalf("%v:\n%s\nfrom:\n%s", err, output, procedure.Shell())
	}
}
