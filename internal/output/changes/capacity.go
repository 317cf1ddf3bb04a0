package changes

import (
	"fmt"
	"strconv"
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
)

// setCapacity moves provisioned capacity by hand: to its fixed value, or up to where auto
// scaling is to start.
func (c change) setCapacity(s *sequence) {
	for _, part := range c.homeParts() {
		goals := perDirection(func(direction analyzer.Direction) goal { return c.goalOf(c.dimension(part, direction)) })
		overrides := where(c.dimensions(), func(d dimension) bool {
			return c.replicated() && d.Index == part.Index && d.direction == analyzer.Read && d.setsExactly()
		})
		switch {
		case c.table.Service == analyzer.Keyspaces && len(overrides) > 0:
			c.provision(s, part, goals, "Fix the reads of each region.")
		case goals.Read.moves || goals.Write.moves:
			c.provision(s, part, goals, "")
		}
		if c.table.Service == analyzer.DynamoDB {
			for _, d := range overrides {
				c.update(s, dynamoDB{c}.overrideReads(d))
			}
		}
	}
}

// goal is what one direction of an update asks for.
type goal struct {
	units int
	// atLeast lets capacity that is already higher stay so.
	atLeast bool
	// moves is false for a direction that is sent only because AWS wants both.
	moves bool
}

func (c change) goalOf(d dimension) goal {
	overridden := c.replicated() && c.table.Service == analyzer.DynamoDB && d.direction == analyzer.Read
	switch {
	case d.setsExactly() && !overridden:
		return goal{units: d.to.Min, moves: true}
	case d.start() > 0 && !c.replicated():
		return goal{units: d.start(), atLeast: true, moves: true}
	default:
		return goal{units: d.from.Standing()}
	}
}

// provision sends both directions. Auto scaling, or someone fighting an outage, may have
// moved capacity since the scan, so it is read afresh: the old figure could cut it under
// load, and AWS refuses an update that changes nothing. An update for replicas is sent
// whatever it finds.
func (c change) provision(s *sequence, part analyzer.Part, goals analyzer.PerDirection[goal], forReplicas string) {
	update := c.service().provision(part,
		analyzer.PerDirection[node]{Read: variable("reads"), Write: variable("writes")}).String()
	if forReplicas == "" {
		update = block(`if [ "$reads $writes" != "$1 $2" ]; then`, []string{update}, "fi")
	}
	step := Step{Summary: strings.TrimSpace(summariseGoals(part, goals) + " " + forReplicas), commands: []string{
		"set -- " + c.service().describe(quote(c.table.Region)).output(c.service().capacityQuery(part)),
		"reads=" + goals.Read.given("$1") + " writes=" + goals.Write.given("$2"),
		update,
	}}
	if c.table.Service == analyzer.Keyspaces {
		step.cql = keyspaces{c}.provisionCQL(goals)
	}
	c.update(s, step)
}

// given writes the goal in shell, in terms of the capacity that the table has now.
func (g goal) given(live string) string {
	switch {
	case !g.moves:
		return live
	case g.atLeast:
		return fmt.Sprintf("$((%[1]s > %[2]d ? %[1]s : %[2]d))", live, g.units)
	default:
		return strconv.Itoa(g.units)
	}
}

func summariseGoals(part analyzer.Part, goals analyzer.PerDirection[goal]) string {
	var words []string
	for _, direction := range analyzer.Directions {
		switch g := goals.Get(direction); {
		case g.atLeast:
			words = append(words, "at least "+human.Count(g.units, string(direction)+" unit"))
		case g.moves:
			words = append(words, human.Count(g.units, string(direction)+" unit"))
		}
	}
	if len(words) == 0 {
		return ""
	}
	return fmt.Sprintf("Give %s %s.", part, strings.Join(words, " and "))
}
