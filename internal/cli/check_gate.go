package cli

import (
	"fmt"
	"strings"

	"tablefit/advice"
	"tablefit/human"
	"tablefit/internal/check"
)

// never is the choice of --fail-on that no result reaches.
const never advice.Result = "never"

// gate turns the result of a check into its exit code.
type gate struct {
	failOn   advice.Result
	accepted []string
}

func (g *gate) addFlags(group flagGroup) {
	g.failOn = advice.NotKnown
	addChoice(group, &g.failOn, "fail-on", "the least result that gives an exit code",
		never, advice.Fail, advice.NotKnown, advice.Warn)
	group.add("accept", "tables, by name or address, whose results are shown but give no exit code",
		flagValue{placeholder: "LIST", set: func(text string) error {
			for name := range strings.SplitSeq(text, ",") {
				if name = strings.TrimSpace(name); name != "" {
					g.accepted = append(g.accepted, name)
				}
			}
			return nil
		}})
}

// verdict keeps exit code 3 for a run that read everything that was not accepted.
func (g *gate) verdict(result check.Report) error {
	blocking := result.Unaccepted()
	if g.failOn == never || blocking.Result.Gravity() < g.failOn.Gravity() {
		return nil
	}
	tables := human.Count(blocking.Count(blocking.Result), result.Noun())
	failed := fmt.Errorf("the check failed for %s", tables)
	switch {
	case blocking.Result == advice.NotKnown:
		return fmt.Errorf("the check is incomplete: %s could not be judged", tables)
	case blocking.Complete:
		return failedCheckError{failed}
	default:
		return fmt.Errorf("%w, and is incomplete", failed)
	}
}
