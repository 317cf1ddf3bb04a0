package awssource

import (
	"context"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"golang.org/x/time/rate"
)

// ListTagsOfResource takes 10 calls a second in an account, which is four minutes for
// 2,500 tables. So only the first few tables of a region use it, and the rest come from
// one listing of the tagging API. Each way stands in for the other.
const (
	directTagCalls    = 5
	tagCallsPerSecond = 8
)

func (c *dynamoCatalog) tags(ctx context.Context, arn string) (map[string]string, error) {
	if c.lookUps.Add(1) > directTagCalls {
		if all, err := c.listing(); err == nil {
			return all[arn], nil
		} else if c.sampled {
			c.passedOver.Add(1)
			return nil, nil
		}
	}
	tags := map[string]string{}
	// The SDK has no paginator for this call.
	err := followTokens("dynamodb:ListTagsOfResource", func(token *string) (int, *string, error) {
		if err := c.pace.wait(ctx); err != nil {
			return 0, nil, err
		}
		input := &dynamodb.ListTagsOfResourceInput{ResourceArn: &arn, NextToken: token}
		page, err := c.client.ListTagsOfResource(ctx, input)
		c.pace.refusing.Store(refused(err))
		if err != nil {
			return 0, nil, err
		}
		for _, tag := range page.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		return len(page.Tags), page.NextToken, nil
	})
	if err != nil && !gone(err) {
		if all, err := c.listing(); err == nil {
			return all[arn], nil
		}
	}
	return tags, err
}

// tagPace keeps an account's calls to ListTagsOfResource within their limit. It does not
// pace calls while they are being refused, since minutes of waiting would yield no tags. Each
// table is still asked, since a policy may allow some.
type tagPace struct {
	limiter  *rate.Limiter
	refusing atomic.Bool
	// turn admits one waiter at a time, so that a refusal frees those in line.
	turn chan struct{}
}

func newTagPace() *tagPace {
	return &tagPace{limiter: rate.NewLimiter(tagCallsPerSecond, directTagCalls), turn: make(chan struct{}, 1)}
}

func (p *tagPace) wait(ctx context.Context) error {
	p.turn <- struct{}{}
	defer func() { <-p.turn }()
	if p.refusing.Load() {
		return nil
	}
	return await(ctx, p.limiter, 1)
}

// listTags returns the tags of a region's tables by ARN. Untagged tables are not in it.
func listTags(ctx context.Context, config aws.Config) (map[string]map[string]string, error) {
	all := map[string]map[string]string{}
	pages := tagging.NewGetResourcesPaginator(tagging.NewFromConfig(config), &tagging.GetResourcesInput{
		ResourceTypeFilters: []string{"dynamodb:table"}, ResourcesPerPage: aws.Int32(100),
	})
	err := eachPage(ctx, "tag:GetResources", pages, func(page *tagging.GetResourcesOutput) (int, *string) {
		for _, resource := range page.ResourceTagMappingList {
			tags := map[string]string{}
			for _, tag := range resource.Tags {
				tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
			}
			all[aws.ToString(resource.ResourceARN)] = tags
		}
		return len(page.ResourceTagMappingList), page.PaginationToken
	}, func(options *tagging.Options) { options.RetryMaxAttempts = fewAttempts })
	return all, err
}
