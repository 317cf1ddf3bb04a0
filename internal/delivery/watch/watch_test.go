package watch_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/smithy-go/middleware"

	"tablefit/internal/delivery/watch"
)

// answering is a CloudWatch that has one series, and needs no socket.
func answering(series types.MetricDataResult) aws.Config {
	answer := middleware.InitializeMiddlewareFunc("answer", func(
		context.Context, middleware.InitializeInput, middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		output := &cloudwatch.GetMetricDataOutput{MetricDataResults: []types.MetricDataResult{series}}
		return middleware.InitializeOutput{Result: output}, middleware.Metadata{}, nil
	})
	return aws.Config{APIOptions: []func(*middleware.Stack) error{func(stack *middleware.Stack) error {
		return stack.Initialize.Add(answer, middleware.Before)
	}}}
}

func in2027(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse("2006 Jan 2 15:04", "2027 "+text)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

func TestARunIsMissedOnlyOnceItsOwnScheduleIsOverdue(t *testing.T) {
	// 4 January 2027 is a Monday.
	const weekly = "cron(0 8 ? * MON *)"
	for _, c := range []struct{ schedule, invoked, now, want string }{
		{weekly, "Jan 4 08:00", "Jan 11 08:20", ""},
		{weekly, "Jan 4 08:00", "Jan 11 08:40", "due by 2027-01-11T08:00:00Z"},
		{weekly, "Jan 11 08:00", "Jan 11 08:40", ""},
		// Deployed on a Tuesday.
		{weekly, "Jan 5 14:00", "Jan 10 23:00", ""},
		{weekly, "", "Jan 10 23:00", "has not run"},
		{"cron(0 8 ? * 2-6 *)", "Jan 8 08:00", "Jan 10 23:00", ""},
		{"cron(0 8 ? * 2-6 *)", "Jan 8 08:00", "Jan 11 09:00", "due by 2027-01-11T08:00:00Z"},
		{"cron(30 6 1 * ? *)", "Jan 1 06:00", "Jan 31 23:00", ""},
		{"cron(30 6 1 * ? *)", "Jan 1 06:00", "Feb 1 08:00", "due by 2027-02-01T06:30:00Z"},
		{"cron(0 8 L * ? *)", "Jan 31 08:00", "Mar 1 00:00", "due by 2027-02-28T08:00:00Z"},
		{"cron(0 8 ? 1/3 2#1 *)", "Jan 4 08:00", "Apr 6 00:00", "due by 2027-04-05T08:00:00Z"},
		{"cron(0 8 ? * FRIL *)", "Jan 1 09:00", "Jan 30 00:00", "due by 2027-01-29T08:00:00Z"},
		{"cron(0 8 ? * 6L *)", "Jan 1 09:00", "Jan 30 00:00", "due by 2027-01-29T08:00:00Z"},
		{"cron(0 8 ? jul fril *)", "Jan 1 09:00", "Aug 1 00:00", "due by 2027-07-30T08:00:00Z"},
		{"cron(0 8 ? * L *)", "Jan 4 08:00", "Jan 30 00:00", "due by 2027-01-09T08:00:00Z"},
		{"cron(0 8 ? * FRI#2 *)", "Jan 1 09:00", "Jan 30 00:00", "due by 2027-01-08T08:00:00Z"},
		{"cron(0 22-2 ? * SAT-MON *)", "Jan 5 08:00", "Jan 30 00:00", "due by 2027-01-09T00:00:00Z"},
		{"cron(0 8 LW * ? 2027-2030)", "Jan 1 09:00", "Jan 30 00:00", "due by 2027-01-29T08:00:00Z"},
		{"cron(0 8 3W * ? *)", "Jan 1 00:00", "Jan 5 00:00", "due by 2027-01-04T08:00:00Z"},
		{"cron(0 8 ? * MON 2026)", "Jan 1 00:00", "Jun 1 00:00", ""},
		{"rate(14 days)", "Jan 4 08:00", "Jan 18 09:20", ""},
		{"rate(14 days)", "Jan 4 08:00", "Jan 18 09:40", "due by 2027-01-18T09:00:00Z"},
		{"rate(1 hour)", "Jan 4 08:00", "Jan 4 10:10", ""},
		{"cron(0 99 ? * MON *)", "Jan 4 08:00", "Jan 4 10:00", "cannot tell"},
	} {
		series := types.MetricDataResult{StatusCode: types.StatusCodeComplete}
		if c.invoked != "" {
			series.Timestamps, series.Values = []time.Time{in2027(t, c.invoked)}, []float64{1}
		}
		target := watch.Target{Function: "advisor", Schedule: c.schedule}
		err := watch.Check(t.Context(), answering(series), target, in2027(t, c.now))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAMetricThatCannotBeReadIsNotTakenForAnIdleFunction(t *testing.T) {
	refused := answering(types.MetricDataResult{StatusCode: types.StatusCodeForbidden})
	err := watch.Check(t.Context(), refused, watch.Target{Schedule: "rate(1 day)"}, in2027(t, "Jan 4 08:00"))
	if err == nil || !strings.Contains(err.Error(), "Forbidden") {
		t.Errorf("got %v", err)
	}
}
