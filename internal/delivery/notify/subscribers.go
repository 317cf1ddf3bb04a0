package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"tablefit/internal/delivery/history"
)

// listTimeout keeps a hung listing from using up the time that the state needs.
const listTimeout = 5 * time.Second

// subscribers are a topic's confirmed subscriptions. A count would not do: a filter policy
// may keep a digest from all of them, so each subscription is known by its ARN, and the
// open advice is repeated for one that is new.
type subscribers struct {
	arns []string
	// unsure are those among them whose filter could not be read.
	unsure []string
	// err says why they are not known.
	err error
}

func (n *Notifier) subscribersOf(ctx context.Context, to topic) subscribers {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	confirmed := []string{}
	pages := sns.NewListSubscriptionsByTopicPaginator(n.client,
		&sns.ListSubscriptionsByTopicInput{TopicArn: new(to.arn.String())})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, func(options *sns.Options) { options.Region = to.arn.Region })
		if err != nil {
			return subscribers{err: fmt.Errorf("sns:ListSubscriptionsByTopic on %s: %w", to.arn, err)}
		}
		for _, subscription := range page.Subscriptions {
			// The others have "PendingConfirmation" or "Deleted" in place of an ARN.
			if name := aws.ToString(subscription.SubscriptionArn); arn.IsARN(name) {
				confirmed = append(confirmed, name)
			}
		}
	}
	return subscribers{arns: confirmed}
}

// none reports whether it is known that nobody can receive a digest.
func (s subscribers) none() bool {
	return s.err == nil && len(s.arns) == 0
}

// asLastKnown takes a subscriber whose filter could not be read to hear what it heard before. If nobody
// has been told, a digest repeats itself to nobody, and so it may be taken to hear this one.
func (s subscribers) asLastKnown(told []string) subscribers {
	s.arns = slices.DeleteFunc(slices.Clone(s.arns), func(name string) bool {
		return len(told) > 0 && slices.Contains(s.unsure, name) && !slices.Contains(told, name)
	})
	return s
}

// joinedSince reports whether someone has subscribed who was not among those told. A history
// with no list of them is taken to have reached everyone.
func (s subscribers) joinedSince(told []string) bool {
	return told != nil && slices.ContainsFunc(s.arns, func(name string) bool { return !slices.Contains(told, name) })
}

// dueForReminder is a history whose open advice is all repeated by the next digest.
func dueForReminder(sent history.History) history.History {
	longAgo := time.Unix(0, 0).UTC()
	sent.SentAt, sent.Open, sent.Commitments = longAgo, slices.Clone(sent.Open), slices.Clone(sent.Commitments)
	for i := range sent.Open {
		sent.Open[i].SentAt = longAgo
	}
	for i := range sent.Commitments {
		sent.Commitments[i].SentAt = longAgo
	}
	return sent
}
