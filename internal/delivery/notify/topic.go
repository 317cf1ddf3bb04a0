package notify

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sns/types"

	"tablefit/internal/delivery/digest"
)

// publishTimeout leaves a hung call time to be reported as an error.
const publishTimeout = 20 * time.Second

// topic is where one kind of reader listens.
type topic struct {
	arn    arn.ARN
	format func(digest.Digest) (string, error)
	// forGroups marks a topic for the digests of groups, and group narrows it to one of them.
	forGroups bool
	group     string
}

func (t topic) String() string {
	if t.group == "" {
		return t.arn.String()
	}
	return t.arn.String() + " for " + t.group
}

func (n *Notifier) send(ctx context.Context, to topic, d digest.Digest) error {
	body, err := to.format(d)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	_, err = n.client.Publish(ctx, &sns.PublishInput{
		TopicArn: new(to.arn.String()), Subject: new(d.Subject()), Message: &body, MessageAttributes: attributes(d),
	}, func(options *sns.Options) { options.Region = to.arn.Region })
	if err != nil {
		return fmt.Errorf("sns:Publish to %s: %w", to, err)
	}
	return nil
}

func attributes(d digest.Digest) map[string]types.MessageAttributeValue {
	attribute := func(dataType, value string) types.MessageAttributeValue {
		return types.MessageAttributeValue{DataType: &dataType, StringValue: &value}
	}
	all := map[string]types.MessageAttributeValue{
		"severity":   attribute("String", string(d.Severity)),
		"complete":   attribute("String", strconv.FormatBool(d.Complete)),
		"demo":       attribute("String", strconv.FormatBool(d.Demo)),
		"at_risk":    attribute("Number", strconv.Itoa(d.Totals.AtRisk)),
		"saving_usd": attribute("Number", strconv.FormatFloat(d.Totals.SavingUSD, 'f', 2, 64)),
	}
	// SNS takes any text but none, so a filter policy can hold a tag's value as it is.
	if d.Group != "" {
		all["group"] = attribute("String", d.Group)
	}
	return all
}
