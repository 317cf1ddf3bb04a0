// Package notify delivers a report's digest to SNS: once for each schedule tick, and only
// when there is something to say.
//
// A run with the deployed settings goes:
//
//	run, err := notifier.Begin(ctx, tick)
//	if errors.Is(err, notify.ErrDelivered) { /* succeed without scanning */ }
//	if err != nil { /* fail, so that Lambda tries again */ }
//	defer run.End(ctx)
//	/* scan, stopping ahead of the deadline */
//	receipt, err := run.Publish(ctx, result, notify.Files{JSON: json, HTML: html})
//
// The lease lasts only while its process lives. A run that spans several invocations calls
// Begin in the one that publishes. A demo or a one-off event calls Notifier.PublishOnce,
// and a dry run calls Preview.
//
// It needs sns:Publish on the topics. With a bucket it also needs s3:GetObject and
// s3:PutObject on state/*, s3:PutObject on reports/*, and s3:ListBucket on the bucket,
// without which S3 reports a missing object as denied. A lifecycle rule may expire
// reports/, but must leave state/ alone.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"tablefit/internal/digest"
	"tablefit/internal/report"
	"tablefit/internal/state"
)

// Options say where digests go. Only TextTopic is required.
type Options struct {
	// The topics are ARNs, each in any region.
	TextTopic, JSONTopic, ChatTopic string
	// Bucket holds the state and the full reports. Without it, every run sends its digest.
	Bucket string
	// Now is the lease's clock, time.Now by default. Reminders go by the report's own time.
	Now func() time.Time
}

// Notifier publishes digests.
type Notifier struct {
	client *sns.Client
	topics []topic
	// store is nil without a bucket.
	store *state.Store
	now   func() time.Time
}

// Files are a run's full report. Either both are given, or neither and nothing is stored.
type Files struct {
	JSON, HTML []byte
}

// Receipt says what a call to publish did, even if it also returned an error.
type Receipt struct {
	// Sent are the topics that accepted a digest, and Quiet those that had no news.
	Sent  []string `json:"sent,omitempty"`
	Quiet []string `json:"quiet,omitempty"`
	// Report is where the full report was stored.
	Report digest.FullReport `json:"report,omitzero"`
}

// New checks the options. It calls nothing.
func New(config aws.Config, options Options) (*Notifier, error) {
	if options.TextTopic == "" {
		return nil, errors.New("there is no topic to publish to: set TABLEFIT_TOPIC_ARN, or ask for a dry run")
	}
	notifier := &Notifier{client: sns.NewFromConfig(config), now: options.Now}
	if notifier.now == nil {
		notifier.now = time.Now
	}
	for _, kind := range []struct {
		name, arn string
		format    func(digest.Digest) (string, error)
	}{
		{"text", options.TextTopic, func(d digest.Digest) (string, error) { return d.Email(), nil }},
		{"JSON", options.JSONTopic, digest.Digest.JSON},
		{"chat", options.ChatTopic, digest.Digest.Chatbot},
	} {
		if kind.arn == "" {
			continue
		}
		parsed, err := notifier.parseTopic(kind.arn)
		if err != nil {
			return nil, fmt.Errorf("the %s topic %q %w", kind.name, kind.arn, err)
		}
		notifier.topics = append(notifier.topics, topic{arn: parsed, format: kind.format})
	}
	if options.Bucket != "" {
		config.Region = cmp.Or(config.Region, notifier.topics[0].arn.Region)
		notifier.store = state.New(config, options.Bucket)
	}
	return notifier, nil
}

func (n *Notifier) parseTopic(text string) (arn.ARN, error) {
	parsed, err := arn.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Service != "sns" || parsed.Region == "" || parsed.Resource == "" || strings.ContainsAny(parsed.Resource, ":/") {
		return parsed, errors.New("is not a topic's ARN, such as arn:aws:sns:us-east-1:111122223333:tablefit")
	}
	if strings.HasSuffix(parsed.Resource, ".fifo") {
		return parsed, errors.New("is a FIFO topic, which cannot deliver to email, chat or functions: use a standard topic")
	}
	for _, earlier := range n.topics {
		if earlier.arn == parsed {
			return parsed, errors.New("is already used for another format: give each format its own topic")
		}
	}
	return parsed, nil
}

// PublishOnce sends all of a report's advice to every topic, and neither reads nor changes
// what is remembered. It is for demos and one-off events.
func (n *Notifier) PublishOnce(ctx context.Context, result report.Report, files Files) (Receipt, error) {
	return (&Run{notifier: n, oneOff: true}).Publish(ctx, result, files)
}

// Email is a digest as the text topic gets it.
type Email struct {
	Subject string `json:"subject"`
	Body    string `json:"body"`
}

// Preview is the email that PublishOnce would send. It needs no credentials and no topic.
func Preview(result report.Report) Email {
	all := digest.Everything(result)
	return Email{Subject: all.Subject(), Body: all.Email()}
}
