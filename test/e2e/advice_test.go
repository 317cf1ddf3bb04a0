package e2e_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"tablefit/internal/delivery/digest"
	"tablefit/test/tools"
)

func TestAdviceReachesASubscribedQueue(t *testing.T) {
	emulator := tools.Need(t, "aws-lambda-rie")
	endpoint := tools.StartMoto(t)
	artifacts := build(t)
	cloud := tools.Config(endpoint)
	createSteadyTable(t, endpoint, "orders")
	text, programs := subscribe(t, cloud, "text"), subscribe(t, cloud, "json")
	if _, err := s3.NewFromConfig(cloud).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("tablefit")}); err != nil {
		t.Fatal(err)
	}
	advisor := start(t, emulator, artifacts, append(tools.Environ(endpoint),
		"TABLEFIT_TOPIC_ARN="+text.topic, "TABLEFIT_JSON_TOPIC_ARN="+programs.topic, "TABLEFIT_BUCKET=tablefit", "TABLEFIT_DAYS=8"))

	tick := sample(t, "scheduled.json")
	first := advisor.invoke(t, tick)
	if first.Error != "" || first.TablesAnalyzed != 1 || len(first.Errors) > 0 {
		t.Fatalf("want one table and no errors, got %+v", first)
	}
	// 100 writes a second for 730 hours, at $0.625 a million.
	if got := first.Totals.CurrentUSD; got != 164.25 {
		t.Errorf("the table costs $%v a month now, want $164.25", got)
	}
	emails := text.receive(t)
	if len(emails) != 1 || !strings.Contains(emails[0], "orders") || !strings.Contains(strings.ToLower(emails[0]), "provisioned") {
		t.Fatalf("want one email that advises provisioned mode for orders, got %q", emails)
	}
	t.Log(emails[0])
	messages := programs.receive(t)
	if len(messages) != 1 {
		t.Fatalf("want one JSON message, got %q", messages)
	}
	if parsed, err := digest.Parse(messages[0]); err != nil || !parsed.Complete || parsed.Totals.SavingUSD <= 0 {
		t.Errorf("want a complete digest with a saving, got %s: %v", messages[0], err)
	}

	if again := advisor.invoke(t, tick); !again.Duplicate {
		t.Errorf("the same tick again gives %+v", again)
	}
	if byHand := advisor.invoke(t, `{}`); byHand.Error != "" || len(byHand.Quiet) != 2 {
		t.Errorf("a run with no news gives %+v", byHand)
	}
	if refused := advisor.invoke(t, `{"dayz": 3}`); !strings.Contains(refused.Error, `"dayz"`) {
		t.Errorf("a misspelled setting gives %+v", refused)
	}
	if repeated := append(text.receive(t), programs.receive(t)...); len(repeated) > 0 {
		t.Errorf("advice was sent again: %q", repeated)
	}
}

func TestDemoEventNeedsNoCredentials(t *testing.T) {
	emulator := tools.Need(t, "aws-lambda-rie")
	advisor := start(t, emulator, build(t), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true"})
	if got := advisor.invoke(t, sample(t, "demo.json")); got.Error != "" || got.Totals.Change == 0 || got.Digest == nil {
		t.Errorf("want a digest of the demo's advice, got %+v", got)
	}
}

func sample(t *testing.T, name string) string {
	t.Helper()
	event, err := os.ReadFile("../../events/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(event)
}

// createSteadyTable makes an on-demand table that takes 100 writes a second.
func createSteadyTable(t *testing.T, endpoint, name string) {
	t.Helper()
	_, err := dynamodb.NewFromConfig(tools.Config(endpoint)).CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: &name, BillingMode: types.BillingModePayPerRequest,
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("id"), AttributeType: types.ScalarAttributeTypeS}},
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("id"), KeyType: types.KeyTypeHash}},
	})
	if err != nil {
		t.Fatal(err)
	}
	// The traffic fills its first hour, and goes on past now as it would while the test runs.
	now := time.Now()
	tools.PutMinutes(t, endpoint, tools.Metric{Name: "ConsumedWriteCapacityUnits", Table: name},
		now.Add(-9*24*time.Hour).Truncate(time.Hour), now.Add(time.Hour), func(time.Time) float64 { return 100 * 60 })
}

// subscription is a topic with a queue behind it.
type subscription struct {
	topic  string
	queue  *string
	client *sqs.Client
}

func subscribe(t *testing.T, cloud aws.Config, name string) subscription {
	t.Helper()
	topics, queues := sns.NewFromConfig(cloud), sqs.NewFromConfig(cloud)
	topic, err := topics.CreateTopic(t.Context(), &sns.CreateTopicInput{Name: &name})
	if err != nil {
		t.Fatal(err)
	}
	queue, err := queues.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
	if err != nil {
		t.Fatal(err)
	}
	_, err = topics.Subscribe(t.Context(), &sns.SubscribeInput{
		TopicArn: topic.TopicArn, Protocol: new("sqs"), Endpoint: new("arn:aws:sqs:" + tools.Region + ":" + tools.Account + ":" + name),
		Attributes: map[string]string{"RawMessageDelivery": "true"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return subscription{topic: *topic.TopicArn, queue: queue.QueueUrl, client: queues}
}

// receive returns the messages that have arrived since it was last called.
func (s subscription) receive(t *testing.T) []string {
	t.Helper()
	output, err := s.client.ReceiveMessage(t.Context(), &sqs.ReceiveMessageInput{QueueUrl: s.queue, MaxNumberOfMessages: 10, VisibilityTimeout: 3600})
	if err != nil {
		t.Fatal(err)
	}
	var bodies []string
	for _, message := range output.Messages {
		bodies = append(bodies, *message.Body)
	}
	return bodies
}
