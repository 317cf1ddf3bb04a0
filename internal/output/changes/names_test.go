package changes_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
)

// awkwardNames maps a name to what the output has for it: the same text, with line
// breaks and control characters made visible.
func awkwardNames() map[string]string {
	names := map[string]string{"two\nlines: >x": "two lines: >x", "\x1b[2Jbell\a\u202e": `\x1b[2Jbell\a\u202e`}
	for _, name := range []string{
		"my orders", "o'brien", `say "hi"`, "a;: >x", "$(: >x)", "`: >x`", "-rf", "=ls", "*", "~", "a,b=c}]", `back\nslash\`,
		"${var}", "%{if}", "yes", "1e3", "#", "!!", "заказы", "a -- b */", "') >x; ('",
	} {
		names[name] = name
	}
	return names
}

// withName uses one name for the table, an index, a policy and an action.
func withName(name string) advice.Recommendation {
	table := orders
	table.Name = name
	reads := existing(scaled(5, 100, 70, 5, action{Name: name, Cron: "cron(0 8 * * ? *)", Min: 50}))
	reads.PolicyName = name
	return advise(table,
		provisioned(fixed(5), fixed(5), index(name, reads, fixed(5))),
		provisioned(fixed(9), fixed(5), index(name, scaled(400, 900, 60, 500), fixed(5))))
}

func TestNamesReachTheCLIAsText(t *testing.T) {
	for name, want := range awkwardNames() {
		for _, shell := range []string{"sh", "bash"} {
			result := stub{shell: shell}.succeed(t, changes.For(withName(name)).Apply)
			if len(result.files) > 0 || strings.ContainsFunc(result.output, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
				t.Errorf("%s acted on %q: files %q, output %q", shell, name, result.files, result.output)
			}
			seen := map[string]string{}
			for _, c := range result.calls {
				for _, option := range []string{"table-name", "policy-name", "scheduled-action-name", "resource-id", "global-secondary-index-updates"} {
					if value := c.option(option); value != "" {
						seen[option] = value
					}
				}
			}
			var updates []struct{ Update struct{ IndexName string } }
			if err := json.Unmarshal([]byte(seen["global-secondary-index-updates"]), &updates); err != nil {
				t.Fatalf("%q: %v", name, err)
			}
			if seen["table-name"] != want || seen["policy-name"] != want || seen["scheduled-action-name"] != want ||
				seen["resource-id"] != "table/"+want+"/index/"+want || updates[0].Update.IndexName != want {
				t.Errorf("%s passed %q as %q", shell, name, seen)
			}
		}
	}
}

func TestCLIIsNeverToldToReadAFileOrAnOption(t *testing.T) {
	for _, name := range []string{"file://notes.txt", "fileb://notes.txt", "--debug"} {
		for _, c := range (stub{}).succeed(t, changes.For(withName(name)).Apply).calls {
			for _, word := range c {
				if word == name {
					t.Errorf("%q stands alone in %q", name, c)
				}
			}
		}
	}
}

func TestNamesStayTextInCQL(t *testing.T) {
	comments := regexp.MustCompile(`(?m)^--.*$`)
	quoted := regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'`)
	skeleton := func(name string) (string, []string) {
		table := events
		table.Name = name + "." + name
		code := comments.ReplaceAllString(changes.For(advise(table, provisioned(fixed(5), fixed(5)), onDemand())).Apply.CQL(), "")
		return quoted.ReplaceAllString(code, "?"), quoted.FindAllString(code, -1)
	}
	plain, _ := skeleton("plain")
	for name, want := range awkwardNames() {
		got, literals := skeleton(name)
		if got != plain {
			t.Errorf("%q changed the statements to:\n%s", name, got)
		} else if table := literals[3]; strings.ReplaceAll(table[1:len(table)-1], `""`, `"`) != want {
			t.Errorf("%q became %s", name, table)
		}
	}
}

func TestKeyspacesTableFromAFileAsksForItsKeyspace(t *testing.T) {
	table := analyzer.TableID{Service: analyzer.Keyspaces, Region: "us-east-1", Name: "traffic"}
	result := stub{}.succeed(t, changes.For(advise(table, provisioned(fixed(5), fixed(5)), onDemand())).Apply)
	if first := result.calls[0]; first.option("keyspace-name") != "YOUR_KEYSPACE" || first.option("table-name") != "traffic" ||
		!strings.Contains(result.output, "Replace YOUR_KEYSPACE") {
		t.Errorf("called %q, and said:\n%s", first, result.output)
	}
}

func TestAdvisedActionsGetStableNamesThatDoNotCollide(t *testing.T) {
	put := func(current, advised []action) (names []string) {
		advice := advise(orders, provisioned(existing(scaled(650, 9000, 70, 650, current...)), fixed(5)), provisioned(scaled(650, 9000, 70, 650, advised...), fixed(5)))
		for _, c := range (stub{}).succeed(t, changes.For(advice).Apply).calls {
			if name := c.option("scheduled-action-name"); name != "" {
				names = append(names, c.operation()+" "+name)
			}
		}
		return names
	}
	first := put(nil, nightly)
	if len(first) != 2 || first[0] == first[1] {
		t.Fatalf("two actions got %q", first)
	}
	applied := nightly[0]
	applied.Name = strings.TrimPrefix(first[0], "put-scheduled-action ")
	higher := action{Cron: applied.Cron, Min: 8000}

	if got := put([]action{applied}, []action{higher}); len(got) != 1 || got[0] != first[0] {
		t.Errorf("a new minimum for the same time gave %q, want only %q", got, first[0])
	}
	if got := put([]action{applied}, []action{higher, applied}); len(got) != 1 || got[0] == first[0] {
		t.Errorf("an action that stays was overwritten: %q", got)
	}
}
