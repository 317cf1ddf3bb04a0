package changes

import (
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// lineWidth is where commands wrap.
const lineWidth = 88

// partWayTrap follows the checks. AWS's own error does not say that earlier steps stand.
const partWayTrap = `trap '[ $? = 0 ] || echo "Stopped, and the table may be half changed.` +
	` Fix the cause, then run the same commands again to finish." >&2' EXIT
trap 'exit 1' INT TERM HUP`

// Shell writes the procedure as AWS CLI commands for sh, bash or zsh. The brackets make a
// pasted block stop at the first failure without closing the terminal. It explains itself
// with echo, because an interactive zsh would run a comment as a command.
func (p Procedure) Shell() string {
	if len(p.Steps) == 0 {
		return ""
	}
	return p.script(append(p.change.identity(), p.Notes...))
}

// Shell writes one block that stops at the first table that fails. With several accounts it
// changes the tables of the one that is signed in to.
func (b Batch) Shell() string {
	switch len(b) {
	case 0:
		return ""
	case 1:
		return b[0].script(append(b.overview(), b[0].Notes...))
	}
	var accounts []string
	scripts := map[string][]string{}
	for _, p := range b {
		account := p.change.table.Account
		if scripts[account] == nil {
			accounts = append(accounts, account)
		}
		// A block on the left of || would not stop at a failure, so its status is tested afterwards.
		scripts[account] = append(scripts[account], "", p.script(b.heading(p))+"[ $? = 0 ] || exit 1")
	}
	lines := []string{"("}
	for _, line := range b.overview() {
		lines = append(lines, say(line))
	}
	if len(accounts) == 1 {
		return strings.Join(slices.Concat(lines, scripts[accounts[0]], []string{say("All done."), ")", ""}), "\n")
	}
	lines = append(lines,
		`case "`+aws("sts", "get-caller-identity", b[0].change.table.Region).output("Account")+`" in`)
	for _, account := range accounts {
		lines = slices.Concat(lines, []string{quote(account) + ")"}, scripts[account], []string{";;"})
	}
	return strings.Join(append(lines,
		"*) "+say("Stopped: none of these tables is in this account.")+" >&2; exit 1 ;;", "esac",
		say("This account is done. Run the same block with the credentials of each of: "+strings.Join(accounts, ", ")),
		")", ""), "\n")
}

func (p Procedure) script(opening []string) string {
	lines := []string{"(", "set -eu; export AWS_PAGER="}
	for _, line := range opening {
		lines = append(lines, say(line))
	}
	functions := []shellFunction{p.change.waitFunction(), p.change.removeScalingFunction(), ifThereFunction,
		duringFunction}
	for _, function := range functions {
		if slices.ContainsFunc(p.Steps, function.calledIn) {
			lines = append(lines, block(function.name+"() {", function.body, "}"))
		}
	}
	for i, step := range p.Steps {
		if i == slices.IndexFunc(p.Steps, func(step Step) bool { return !step.check }) {
			lines = append(lines, partWayTrap)
		}
		lines = append(lines, "", say(fmt.Sprintf("%d. %s", i+1, step.Summary)))
		lines = append(lines, step.commands...)
	}
	return strings.Join(append(lines, say("Done."), ")", ""), "\n")
}

type shellFunction struct {
	name string
	body []string
}

func (f shellFunction) calledIn(step Step) bool {
	return slices.ContainsFunc(step.commands, func(command string) bool {
		return strings.Contains(command, f.name+" ")
	})
}

// ifThereFunction runs a deletion, which an earlier run may have made already.
var ifThereFunction = shellFunction{name: "if_there", body: []string{
	`answer=$("$@" 2>&1) || case "$answer" in *ObjectNotFoundException*) ;; *) echo "$answer" >&2; return 1 ;; esac`,
}}

func ifThere(deletion command) string {
	return ifThereFunction.name + " " + deletion.String()
}

// say doubles backslashes, which the echo of some shells turns into control characters.
func say(message string) string {
	return "echo " + quote(strings.ReplaceAll(message, `\`, `\\`))
}

func block(opening string, body []string, closing string) string {
	return opening + "\n  " + strings.ReplaceAll(strings.Join(body, "\n"), "\n", "\n  ") + "\n" + closing
}

// stopUnless ends the procedure with a message if a test fails.
func stopUnless(test, message string) string {
	return test + " ||\n  { " + say("Stopped: "+message) + " >&2; exit 1; }"
}

// quote makes one word of any text, for the shell and for the AWS CLI behind it.
func quote(value string) string {
	// The CLI replaces such an argument with the file's contents. No table has such a name.
	if strings.HasPrefix(value, "file://") || strings.HasPrefix(value, "fileb://") {
		value = strings.Replace(value, ":", "_", 1)
	}
	quoted := shellescape.Quote(value)
	// zsh expands a bare =name to the path of a program.
	if strings.HasPrefix(quoted, "=") {
		return "'" + quoted + "'"
	}
	return quoted
}

// command is an AWS CLI call, as words that are already quoted.
type command []string

func aws(service, operation, region string) command {
	return command{"aws " + service + " " + operation}.with("region", region)
}

func (c command) with(option, value string) command {
	// A table's name may begin with a hyphen, which the CLI would take for another option.
	if strings.HasPrefix(value, "-") {
		return c.withWords("--" + option + "=" + quote(value))
	}
	return c.withWords("--" + option + " " + quote(value))
}

func (c command) withWords(words ...string) command {
	return slices.Concat(c, words)
}

// withJSON leaves the option out for a nil value. Unlike the CLI's shorthand, JSON can
// hold any name.
func (c command) withJSON(option string, value node) command {
	if value == nil {
		return c
	}
	pieces := strings.Split(JSON(value), variableMark)
	for i, piece := range pieces {
		pieces[i] = quote(piece)
		if i%2 == 1 {
			pieces[i] = `"$` + piece + `"`
		}
	}
	return c.withWords("--" + option + " " + strings.Join(pieces, ""))
}

func (c command) String() string {
	lines := []string{c[0]}
	for _, word := range c[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(word) < lineWidth {
			*last += " " + word
		} else {
			lines = append(lines, "  "+word)
		}
	}
	return strings.Join(lines, " \\\n")
}

// output is the shell's way to use what a command answers to a query.
func (c command) output(query string) string {
	return "$(" + c.with("output", "text").with("query", query).String() + ")"
}
