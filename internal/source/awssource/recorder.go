package awssource

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/configservice"
	"github.com/aws/aws-sdk-go-v2/service/configservice/types"

	"tablefit/analyzer"
)

// recording asks whether AWS Config records each change to an alarm in an account and region.
func (r *run) recording(ctx context.Context, in *scopeClient) analyzer.ConfigRecording {
	records, err := recordsAlarms(ctx, r.configService(in))
	switch {
	case err != nil:
		r.doWithout(ctx, in, err, "Whether AWS Config records alarms is not known")
		return analyzer.ConfigUnknown
	case records:
		return analyzer.ConfigRecordsAlarms
	default:
		return ""
	}
}

func (r *run) configService(in *scopeClient) *configservice.Client {
	return configservice.NewFromConfig(r.configIn(in.Region, in.account.credentials, r.timeouts.call),
		func(options *configservice.Options) { options.Retryer = sparing{options.Retryer} })
}

// recordsAlarms looks at the customer managed recorder, of which a region has one at most.
func recordsAlarms(ctx context.Context, client *configservice.Client) (bool, error) {
	described, err := client.DescribeConfigurationRecorders(ctx, nil)
	if err != nil || !slices.ContainsFunc(described.ConfigurationRecorders, coversAlarms) {
		return false, err
	}
	status, err := client.DescribeConfigurationRecorderStatus(ctx, nil)
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(status.ConfigurationRecordersStatus,
		func(recorder types.ConfigurationRecorderStatus) bool { return recorder.Recording }), nil
}

// coversAlarms reports whether a recorder is set to record alarms continuously, as it is by default.
func coversAlarms(recorder types.ConfigurationRecorder) bool {
	var frequency types.RecordingFrequency
	if mode := recorder.RecordingMode; mode != nil {
		frequency = mode.RecordingFrequency
		for _, override := range mode.RecordingModeOverrides {
			if slices.Contains(override.ResourceTypes, types.ResourceTypeAlarm) {
				frequency = override.RecordingFrequency
			}
		}
	}
	switch group := recorder.RecordingGroup; {
	case frequency == types.RecordingFrequencyDaily:
		return false
	case group == nil:
		return true
	case group.RecordingStrategy != nil &&
		group.RecordingStrategy.UseOnly == types.RecordingStrategyTypeExclusionByResourceTypes:
		excluded := group.ExclusionByResourceTypes
		return excluded == nil || !slices.Contains(excluded.ResourceTypes, types.ResourceTypeAlarm)
	default:
		return group.AllSupported || slices.Contains(group.ResourceTypes, types.ResourceTypeAlarm)
	}
}
