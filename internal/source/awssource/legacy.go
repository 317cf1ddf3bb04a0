package awssource

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"tablefit/internal/source/awsname"
)

// legacyGlobalTables names a region's global tables of version 2017.11.29, which DescribeTable
// shows as ordinary tables.
func (r *run) legacyGlobalTables(ctx context.Context, in *scopeClient) []string {
	catalog, isDynamoDB := in.catalog.(*dynamoCatalog)
	if !isDynamoDB {
		return nil
	}
	var names []string
	// The SDK has no paginator for this call.
	err := followTokens("dynamodb:ListGlobalTables", func(last *string) (int, *string, error) {
		page, err := catalog.client.ListGlobalTables(ctx,
			&dynamodb.ListGlobalTablesInput{RegionName: &in.Region, ExclusiveStartGlobalTableName: last},
			func(options *dynamodb.Options) { options.Retryer = sparing{options.Retryer} })
		if err != nil {
			return 0, nil, err
		}
		for _, table := range page.GlobalTables {
			names = append(names, aws.ToString(table.GlobalTableName))
		}
		return len(page.GlobalTables), page.LastEvaluatedGlobalTableName, nil
	})
	// A region that never had that version may not know the call.
	if err == nil || unserved(err) || hasCode(err, "ValidationException") {
		return names
	}
	r.doWithout(ctx, in, err, "Global tables of version 2017.11.29 were told by their metrics alone")
	// Only that version has this metric. If it cannot be listed either, the note above stands.
	_ = in.metrics.list(ctx, "PendingReplicationCount", func(of map[string]string) {
		names = append(names, of[awsname.TableDimension])
	})
	return names
}
