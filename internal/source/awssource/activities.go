package awssource

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	"golang.org/x/time/rate"

	"tablefit/analyzer"
	"tablefit/internal/source/awsname"
	"tablefit/internal/source/awstable"
)

// A page holds 50 activities, and a busy table fills one a day. AWS publishes no limit on the
// calls, which the owner's deployments share. So a region's tables and indexes divide a budget
// of pages that takes about four minutes, and each gets its newest.
const (
	logCallsPerSecond = 20
	logPagesInRegion  = 5000
	fewestLogPages    = 2
	mostLogPages      = 100
)

// logReader reads the scaling activities of one service in one account and region.
type logReader struct {
	limiter *rate.Limiter
	slots   chan struct{}
	// broken spares the remaining tables a call that has failed.
	broken atomic.Bool
}

func newLogReader(callsPerSecond rate.Limit) *logReader {
	return &logReader{
		limiter: rate.NewLimiter(callsPerSecond, logCallsPerSecond), slots: make(chan struct{}, scalingCalls),
	}
}

// readScalingLogs gives each scalable target its activities, if they can be read.
func (r *run) readScalingLogs(ctx context.Context, read *reading) {
	for _, part := range read.parts {
		scales := part.readers.Read.scaling.Capacity.Registered || part.readers.Write.scaling.Capacity.Registered
		if !scales || read.failure != "" || part.failure != "" {
			continue
		}
		client, resource := part.of.client, awsname.ResourceID(read.id, part.Index)
		from := r.window.since(part.created).start
		byKey, wholeFrom, err := client.activities(ctx, resource, from)
		if err != nil {
			r.doWithout(ctx, client, err, "Auto scaling's own log was not read")
		}
		for _, direction := range analyzer.Directions {
			if target := &part.readers.At(direction).scaling; byKey != nil && target.Capacity.Registered {
				target.AddActivities(byKey[awstable.TargetKey{Resource: resource, Direction: direction}], from)
				target.Log.From = wholeFrom
			}
		}
	}
}

// activities pages through one resource's log, newest first, back to a time or to the end of its budget.
// The log is whole from wholeFrom, which is zero if that is all that was asked for. If the call has already
// failed for another table, there is no log and no error.
func (s *scopeClient) activities(
	ctx context.Context, resource string, from time.Time,
) (byKey map[awstable.TargetKey][]types.ScalingActivity, wholeFrom time.Time, err error) {
	s.logs.slots <- struct{}{}
	defer func() { <-s.logs.slots }()
	if s.logs.broken.Load() {
		return nil, wholeFrom, nil
	}
	if kept := s.metrics.now.Add(-activitiesKept); kept.After(from) {
		wholeFrom = kept
	}
	// The budget goes by the whole region, so that no filter changes what a table is advised.
	targets, _ := s.targets() // They were read, or this resource would have none.
	left := min(max(logPagesInRegion*len(analyzer.Directions)/len(targets), fewestLogPages), mostLogPages)
	pages := scaling.NewDescribeScalingActivitiesPaginator(s.scaling, &scaling.DescribeScalingActivitiesInput{
		ServiceNamespace: s.scalingNamespace(), ResourceId: &resource, IncludeNotScaledActivities: aws.Bool(true),
	})
	byKey = map[awstable.TargetKey][]types.ScalingActivity{}
	var oldest time.Time
	err = followTokens("application-autoscaling:DescribeScalingActivities", func(*string) (int, *string, error) {
		if !oldest.IsZero() && oldest.Before(from) {
			return 0, nil, nil
		}
		if left--; left < 0 {
			wholeFrom = cmp.Or(oldest, s.metrics.now)
			return 0, nil, nil
		}
		if err := await(ctx, s.logs.limiter, 1); err != nil {
			return 0, nil, err
		}
		page, err := pages.NextPage(ctx, func(options *scaling.Options) { options.Retryer = sparing{options.Retryer} })
		if err != nil {
			return 0, nil, err
		}
		for _, activity := range page.ScalingActivities {
			key := awstable.KeyOf(activity.ResourceId, activity.ScalableDimension)
			byKey[key], oldest = append(byKey[key], activity), aws.ToTime(activity.StartTime).UTC()
		}
		return len(page.ScalingActivities), page.NextToken, nil
	})
	if err != nil {
		s.logs.broken.Store(true)
		return nil, wholeFrom, err
	}
	return byKey, wholeFrom, nil
}
