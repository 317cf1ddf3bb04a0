package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/outline"
	"tablefit/internal/report"
)

// changeForm is a language that changes can be written in.
type changeForm struct {
	write func(changes.Batch) string
	// remark is the format of a line that only informs.
	remark string
	// name and only are set for a form that just one service has.
	name string
	only analyzer.Service
}

var changeForms = map[string]changeForm{
	"cli":            {write: changes.Batch.Shell, remark: "echo '%s'\n"},
	"cql":            {write: changes.Batch.CQL, remark: "-- %s\n", name: "CQL", only: analyzer.Keyspaces},
	"cloudformation": {write: changes.Batch.CloudFormation, remark: "# %s\n"},
	"terraform":      {write: changes.Batch.Terraform, remark: "# %s\n"},
	"cdk":            {write: changes.Batch.CDK, remark: "// %s\n", name: "CDK code", only: analyzer.DynamoDB},
}

// changeFlags ask for the changes as code, instead of the report.
type changeFlags struct {
	form    string
	wayBack bool
	forPeak bool
	limit   int
}

func (f *changeFlags) addTo(group flagGroup) {
	addChoice(group, &f.form, "changes", "print just the changes, as code",
		slices.Sorted(maps.Keys(changeForms))...)
	group.toggle(&f.wayBack, "way-back",
		"with --changes, print the code that undoes them; get it before you apply them")
	group.toggle(&f.forPeak, "for-peak", "with --changes, print only those that prepare for an announced peak")
	addLimit(group, &f.limit, "with --changes, print only the first N, in the order of what to do")
}

func addLimit(group flagGroup, limit *int, help string) {
	group.add("limit", help, parsedValue(limit, "N", func(text string) (int, error) {
		if n, err := strconv.Atoi(text); err == nil && n > 0 {
			return n, nil
		}
		return 0, errors.New("give a whole number of tables, from 1")
	}))
}

func (f *changeFlags) check(output *outputFlags) error {
	switch {
	case f.form == "" && f.wayBack:
		return usagef("--way-back needs --changes")
	case f.form == "" && f.forPeak:
		return usagef("--for-peak needs --changes")
	case f.form == "" && f.limit > 0:
		return usagef("--limit needs --changes")
	case f.form != "" && output.formatChosen():
		return usagef("--changes prints code instead of the report, so it takes no --format")
	}
	return nil
}

// code writes every change that the form can hold, and says in remarks what it leaves out. It is
// an error if that leaves nothing, unless no table needed anything.
func (f *changeFlags) code(result report.Report) (code string, remarks []string, err error) {
	if len(result.Tables) == 0 {
		return "", nil, errors.New("there is no change to print, because no table was taken")
	}
	if f.forPeak {
		if result.Tables, remarks = onlyForPeak(result.Tables); len(result.Tables) == 0 {
			return "", append([]string{"No table needs a change for an announced peak."}, remarks...), nil
		}
	}
	form := changeForms[f.form]
	if f.limit > 0 {
		// A change that the form cannot hold must not take the place of one that it can.
		ordered := slices.DeleteFunc(outline.ChangesInOrder(result), func(table advice.Recommendation) bool {
			return form.only != "" && table.Service != form.only
		})
		if later := ordered[min(f.limit, len(ordered)):]; len(later) > 0 {
			remarks = append(remarks, "--limit leaves "+human.Count(len(later), "change")+" for later.")
			waits := map[analyzer.TableID]bool{}
			for _, table := range later {
				waits[table.TableID] = true
			}
			result.Tables = slices.DeleteFunc(slices.Clone(result.Tables),
				func(table advice.Recommendation) bool { return waits[table.TableID] })
		}
	}
	apply, back := changes.ForAll(result.Tables)
	batch := apply
	if f.wayBack {
		batch = back
	}
	omissions := f.omissions(result.Tables, apply, back)
	switch code = form.write(batch); {
	case code == "" && len(omissions) > 0:
		return "", nil, errors.Join(omissions...)
	case code == "" && len(result.Tables) == 1:
		table := result.Tables[0]
		return "", []string{fmt.Sprintf("%s has nothing to change. %s", human.Line(table.Name), table.Reason)}, nil
	case code == "":
		return "", []string{human.Count(len(result.Tables), "table") + " have nothing to change."}, nil
	case result.Demo:
		code = fmt.Sprintf(form.remark, outline.DemoNotice) + code
	}
	for _, omission := range omissions {
		remarks = append(remarks, "Left out: "+omission.Error()+".")
	}
	return code, remarks, nil
}

// onlyForPeak keeps the unknown tables too, so that they are named as having no advice.
func onlyForPeak(tables []advice.Recommendation) (kept []advice.Recommendation, remarks []string) {
	others := 0
	for _, table := range tables {
		if report.PreparesForPeak(table) || table.Verdict == advice.Unknown {
			kept = append(kept, table)
		} else if table.Verdict == advice.Change {
			others++
		}
	}
	if others > 0 {
		remarks = []string{"Left out: " + human.Count(others, "change") + " that the peak does not need. " +
			"--table NAME gives each."}
	}
	return kept, remarks
}

// omissions has one error for each reason that keeps tables out of the code.
func (f *changeFlags) omissions(tables []advice.Recommendation, apply, back changes.Batch) []error {
	form := changeForms[f.form]
	var unknown, foreign, final []string
	for _, table := range tables {
		if table.Verdict == advice.Unknown {
			unknown = append(unknown, human.Line(table.Name))
		}
	}
	undone := map[analyzer.TableID]bool{}
	for _, procedure := range back {
		undone[procedure.Table()] = true
	}
	for _, procedure := range apply {
		if table := procedure.Table(); form.only != "" && table.Service != form.only {
			foreign = append(foreign, table.Name)
		} else if f.wayBack && !undone[table] {
			final = append(final, table.Name)
		}
	}

	some := func(names []string) string { return human.SomeOf(names[:min(len(names), 5)], len(names)) }
	var omissions []error
	if len(unknown) > 0 {
		omissions = append(omissions, fmt.Errorf("there is no advice for %s", some(unknown)))
	}
	if len(foreign) > 0 {
		omissions = append(omissions,
			usagef("%s is for %s, and so not for %s", form.name, form.only.Title(), some(foreign)))
	}
	if len(final) > 0 {
		omissions = append(omissions, fmt.Errorf("the change to %s cannot be undone", some(final)))
	}
	return omissions
}
