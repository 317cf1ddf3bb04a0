package awssource

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces"

	"tablefit/analyzer"
	"tablefit/internal/source/awstable"
)

var systemKeyspaces = []string{"system", "system_schema", "system_schema_mcs", "system_multiregion_info"}

type keyspacesCatalog struct {
	client  *keyspaces.Client
	metrics *metricReader
}

// list goes on past a keyspace that it cannot read, and returns the rest with the error.
func (c keyspacesCatalog) list(ctx context.Context) ([]string, error) {
	var spaces, names []string
	pages := keyspaces.NewListKeyspacesPaginator(c.client, nil)
	failure := eachPage(ctx, "ListKeyspaces", pages, func(page *keyspaces.ListKeyspacesOutput) (int, *string) {
		for _, space := range page.Keyspaces {
			if name := aws.ToString(space.KeyspaceName); !slices.Contains(systemKeyspaces, name) {
				spaces = append(spaces, name)
			}
		}
		return len(page.Keyspaces), page.NextToken
	})
	for _, space := range spaces {
		pages := keyspaces.NewListTablesPaginator(c.client, &keyspaces.ListTablesInput{KeyspaceName: &space})
		err := eachPage(ctx, "ListTables", pages, func(page *keyspaces.ListTablesOutput) (int, *string) {
			for _, table := range page.Tables {
				names = append(names, space+"."+aws.ToString(table.TableName))
			}
			return len(page.Tables), page.NextToken
		})
		if failure == nil && !gone(err) {
			failure = err
		}
	}
	return names, failure
}

func (c keyspacesCatalog) describe(ctx context.Context, name string) (awstable.Description, error) {
	space, name, _ := strings.Cut(name, ".")
	table, err := c.client.GetTable(ctx, &keyspaces.GetTableInput{KeyspaceName: &space, TableName: &name})
	if err != nil {
		return awstable.Description{}, err
	}
	return awstable.FromKeyspaces(table)
}

func (c keyspacesCatalog) tags(ctx context.Context, arn string) (map[string]string, error) {
	tags := map[string]string{}
	pages := keyspaces.NewListTagsForResourcePaginator(c.client, &keyspaces.ListTagsForResourceInput{ResourceArn: &arn})
	err := eachPage(ctx, "ListTagsForResource", pages, func(page *keyspaces.ListTagsForResourceOutput) (int, *string) {
		for _, tag := range page.Tags {
			tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
		}
		return len(page.Tags), page.NextToken
	})
	return tags, err
}

// quotas reads metrics, because Keyspaces has no call that reports them.
func (c keyspacesCatalog) quotas(ctx context.Context) (analyzer.Quotas, error) {
	return c.metrics.quotas(ctx)
}

func (m *metricReader) quotas(ctx context.Context) (analyzer.Quotas, error) {
	var quotas analyzer.Quotas
	fields := []*int{&quotas.Table.Read, &quotas.Table.Write, &quotas.Account.Read, &quotas.Account.Write}
	var queries []*query
	names := []string{"AccountMaxTableLevelReads", "AccountMaxTableLevelWrites", "AccountMaxReads", "AccountMaxWrites"}
	for _, name := range names {
		queries = append(queries, m.askGauge(name, nil))
	}
	fetch(ctx, queries)
	for i, asked := range queries {
		if asked.err != nil {
			return analyzer.Quotas{}, asked.err
		}
		*fields[i] = int(asked.latest())
	}
	return quotas, nil
}

// askGauge asks for the last day of a gauge, such as a quota, which is reported every few hours.
func (m *metricReader) askGauge(name string, of dimensions) *query {
	end := m.now.UTC().Truncate(time.Hour).Add(time.Hour)
	return m.ask(name, of, maximum, time.Hour, span{start: end.Add(-day), end: end})
}
