package changes

import (
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/human"
)

// checks come before anything is changed, so that a refusal leaves the table as it was.
func (c change) checks(findings []advice.Finding, notBefore time.Time) []Step {
	var steps []Step
	for _, finding := range findings {
		if !c.blockedBy(finding) {
			continue
		}
		summary := c.quotaRequest(finding)
		if !slices.ContainsFunc(steps, func(step Step) bool { return step.Summary == summary }) {
			steps = append(steps, Step{Summary: summary, check: true})
		}
	}
	steps = slices.Concat(steps, c.accountCheck())
	if c.switches() && !notBefore.IsZero() {
		// Rounded up, so that the time shown is never too early.
		earliest := notBefore.Add(time.Minute - time.Nanosecond).Truncate(time.Minute)
		steps = append(steps, Step{
			Summary: "Start no earlier than " + human.WeekdayTime(earliest) + ", when AWS allows the switch.",
			commands: []string{
				stopUnless(fmt.Sprintf(`[ "$(date +%%s)" -ge %d ]`, earliest.Unix()), "it is too early."),
			},
			check: true,
		})
	}
	for _, d := range c.dimensions() {
		if d.keepsTarget() && len(d.newActions()) > 0 {
			steps = append(steps, c.suspensionCheck(d))
		}
	}
	return steps
}

// suspensionCheck keeps a low minimum away from a target that would never run the actions
// that raise it. Resuming is left to the owner, because it revives their own actions too.
func (c change) suspensionCheck(d dimension) Step {
	targets := aws(autoScaling, "describe-scalable-targets", c.table.RegionOf(d.Part)).
		with("service-namespace", c.namespace()).
		with("resource-ids", c.resourceID(d.Part)).with("scalable-dimension", c.scalableDimension(d))
	return Step{
		Summary: fmt.Sprintf("Check that scheduled scaling of %s is not suspended.", d),
		commands: []string{
			"suspended=" + targets.output("ScalableTargets[0].SuspendedState.ScheduledScalingSuspended"),
			stopUnless(`[ "$suspended" != True ]`,
				"review the suspended actions, resume scheduled scaling and scan again."),
		},
		check: true,
	}
}

// accountCheck keeps the commands away from a table of the same name in another account.
func (c change) accountCheck() []Step {
	if c.table.Account == "" {
		return nil
	}
	return []Step{{
		Summary: "Check that you are signed in to account " + c.table.Account + ".",
		commands: []string{
			"account=" + aws("sts", "get-caller-identity", c.table.Region).output("Account"),
			stopUnless(`[ "$account" = `+quote(c.table.Account)+" ]", "this is another account."),
		},
		check: true,
	}}
}
