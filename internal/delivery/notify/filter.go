package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sns"
	"golang.org/x/sync/errgroup"
)

// filter is the part of a subscription's filter policy that picks groups. SNS does the filtering.
// This only spares the other groups a reminder when someone subscribes to one.
type filter struct {
	Group []json.RawMessage `json:"group"`
	// err says why it is not known.
	err error
}

// filtersOf has a filter for each subscriber. One that cannot be read is empty, and so passes every group.
func (n *Notifier) filtersOf(ctx context.Context, to topic, s subscribers) (_ []filter, warnings []string) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	filters := make([]filter, len(s.arns))
	var workers errgroup.Group
	workers.SetLimit(groupsAtOnce)
	for i, name := range s.arns {
		workers.Go(func() error {
			output, err := n.client.GetSubscriptionAttributes(ctx,
				&sns.GetSubscriptionAttributesInput{SubscriptionArn: &name},
				func(options *sns.Options) { options.Region = to.arn.Region })
			if filters[i].err = err; err == nil {
				// No policy, or one of another shape, leaves the filter empty.
				_ = json.Unmarshal([]byte(output.Attributes["FilterPolicy"]), &filters[i])
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		warnings = append(warnings, fmt.Sprintf("A new subscriber may not get its group's open advice in this run: "+
			"sns:GetSubscriptionAttributes on %s: %v", to.arn, err))
	}
	return filters, warnings
}

// mayPass is false only if the filter lists groups by name, and this is not among them.
func (f filter) mayPass(group string) bool {
	return len(f.Group) == 0 || slices.ContainsFunc(f.Group, func(condition json.RawMessage) bool {
		var name string
		if json.Unmarshal(condition, &name) == nil {
			return name == group
		}
		var operator struct {
			Name string `json:"equals-ignore-case"`
		}
		return json.Unmarshal(condition, &operator) != nil || operator.Name == "" ||
			strings.EqualFold(operator.Name, group)
	})
}

// hearing are the subscribers who may get a group's digest.
func (s subscribers) hearing(group string, filters []filter) subscribers {
	some := subscribers{arns: []string{}, err: s.err}
	for i, name := range s.arns {
		if filters[i].mayPass(group) {
			some.arns = append(some.arns, name)
		}
		if filters[i].err != nil {
			some.unsure = append(some.unsure, name)
		}
	}
	return some
}
