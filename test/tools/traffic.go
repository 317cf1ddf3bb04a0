package tools

import (
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
)

// Metric is one of a DynamoDB table's or index's metrics.
type Metric struct {
	Name, Table, Index string
}

// PutMinutes stores a sum for each minute from start on, up to but not including end.
func PutMinutes(t testing.TB, endpoint string, metric Metric, start, end time.Time, sum func(minute time.Time) float64) {
	t.Helper()
	dimensions := []types.Dimension{{Name: aws.String("TableName"), Value: &metric.Table}}
	if metric.Index != "" {
		dimensions = append(dimensions, types.Dimension{Name: aws.String("GlobalSecondaryIndexName"), Value: &metric.Index})
	}
	var data []types.MetricDatum
	for minute := start.Truncate(time.Minute); minute.Before(end); minute = minute.Add(time.Minute) {
		data = append(data, types.MetricDatum{
			MetricName: &metric.Name, Dimensions: dimensions, Timestamp: aws.Time(minute), Value: aws.Float64(sum(minute)),
		})
	}
	client := cloudwatch.NewFromConfig(Config(endpoint))
	for batch := range slices.Chunk(data, 1000) {
		input := &cloudwatch.PutMetricDataInput{Namespace: aws.String("AWS/DynamoDB"), MetricData: batch}
		if _, err := client.PutMetricData(t.Context(), input); err != nil {
			t.Fatal(err)
		}
	}
}
