package doctor

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"tablefit/human"
	"tablefit/internal/output/describe"
	"tablefit/internal/report"
	"tablefit/internal/source/awssource"
)

// mostNamed keeps a line short when a denial or a failure strikes a whole organization.
const mostNamed = 3

// WriteText leaves lines unwrapped, so that a policy can be copied.
func (d Diagnosis) WriteText(w io.Writer) error {
	var text strings.Builder
	say := func(format string, values ...any) { fmt.Fprintln(&text, human.Line(fmt.Sprintf(format, values...))) }
	heading := func(title string) { fmt.Fprintf(&text, "\n%s\n", title) }
	list := func(title string, lines []string) {
		for i, line := range lines {
			if i == 0 {
				heading(title)
			}
			say("  %s", line)
		}
	}

	say("%s", d.verdict())
	say("Signed in as %s.", d.Caller)
	heading("Tables")
	empty := 0
	for _, scope := range d.Scopes {
		if scope.Tables+scope.Skipped == 0 && len(d.Scopes) > 2*mostNamed {
			empty++
			continue
		}
		counts := human.Tally{human.Quantity(scope.Tables - scope.Failing)}
		counts.Add(scope.Failing, "that a scan would fail on")
		counts.Add(scope.Skipped, "left out")
		say("  %s in %s of %s: %s", scope.Service.Title(), scope.Region, scope.Account, strings.Join(counts, ", and "))
	}
	if empty > 0 {
		say("  None in %s (a service in one account and region).", human.Count(empty, "other place"))
	} else if len(d.Scopes) == 0 {
		say("  None could be listed.")
	}
	if found := (report.Report{Errors: d.Errors}); !d.Complete {
		heading("What a scan would miss")
		for _, cause := range describe.NamesIn(found).Failures(found) {
			say("  %s: %s", some(cause.Names), cause.Message)
		}
	}
	if len(d.Denied) > 0 {
		heading("Denied")
	}
	for _, denied := range d.Denied {
		say("  %s, in %s of %s", denied.Action, some(denied.Regions), some(denied.Accounts))
		say("    %s", denied.Without)
	}
	for _, policy := range d.Policies {
		heading("Add this policy in " + some(policy.Accounts))
		// Strings always encode.
		document, _ := json.MarshalIndent(struct {
			Version   string
			Statement []Statement
		}{"2012-10-17", policy.Statements}, "  ", "  ")
		fmt.Fprintf(&text, "  %s\n", document)
	}
	list("Calls that failed", d.FailedCalls)
	heading("Time and cost")
	say("  %s", d.effort())
	say("  %s", map[string]string{
		"no":    "That fits in one invocation of the function, so the stack does not need FanOut.",
		"maybe": "That may not fit in the function's 15 minutes. Deploy with FanOut=true, unless most tables are quiet.",
		"yes":   "That does not fit in the function's 15 minutes. Deploy with FanOut=true.",
	}[d.FanOut])
	if !d.Complete {
		say("  Tables that could not be listed or described are not in these figures.")
	}
	list("Notes", d.Notes)
	_, err := io.WriteString(w, text.String())
	return err
}

func (d Diagnosis) verdict() string {
	tables := 0
	for _, scope := range d.Scopes {
		tables += scope.Tables
	}
	reads := "A scan would read " + human.Count(tables, "table")
	if len(d.Denied) > 0 {
		reads += ", and do without " + human.Count(len(d.Denied), "denied action")
	}
	switch {
	case !d.Complete:
		return "A scan would be incomplete."
	case len(d.FailedCalls) > 0:
		return reads + ". Some calls failed, so their permissions are not known."
	case len(d.Denied) > 0:
		return reads + "."
	default:
		return reads + ". Nothing was denied."
	}
}

func (d Diagnosis) effort() string {
	cost := func(used awssource.Effort) string {
		if human.Cents(used.CostUSD) == 0 {
			return "under a cent"
		}
		return human.Dollars(used.CostUSD)
	}
	return fmt.Sprintf("If every table is busy, a scan takes about %s and costs %s, for %s. If all are idle, %s and %s.",
		length(d.Most.Seconds), cost(d.Most), human.Count(d.Most.Metrics, "CloudWatch metric"),
		length(d.Least.Seconds), cost(d.Least))
}

func length(seconds float64) string {
	if span := time.Duration(seconds) * time.Second; span > 2*time.Minute {
		return human.Duration(span)
	}
	return human.Count(int(seconds), "second")
}

func some(names []string) string {
	return human.SomeOf(names[:min(len(names), mostNamed)], len(names))
}
