// Package fix makes advice into edits of the Terraform files and the templates that declare the tables. It
// reads files and writes none. Only the command line uses it.
package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
	"tablefit/recommender"
	"tablefit/recommender/explain"
)

// Options settle what the code itself does not say.
type Options struct {
	Plan Plan
	// Stack, if set, is the only one that templates are taken to deploy.
	Stack      string
	Parameters map[string]string
	Now        time.Time
}

// declaration is code that declares a table.
type declaration interface {
	// kind is a changes.Code's Type.
	kind() string
	position() string
	matches(table analyzer.Table) bool
	// resembling tells the tables that another deployment of the same code may have made.
	resembling() func(analyzer.Table) bool
	// edit does nothing to code that has been edited.
	edit(e *editor, table advice.Recommendation, procedure changes.Procedure)
	// finish follows an edit, for what only the edited code shows.
	finish(e *editor, table advice.Recommendation, procedure changes.Procedure)
}

// Code is the owner's code.
type Code struct {
	// Unread joins the errors of files that may declare a table.
	Unread error

	files        *files
	declarations []declaration

	mutex sync.Mutex
	// seen are the tables that were advised on, even in the background.
	seen map[analyzer.TableID]analyzer.Table
	// scheduledSaving is what a table would save with a schedule that its code cannot hold.
	scheduledSaving map[analyzer.TableID]float64
}

// Read finds the tables in files and folders.
func Read(paths []string, options Options) (*Code, error) {
	all, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	terraform := readConfiguration(all, options.Plan)
	code := &Code{
		files: all, declarations: terraform.declarations(),
		seen: map[analyzer.TableID]analyzer.Table{}, scheduledSaving: map[analyzer.TableID]float64{},
	}
	code.Unread = terraform.err
	for _, f := range all.sorted() {
		if isTemplate(f) {
			found, err := findInTemplate(f, options)
			code.declarations, code.Unread = append(code.declarations, found...), errors.Join(code.Unread, err)
		}
	}
	return code, nil
}

func (c *Code) declaring(table analyzer.Table) []declaration {
	return slices.DeleteFunc(slices.Clone(c.declarations), func(d declaration) bool { return !d.matches(table) })
}

// Advise is explain.Advise, but without a schedule for a table whose code cannot hold one.
func (c *Code) Advise(
	observation analyzer.Observation, request recommender.Request, prices recommender.PriceBook,
) advice.Recommendation {
	advised := explain.Advise(observation, request, prices)
	c.mutex.Lock()
	c.seen[observation.Table.TableID] = observation.Table
	found := c.declaring(observation.Table)
	c.mutex.Unlock()
	if len(found) != 1 || found[0].kind() == "" || changes.CanSchedule(found[0].kind()) ||
		advised.Verdict != advice.Change ||
		!hasCapacity(advised.Recommended, analyzer.Capacity.Recurs) {
		return advised
	}
	request.Thresholds.ScheduleWindows = 0
	plain := explain.Advise(observation, request, prices)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.scheduledSaving[advised.TableID] = advised.Saving() - plain.Saving()
	return plain
}

// Outcome is what became of one table's change.
type Outcome struct {
	advice.Recommendation
	// Position is a file and a line, or empty if the table was not found.
	Position string
	// Left says why the code was left as it is. Without it, the code says what is advised.
	Left string
	// Edited is false if it said so already.
	Edited bool

	notes              []string
	switchFirst, moved bool
	// terraform is true of code that may ignore capacity.
	terraform bool
}

// Result is what a run of fix did.
type Result struct {
	Tables []Outcome
	// Later counts the changes beyond the limit.
	Later int
	Files []File

	report          report.Report
	scheduledSaving map[analyzer.TableID]float64
}

// Fix edits the code for a report that Advise made, up to a limit of tables, or all for 0. A table that has
// to be left takes up none of the limit, so it holds up no later wave.
func (c *Code) Fix(r report.Report, limit int) Result {
	result := Result{report: r, scheduledSaving: c.scheduledSaving}
	for _, skipped := range r.Skipped {
		if _, seen := c.seen[skipped.TableID]; !seen {
			c.seen[skipped.TableID] = analyzer.Table{TableID: skipped.TableID}
		}
	}
	done := map[analyzer.TableID]bool{}
	for _, table := range outline.ChangesInOrder(r) {
		if limit > 0 && len(done) == limit {
			result.Later++
			continue
		}
		outcome := c.fixTable(table, done)
		if result.Tables = append(result.Tables, outcome); outcome.Left == "" {
			done[table.TableID] = true
		}
	}
	for _, f := range c.files.sorted() {
		if after := f.content(); after != f.original {
			result.Files = append(result.Files, File{Path: f.path, Before: f.original, After: after, name: f.name})
		}
	}
	return result
}

func (c *Code) fixTable(table advice.Recommendation, done map[analyzer.TableID]bool) Outcome {
	outcome := Outcome{Recommendation: table}
	found := c.declaring(c.seen[table.TableID])
	if len(found) == 0 {
		outcome.Position, outcome.Left = c.mention(table.Name), "it is not declared in a form that can be edited"
		return outcome
	}
	d, procedure := found[0], changes.For(table).Apply
	outcome.Position = d.position()
	_, outcome.terraform = d.(terraformTable)
	var twins []analyzer.TableID
	for id, other := range c.seen {
		if id != table.TableID && d.matches(other) {
			twins = append(twins, id)
		}
	}
	awaited := slices.IndexFunc(table.After, func(id *analyzer.TableID) bool { return !done[*id] })
	switch {
	case len(found) > 1 && found[1].position() != outcome.Position:
		outcome.Left = "it is also declared at " + found[1].position()
	case len(twins) > 0:
		twin := slices.MinFunc(twins, analyzer.TableID.Compare)
		outcome.Left = fmt.Sprintf("the same code may also deploy %s (%s)", twin.Name, outline.Identity(twin))
	case awaited >= 0:
		outcome.Left = "it needs the quota that the change to " + table.After[awaited].Name + " frees"
	case len(procedure.Steps) > 0:
		if err := edit(d, procedure, c.sibling(d, table.Current), &outcome); err != nil {
			outcome.Left = err.Error()
		} else if !outcome.Edited && procedure.RevivesPolicy() {
			outcome.Left = "no edit puts a stalled scaling policy again, but the commands from --changes cli do"
		}
	}
	return outcome
}

// sibling names a table that may be another environment of the same code: it fits the name, has as many
// indexes, and no code that was read declares it.
func (c *Code) sibling(d declaration, settings analyzer.Settings) string {
	resembles := d.resembling()
	for _, id := range slices.SortedFunc(maps.Keys(c.seen), analyzer.TableID.Compare) {
		other := c.seen[id]
		// Nothing but the name is known of a table that was skipped.
		alike := other.Settings.Mode == "" || len(other.Settings.Indexes) == len(settings.Indexes)
		if alike && resembles(other) && len(c.declaring(other)) == 0 {
			return fmt.Sprintf("may also deploy %s (%s)", id.Name, outline.Identity(id))
		}
	}
	return ""
}

// edit changes all that a table needs, or nothing.
func edit(d declaration, procedure changes.Procedure, sibling string, outcome *Outcome) (err error) {
	before := map[*file]string{}
	save := func(texts map[*file]string) (err error) {
		for f, text := range texts {
			if _, saved := before[f]; !saved {
				before[f] = f.text
			}
			if f.text = text; f.body != nil {
				err = errors.Join(err, f.parse())
			}
		}
		return err
	}
	defer func() {
		if err != nil {
			_ = save(before) // They were read once before.
		}
	}()
	run := func(step func(*editor, advice.Recommendation, changes.Procedure)) (*editor, error) {
		e := &editor{switches: outcome.Current.Mode != outcome.Recommended.Mode, sibling: sibling}
		step(e, outcome.Recommendation, procedure)
		texts, err := e.texts()
		if err == nil {
			err = save(texts)
		}
		return e, err
	}
	first, err := run(d.edit)
	if err != nil || first.idle() {
		return err
	}
	last, err := run(d.finish)
	if err != nil {
		return err
	}
	// The code has to read as advised now, which also makes a second run change nothing.
	if again, err := run(d.edit); err != nil || !again.idle() {
		return cmp.Or(err, errors.New("one value in the code stands for settings that would now differ"))
	}
	outcome.Edited, outcome.notes = true, slices.Compact(first.notes)
	outcome.switchFirst, outcome.moved = last.switchFirst, last.moved
	return nil
}

// mention is the first line that gives something a table's name, as the CDK or an unknown module may.
func (c *Code) mention(name string) string {
	naming := regexp.MustCompile(`(?im)(name|table)\w*["']?[ \t]*[:=(][ \t]*[\w.(]*?["'` + "`" + `]?` +
		regexp.QuoteMeta(name[strings.LastIndex(name, ".")+1:]) + `(["'` + "`" + `]|[ \t]*\r?$)`)
	for _, f := range c.files.sorted() {
		if at := naming.FindStringIndex(f.text); at != nil && aboutTables.MatchString(f.text) &&
			!strings.HasSuffix(f.path, ".json") {
			return span{f, at[0], at[1]}.String()
		}
	}
	return ""
}
