package recommender

import (
	"cmp"

	"tablefit/analyzer"
	"tablefit/human"
)

func sayScalingAnswer(a scalingAnswer) string {
	failure := map[analyzer.ScalingFailure]string{
		analyzer.AtMaximum: "stopped at its maximum", analyzer.OverTableQuota: "stopped by the table quota",
		analyzer.OverAccountQuota: "stopped by the account quota", analyzer.ScalingDenied: "denied permission",
		analyzer.OtherScalingFault: "failed",
	}[a.failure]
	if a.kind != wasRaised {
		return cmp.Or(failure, map[answerKind]string{
			answerUnknown: "not recorded", wasOnDemand: "none (on-demand)", wasFixed: "none (fixed capacity)",
			wasAtMaximum: "already at its maximum", stoodStill: "no rise",
		}[a.kind])
	}
	// The record does not say who raised the capacity, and is too coarse for the exact minute.
	text, after := "capacity rose to ", " after about "
	if a.logged {
		text, after = "raised to ", " after "
	}
	if text += human.Quantity(a.to); a.delay > 0 {
		text += after + human.Duration(a.delay)
	}
	if failure != "" {
		text += "; " + failure
	}
	return text
}
