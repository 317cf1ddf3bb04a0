package awssource

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"golang.org/x/time/rate"

	"tablefit/analyzer"
	"tablefit/internal/awstable"
)

// ListTagsOfResource takes 10 calls a second in an account, which is four minutes for
// 2,500 tables. So only the first few tables of a region use it, and the rest come from
// one listing of the tagging API, or go back to it at this pace if that fails.
const (
	directTagCalls    = 5
	tagCallsPerSecond = 8
)

type dynamoCatalog struct {
	client     *dynamodb.Client
	tagCalls   *rate.Limiter
	tagLookUps atomic.Int64
	allTags    func() (map[string]map[string]string, error)
}

func newDynamoCatalog(ctx context.Context, config aws.Config, tagCalls *rate.Limiter) *dynamoCatalog {
	return &dynamoCatalog{
		client: dynamodb.NewFromConfig(config), tagCalls: tagCalls,
		allTags: sync.OnceValues(func() (map[string]map[string]string, error) { return listTags(ctx, tagging.NewFromConfig(config)) }),
	}
}

func (c *dynamoCatalog) list(ctx context.Context) ([]string, error) {
	var names []string
	err := eachPage(ctx, "dynamodb:ListTables", dynamodb.NewListTablesPaginator(c.client, nil), func(page *dynamodb.ListTablesOutput) (int, *string) {
		names = append(names, page.TableNames...)
		return len(page.TableNames), page.LastEvaluatedTableName
	})
	return names, err
}

func (c *dynamoCatalog) describe(ctx context.Context, name string) (awstable.Description, error) {
	output, err := c.client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &name})
	if err != nil {
		return awstable.Description{}, err
	}
	if output.Table == nil {
		return awstable.Description{}, errors.New("dynamodb:DescribeTable gave an empty answer")
	}
	return awstable.FromDynamoDB(output.Table), nil
}

func (c *dynamoCatalog) tags(ctx context.Context, arn string) (map[string]string, error) {
	if c.tagLookUps.Add(1) > directTagCalls {
		if all, err := c.allTags(); err == nil {
			return all[arn], nil
		}
	}
	tags := map[string]string{}
	pages := &tagPages{catalog: c, input: dynamodb.ListTagsOfResourceInput{ResourceArn: &arn}}
	err := eachPage(ctx, "dynamodb:ListTagsOfResource", pages, func(page *dynamodb.ListTagsOfResourceOutput) (int, *string) {
		for _, tag := range page.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		return len(page.Tags), page.NextToken
	})
	return tags, err
}

// tagPages is the paginator that the SDK lacks for ListTagsOfResource.
type tagPages struct {
	catalog *dynamoCatalog
	input   dynamodb.ListTagsOfResourceInput
	ended   bool
}

func (p *tagPages) HasMorePages() bool { return !p.ended }

func (p *tagPages) NextPage(ctx context.Context, options ...func(*dynamodb.Options)) (*dynamodb.ListTagsOfResourceOutput, error) {
	if err := await(ctx, p.catalog.tagCalls, 1); err != nil {
		return nil, err
	}
	page, err := p.catalog.client.ListTagsOfResource(ctx, &p.input, options...)
	if err != nil {
		return nil, err
	}
	p.input.NextToken, p.ended = page.NextToken, aws.ToString(page.NextToken) == ""
	return page, nil
}

// listTags returns the tags of a region's tables by ARN. Untagged tables are not in it.
func listTags(ctx context.Context, client *tagging.Client) (map[string]map[string]string, error) {
	all := map[string]map[string]string{}
	pages := tagging.NewGetResourcesPaginator(client, &tagging.GetResourcesInput{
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
	})
	return all, err
}

func (c *dynamoCatalog) quotas(ctx context.Context) (analyzer.Quotas, error) {
	// DescribeLimits may be called once a minute, so waiting out a refusal is not worth it.
	limits, err := c.client.DescribeLimits(ctx, nil, func(options *dynamodb.Options) { options.RetryMaxAttempts = 2 })
	if err != nil {
		return analyzer.Quotas{}, err
	}
	return analyzer.Quotas{
		Table:   awstable.Units(limits.TableMaxReadCapacityUnits, limits.TableMaxWriteCapacityUnits),
		Account: awstable.Units(limits.AccountMaxReadCapacityUnits, limits.AccountMaxWriteCapacityUnits),
	}, nil
}
