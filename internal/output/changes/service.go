package changes

import (
	"fmt"
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
)

// service spells the calls that both databases have. Steps come without a summary.
type service interface {
	// describe is the call that reports on the table. Its region is a word of shell.
	describe(region string) command
	// statusQuery lists every status that has to be ACTIVE before the next update.
	statusQuery() string
	modeQuery() string
	// capacityQuery gives a part's provisioned reads and writes.
	capacityQuery(part analyzer.Part) string

	switchMode() Step
	provision(part analyzer.Part, units analyzer.PerDirection[node]) command
	// scale sets range and policy through the service's own API, or turns them off where
	// a dimension is to have no policy.
	scale(dimensions []dimension) Step
	warm(part analyzer.Part, units analyzer.PerDirection[int]) Step
}

func (c change) service() service {
	if c.table.Service == analyzer.Keyspaces {
		return keyspaces{c}
	}
	return dynamoDB{c}
}

const waitFunctionName = "wait_until_active"

// waitIn waits for the table as one region sees it, which covers the status of its replicas.
func waitIn(region string) string {
	return waitFunctionName + " " + quote(region)
}

// unlessSet skips commands whose result a region already shows, so that a procedure can be run again. AWS
// refuses many updates that change nothing, and rations others. The condition is in JMESPath.
func (c change) unlessSet(part analyzer.Part, condition string, commands ...string) []string {
	return []string{
		"found=" + c.service().describe(quote(c.table.RegionOf(part))).output(condition),
		block(`if [ "$found" != True ]; then`, commands, "fi"),
	}
}

// inOldMode runs commands only if the switch of mode is still to come.
func (c change) inOldMode(commands ...string) []string {
	// A table that has always been provisioned reports no mode.
	test := map[analyzer.Mode]string{analyzer.OnDemand: "!=", analyzer.Provisioned: "="}[c.to.Mode]
	return []string{
		"mode=" + c.service().describe(quote(c.table.Region)).output(c.service().modeQuery()),
		block(`if [ "$mode" `+test+` PAY_PER_REQUEST ]; then`, commands, "fi"),
	}
}

// reaches is a condition on an object's reads and writes, whose keys have a format such as "Max%sRequestUnits".
func reaches(object, format, comparison string, units analyzer.PerDirection[int]) string {
	var conditions []string
	for _, direction := range analyzer.Directions {
		if key := fmt.Sprintf(format, human.Sentence(string(direction))); units.Get(direction) != 0 {
			conditions = append(conditions, fmt.Sprintf("%s.%s %s `%d`", object, key, comparison, units.Get(direction)))
		}
	}
	return strings.Join(conditions, " && ")
}

// waitFunction polls until nothing is UPDATING or CREATING. The CLI's own waiter overlooks
// indexes, replicas and warm throughput. It sleeps first, because a description can lag
// behind the update that was just accepted.
func (c change) waitFunction() shellFunction {
	return shellFunction{name: waitFunctionName, body: []string{block("while sleep 5; do", []string{
		"states=" + c.service().describe(`"$1"`).output(c.service().statusQuery()),
		`case "$states" in *ING*) ;; *) break ;; esac`,
	}, "done")}}
}

func numbers(units analyzer.PerDirection[int]) analyzer.PerDirection[node] {
	return analyzer.PerDirection[node]{Read: number(units.Read), Write: number(units.Write)}
}
