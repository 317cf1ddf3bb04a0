package tools_test

import (
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"

	"tablefit/test/tools"
)

func TestProxyLosesNoMinuteBetweenItsWindows(t *testing.T) {
	endpoint := tools.StartMoto(t)
	const minutes = 1000 // Not a whole number of windows.
	start := time.Now().Add(-24 * time.Hour).Truncate(time.Hour)
	end := start.Add(minutes * time.Minute)
	tools.PutMinutes(t, endpoint, tools.Metric{Name: "ConsumedReadCapacityUnits", Table: "orders"}, start, end,
		func(minute time.Time) float64 { return minute.Sub(start).Minutes() })

	for _, order := range []types.ScanBy{types.ScanByTimestampAscending, types.ScanByTimestampDescending} {
		output, err := cloudwatch.NewFromConfig(tools.Config(endpoint)).GetMetricData(t.Context(), &cloudwatch.GetMetricDataInput{
			StartTime: &start, EndTime: &end, ScanBy: order,
			MetricDataQueries: []types.MetricDataQuery{{Id: aws.String("reads"), MetricStat: &types.MetricStat{
				Period: aws.Int32(60), Stat: aws.String("Sum"),
				Metric: &types.Metric{
					Namespace: aws.String("AWS/DynamoDB"), MetricName: aws.String("ConsumedReadCapacityUnits"),
					Dimensions: []types.Dimension{{Name: aws.String("TableName"), Value: aws.String("orders")}},
				},
			}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		result := output.MetricDataResults[0]
		if len(result.Values) != minutes {
			t.Fatalf("%s: got %d minutes, want %d", order, len(result.Values), minutes)
		}
		for i, value := range result.Values {
			want := i
			if order == types.ScanByTimestampDescending {
				want = minutes - 1 - i
			}
			if at := result.Timestamps[i]; value != float64(want) || !at.Equal(start.Add(time.Duration(want)*time.Minute)) {
				t.Fatalf("%s: point %d is %v at %v, want minute %d", order, i, value, at, want)
			}
		}
	}
}
