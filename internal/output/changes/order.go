package changes

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/difference"
)

// sequence collects steps, and keeps track of whether the table may be busy.
type sequence struct {
	steps []Step
	// busy means that auto scaling may be updating the table, which would refuse our update.
	busy bool
}

// steps puts the whole change in order. Whatever AWS is most likely to refuse comes
// first, and what cannot be undone comes last.
func (c change) steps() []Step {
	// Auto scaling may be at work, or an update from a run that stopped.
	s := &sequence{busy: true}
	switch {
	case c.to.Mode == analyzer.OnDemand:
		c.goOnDemand(s)
	case c.switches():
		c.goProvisioned(s)
	default:
		c.reprovision(s)
	}
	c.changeClass(s)
	for _, part := range c.partsToPrewarm() {
		target := c.warmTarget(part)
		step := c.service().warm(part, target)
		step.Summary = fmt.Sprintf("Raise the warm throughput of %s to %s a second.", part, describe.Units(target))
		c.update(s, step)
	}
	return s.steps
}

// update adds a step that changes the table itself, and waits for the change to end.
func (c change) update(s *sequence, step Step) {
	waits := []string{waitIn(c.table.Region)}
	if s.busy {
		step.commands = slices.Concat(waits, step.commands)
	}
	step.commands = slices.Concat(step.commands, waits)
	s.steps, s.busy = append(s.steps, step), false
}

// scale adds a step that changes auto scaling, if it has anything to do.
func (s *sequence) scale(summary string, commands ...string) {
	if len(commands) > 0 {
		s.steps, s.busy = append(s.steps, Step{Summary: summary, commands: commands}), true
	}
}

// goOnDemand removes auto scaling only after the switch. Switches are rationed, and one
// that is refused must not leave a provisioned table without its scaling.
func (c change) goOnDemand(s *sequence) {
	if c.switches() {
		step := c.service().switchMode()
		step.Summary, step.commands = "Switch to on-demand mode. This takes a few minutes.", c.inOldMode(step.commands...)
		c.update(s, step)
	}
	c.capOnDemand(s)
	if c.has(func(d dimension) bool { return hasTarget(d.from) }) {
		c.removeAllScaling(s, "Remove the auto scaling targets, with their policies and schedules.")
	}
}

func (c change) goProvisioned(s *sequence) {
	c.removeAllScaling(s, "Remove any auto scaling left from earlier, which the switch would revive.")
	step := c.service().switchMode()
	step.commands = c.inOldMode(step.commands...)
	step.Summary = "Switch to provisioned mode at " + describe.Units(c.initialCapacity(""))
	if len(c.to.Indexes) > 0 {
		step.Summary += ", with every index in the same call"
	}
	step.Summary += "."
	if c.has(func(d dimension) bool { return d.to.Recurs() }) {
		step.Summary += " It starts high, in case a scheduled peak is under way."
	}
	c.update(s, step)

	first := len(s.steps)
	c.afterSwitch().reprovision(s)
	if c.table.Service == analyzer.Keyspaces {
		keyspaces{c}.foldScalingIntoSwitch(s.steps[first-1:])
	}
}

func (c change) removeAllScaling(s *sequence, summary string) {
	var commands []string
	for _, part := range c.parts() {
		region := c.table.RegionOf(part)
		if !c.multiRegionKeyspaces() && !slices.Contains(c.table.Service.Limits().RegionsWithoutScaling, region) {
			commands = append(commands, removeScalingFunctionName+" "+quote(region)+" "+quote(c.resourceID(part)))
		}
	}
	if len(commands) == 0 {
		return
	}
	// After a switch to provisioned mode, the scaling that is there is the new one.
	if c.goesProvisioned() {
		commands = c.inOldMode(commands...)
	}
	s.steps = append(s.steps, Step{Summary: summary, commands: commands})
}

// reprovision changes a provisioned table. What would undo the new capacity goes first.
// Capacity is set before the new targets, which would start updates of their own.
func (c change) reprovision(s *sequence) {
	c.dropTargets(s)
	var deletions []string
	for _, d := range c.dimensions() {
		for _, action := range d.obsoleteActions() {
			deletions = append(deletions,
				ifThere(c.target("delete-scheduled-action", d).with("scheduled-action-name", action.Name)))
		}
	}
	s.scale("Delete the scheduled actions that no longer apply.", deletions...)

	c.setCapacity(s)
	c.setTargets(s)
	for _, d := range c.dimensions() {
		if !c.schedulesBeforePolicy(d) {
			s.scale(d.scheduling(), c.putActions(d)...)
		}
	}
	c.catchUpWithSchedules(s)
}

// schedulesBeforePolicy is true where a first policy can wait for the schedule. If an action
// is then refused, nothing lowers capacity to a minimum that relied on it.
func (c change) schedulesBeforePolicy(d dimension) bool {
	return !c.hasOwnScalingAPI() && d.from.Target == 0 && d.to.Target > 0 && len(d.newActions()) > 0
}

func (d dimension) scheduling() string {
	return fmt.Sprintf("Schedule %s: %s.", d, describe.Schedule(d.newActions()))
}

// hasOwnScalingAPI reports whether policies are set through the service, which keeps
// replicas in step, instead of through Application Auto Scaling, which knows one region.
func (c change) hasOwnScalingAPI() bool {
	return c.table.Service == analyzer.Keyspaces || c.replicated()
}

func (c change) dropTargets(s *sequence) {
	var own []dimension
	for _, d := range where(c.dimensions(), dimension.dropsTarget) {
		if c.hasOwnScalingAPI() && d.from.Target > 0 {
			d.to = analyzer.Capacity{}
			own = append(own, d)
		} else {
			s.scale(fmt.Sprintf("Turn off auto scaling of %s.", d), ifThere(c.target("deregister-scalable-target", d)))
		}
	}
	c.scaleThroughService(s, "Turn off auto scaling of ", own)
	for _, d := range where(c.dimensions(), func(d dimension) bool { return d.dropsPolicy() && d.keepsTarget() }) {
		s.scale(fmt.Sprintf("Delete the scaling policy of %s.", d),
			ifThere(c.target("delete-scaling-policy", d).with("policy-name", d.from.PolicyName)))
	}
}

func (c change) setTargets(s *sequence) {
	changed := where(c.dimensions(), func(d dimension) bool { return d.scales() && d.rescaled() })
	own := where(changed, func(d dimension) bool { return c.hasOwnScalingAPI() && d.to.Target > 0 })

	// Capacity set by hand would spread to every replica, so a passing minimum lifts it.
	if lifted := where(own, func(d dimension) bool { return d.start() > 0 }); c.replicated() && len(lifted) > 0 {
		for i := range lifted {
			lifted[i].to.Min = lifted[i].start()
		}
		c.scaleThroughService(s, "To lift capacity to its starting point, briefly auto scale ", lifted)
	}
	c.scaleThroughService(s, "Auto scale ", own)

	for _, d := range changed {
		switch {
		case d.to.Target == 0:
			s.scale(fmt.Sprintf("Register %s as a scalable target, %s.", d, describe.Capacity(d.to)), c.register(d)...)
		case c.schedulesBeforePolicy(d):
			s.scale("Auto scale "+d.outcome()+". "+d.scheduling(),
				slices.Concat(c.register(d), c.putActions(d), c.putPolicy(d))...)
		case !c.hasOwnScalingAPI():
			s.scale("Auto scale "+d.outcome()+".", slices.Concat(c.register(d), c.putPolicy(d))...)
		case difference.InSuspension(d.from, d.to) && !c.multiRegionKeyspaces():
			s.scale(fmt.Sprintf("Set which scaling of %s is suspended.", d),
				c.withSuspension(c.target("register-scalable-target", d), d).String())
		}
	}
}

func (c change) scaleThroughService(s *sequence, lead string, dimensions []dimension) {
	if len(dimensions) == 0 {
		return
	}
	var outcomes []string
	for _, d := range dimensions {
		if d.Replica == "" || d.direction == analyzer.Read {
			outcomes = append(outcomes, d.outcome())
		}
	}
	step := c.service().scale(dimensions)
	step.Summary = lead + strings.Join(outcomes, "; ") + "."
	if slices.ContainsFunc(dimensions, func(d dimension) bool { return d.to.Target > 0 }) {
		// Auto scaling takes some seconds to act on a new range. Only then is there an update to wait for.
		step.commands = append(step.commands, "sleep 15")
	}
	c.update(s, step)
}

// outcome gives a dimension's range and policy, or only names it if it is to have none.
func (d dimension) outcome() string {
	if d.to.Max == 0 {
		return d.String()
	}
	return d.String() + " within " + describe.Scaling(d.to)
}
