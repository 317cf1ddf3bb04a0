package awssource

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"tablefit/analyzer"
	"tablefit/internal/source/awstable"
)

type dynamoCatalog struct {
	client *dynamodb.Client

	// The rest is for tags, of which listing has the whole region's.
	listing func() (map[string]map[string]string, error)
	pace    *tagPace
	lookUps atomic.Int64
	// sampled gives up on the tables that it would take minutes to ask for one by one.
	sampled    bool
	passedOver atomic.Int64
}

func (c *dynamoCatalog) list(ctx context.Context) ([]string, error) {
	var names []string
	pages := dynamodb.NewListTablesPaginator(c.client, nil)
	err := eachPage(ctx, "dynamodb:ListTables", pages, func(page *dynamodb.ListTablesOutput) (int, *string) {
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
