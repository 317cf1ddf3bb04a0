package fakedelivery_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sns/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/google/go-cmp/cmp"

	"tablefit/test/fakedelivery"
)

const topic = "arn:aws:sns:us-east-1:111122223333:text"

func TestSNSsLimitsAreInBytesWithTheAttributes(t *testing.T) {
	client := sns.NewFromConfig(fakedelivery.New().Config("us-east-1"))
	full := strings.Repeat("é", 131_072)
	attribute := map[string]types.MessageAttributeValue{"a": {DataType: new("String"), StringValue: new("b")}}
	for name, c := range map[string]struct {
		input    sns.PublishInput
		accepted bool
	}{
		"exactly 256 KiB":    {sns.PublishInput{Message: &full, Subject: new(strings.Repeat("s", 99))}, true},
		"one byte more":      {sns.PublishInput{Message: new(full + ".")}, false},
		"an attribute more":  {sns.PublishInput{Message: &full, MessageAttributes: attribute}, false},
		"half a character":   {sns.PublishInput{Message: new(full[:1])}, false},
		"a long subject":     {sns.PublishInput{Message: new("m"), Subject: new(strings.Repeat("s", 100))}, false},
		"a two-line subject": {sns.PublishInput{Message: new("m"), Subject: new("a\nb")}, false},
		"another region":     {sns.PublishInput{Message: new("m"), TopicArn: new("arn:aws:sns:eu-west-1:111122223333:text")}, false},
	} {
		if c.input.TopicArn == nil {
			c.input.TopicArn = new(topic)
		}
		if _, err := client.Publish(t.Context(), &c.input); (err == nil) != c.accepted {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestASharedEndpointPassesOtherServicesOn(t *testing.T) {
	fake := fakedelivery.New()
	server := httptest.NewServer(fake.Before(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<R><GetCallerIdentityResult><Account>other</Account></GetCallerIdentityResult></R>"))
	})))
	defer server.Close()
	config := fake.Config("us-east-1")
	config.BaseEndpoint, config.HTTPClient = &server.URL, server.Client()

	if _, err := sns.NewFromConfig(config).Publish(t.Context(), &sns.PublishInput{TopicArn: new(topic), Message: new("m")}); err != nil {
		t.Fatal(err)
	}
	if identity, err := sts.NewFromConfig(config).GetCallerIdentity(t.Context(), nil); err != nil || *identity.Account != "other" {
		t.Fatalf("got %+v and %v", identity, err)
	}
	if diff := cmp.Diff([]fakedelivery.Call{{Action: "sns:Publish", Resource: topic}}, fake.Calls()); diff != "" {
		t.Error(diff)
	}
}
