package changes

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/difference"
)

// snippetHeading adds the cautions and a form's own advice.
func (b Batch) snippetHeading(p Procedure, advice []string) []string {
	return slices.Concat(b.heading(p), p.cautions(), advice, p.change.leftoverAdvice())
}

// cautions are what the commands see to by themselves, and code cannot.
func (p Procedure) cautions() []string {
	var lines []string
	for _, step := range p.Steps {
		// Code is deployed to its own account.
		if step.check && !slices.ContainsFunc(p.change.accountCheck(),
			func(s Step) bool { return s.Summary == step.Summary }) {
			lines = append(lines, step.Summary)
		}
	}
	if p.change.has(dimension.missesActions) {
		lines = append(lines, "Deploy outside the scheduled periods: an action takes effect only when it next runs.")
	}
	if p.RevivesPolicy() {
		lines = append(lines, "Its scaling policy has stalled, and a deployment does not put an unchanged policy again. "+
			"Run the commands from --changes cli first.")
	}
	if p.change.goesProvisioned() && !p.change.multiRegionKeyspaces() {
		lines = append(lines, "First remove any auto scaling left from earlier, which the switch would revive.")
	}
	return lines
}

// RevivesPolicy reports whether a policy has to be put again just as it is, which no code can say.
func (p Procedure) RevivesPolicy() bool {
	return p.change.has(func(d dimension) bool {
		again := d.to.PutAgain
		d.to.PutAgain = false
		return again && !difference.InPolicy(d.from, d.to)
	})
}

// missesActions reports whether the change may undo or miss the effect of an action that has just run.
func (d dimension) missesActions() bool {
	return len(d.to.Schedule) > 0 && (d.rescaled() || len(d.newActions()) > 0)
}

// declaration is a table's settings as one type of resource holds them.
type declaration struct {
	advice []string
	code   string
	// lacks names the part of the change that this type cannot hold, if there is one.
	lacks string
}

// write comments out code that would apply just part of the change, such as a low minimum
// without the actions that raise it.
func (d declaration) write(comment string) string {
	if d.lacks == "" {
		return prefixed(comment, d.advice...) + d.code
	}
	return prefixed(comment, append(slices.Clone(d.advice),
		"This resource cannot hold "+d.lacks+". Apply the change with the AWS CLI commands first.",
		"Then uncomment and merge this, so that a later deployment does not undo it.", "", d.code)...)
}

// beyondGlobalTable names what a resource that has auto scaling among its own properties cannot hold.
func (c change) beyondGlobalTable() string {
	if c.reschedules() {
		return "scheduled actions"
	}
	return c.suspension()
}

func (c change) suspension() string {
	if c.has(func(d dimension) bool {
		return d.scales() && d.from.NoScaleOut != d.to.NoScaleOut
	}) {
		return "whether scaling is suspended"
	}
	return ""
}

// globalWrites is a part's writes for AWS::DynamoDB::GlobalTable, which has no fixed ones.
func (c change) globalWrites(part analyzer.Part) dimension {
	d := c.dimension(part, analyzer.Write)
	d.to.Target = cmp.Or(d.to.Target, pinningTarget)
	return d
}

// showsClass is true of a class that changes or is not the default.
func (c change) showsClass(part analyzer.Part) bool {
	return c.to.In(part.Replica).Class == analyzer.StandardIA || slices.Contains(c.classChanges(), part)
}

// indexesIn lists the indexes in the region of a table or a replica.
func (c change) indexesIn(table analyzer.Part) []analyzer.Part {
	return where(c.parts(), func(part analyzer.Part) bool { return part.Replica == table.Replica && part.Index != "" })
}

// updateAdvice is what CloudFormation needs done in updates of their own.
func (c change) updateAdvice() []string {
	if len(c.classChanges())+len(c.partsToPrewarm()) > 0 &&
		(c.switches() || c.has(dimension.rescaled)) {
		return []string{"Deploy the table class and warm throughput afterwards, each in an update of its own."}
	}
	return nil
}

// seedAdvice is for AWS::DynamoDB::GlobalTable.
func (c change) seedAdvice() []string {
	if c.switches() && c.to.Mode == analyzer.OnDemand {
		return []string{"First deploy a seed capacity in all auto scaling settings, which a rollback would need."}
	}
	return nil
}

// leftoverAdvice covers what a declaration of the end state cannot do.
func (c change) leftoverAdvice() []string {
	if c.switches() {
		return nil
	}
	var advice []string
	for _, d := range c.dimensions() {
		if d.dropsTarget() {
			advice = append(advice, fmt.Sprintf("Delete the current auto scaling of %s.", d))
		}
		if d.dropsPolicy() && d.keepsTarget() {
			advice = append(advice, fmt.Sprintf("Delete the scaling policy of %s, and keep its target.", d))
		}
		for _, action := range d.obsoleteActions() {
			advice = append(advice, fmt.Sprintf("Delete the scheduled action %s of %s.", action.Name, d))
		}
		if len(d.obsoleteActions()) > 0 && !difference.InRange(d.from, d.to) {
			advice = append(advice, fmt.Sprintf("Then set the range of %s to %d–%d, which an action may have moved.",
				d, d.to.Min, d.to.Max))
		}
		if c.dropsMaximum(d) {
			advice = append(advice, fmt.Sprintf("Set the on-demand maximum for %s to -1, which removes it.", d))
		}
	}
	return advice
}

func (c change) dropsMaximum(d dimension) bool {
	return c.from.Of(d.Part).OnDemandMax.Get(d.direction) > 0 && c.to.Of(d.Part).OnDemandMax.Get(d.direction) == 0
}

// reschedules reports whether the change adds, alters or deletes a scheduled action.
func (c change) reschedules() bool {
	return c.has(func(d dimension) bool {
		return len(d.newActions()) > 0 || c.to.Mode == analyzer.Provisioned && len(d.obsoleteActions()) > 0
	})
}

// declared is the provisioned capacity to write down, or zero on-demand.
func (c change) declared(d dimension) int {
	// Only a policy brings the initial capacity of a switch back down.
	if c.switches() && d.to.Target > 0 {
		return max(c.forAnyHour(d), c.initialCapacity(d.Index).Get(d.direction))
	}
	return c.forAnyHour(d)
}

var word = regexp.MustCompile(`[a-z0-9]+`)

// identifier is a name as lower-case words joined by underscores, after a prefix.
func identifier(prefix, name string) string {
	words := word.FindAllString(strings.ToLower(name), -1)
	joined := strings.Join(append([]string{prefix}, words...), "_")
	// A logical ID has at most 255 characters, and an index's name alone may have as many.
	return strings.TrimSuffix(joined[:min(len(joined), 100)], "_")
}

// identifiers are those that a snippet has given out.
type identifiers map[string]bool

// unique returns an identifier that stays unique without its underscores and capitals, though
// names such as "by-user", "by.user" and "ByUser" differ only in what an identifier drops.
func (taken identifiers) unique(stem string) string {
	key := func(label string) string { return strings.ToLower(strings.ReplaceAll(label, "_", "")) }
	label := stem
	for n := 2; taken[key(label)]; n++ {
		label = fmt.Sprintf("%s_%d", stem, n)
	}
	taken[key(label)] = true
	return label
}

// label tells a dimension from the others of its table, as in "index_by_user_eu_west_1_read".
func (d dimension) label() string {
	place := identifier("", d.Replica)
	if d.Index != "" {
		place = identifier("index", d.Index+" "+d.Replica)
	}
	return strings.TrimPrefix(place+"_"+string(d.direction), "_")
}

// pascalCase turns "by_user" into "ByUser".
func pascalCase(label string) string {
	words := strings.Split(label, "_")
	for i, word := range words {
		words[i] = human.Sentence(word)
	}
	return strings.Join(words, "")
}
