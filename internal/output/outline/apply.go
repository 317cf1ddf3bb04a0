package outline

import (
	"slices"

	"tablefit/advice"
	"tablefit/internal/output/changes"
	"tablefit/internal/report"
)

// Form is a table's change in one language, with the way back.
type Form struct {
	Name        string
	Apply, Back Code
}

// Commands is the change as AWS CLI commands. Its code is empty if nothing changes.
func Commands(table advice.Recommendation) Form {
	return commands(changes.For(table))
}

// Scripts sorts the tables that have commands, so that those for an announced peak stand apart.
func Scripts(r report.Report) []Group {
	forPeak, others := Group{Title: "AWS CLI commands for the peak"}, Group{Title: "AWS CLI commands"}
	for _, table := range r.Tables {
		if report.PreparesForPeak(table) {
			forPeak.Tables = append(forPeak.Tables, table)
		} else if table.Verdict == advice.Change {
			others.Tables = append(others.Tables, table)
		}
	}
	return slices.DeleteFunc([]Group{forPeak, others}, func(g Group) bool { return len(g.Tables) == 0 })
}

// Forms is the change in every language that the table's service has.
func Forms(table advice.Recommendation) []Form {
	plan := changes.For(table)
	var forms []Form
	for _, form := range []Form{
		commands(plan),
		formOf(plan, "CQL", "sql", changes.Procedure.CQL),
		formOf(plan, "CloudFormation", "yaml", changes.Procedure.CloudFormation),
		formOf(plan, "Terraform", "hcl", changes.Procedure.Terraform),
		formOf(plan, "CDK", "ts", changes.Procedure.CDK),
	} {
		if form.Apply.Text != "" {
			forms = append(forms, form)
		}
	}
	return forms
}

func commands(plan changes.Plan) Form {
	return formOf(plan, "AWS CLI", "sh", changes.Procedure.Shell)
}

func formOf(plan changes.Plan, name, language string, write func(changes.Procedure) string) Form {
	return Form{name, Code{language, write(plan.Apply)}, Code{language, write(plan.Back)}}
}

// Sections are the change and the way back, or none if nothing changes.
func (f Form) Sections() []Section {
	if f.Apply.Text == "" {
		return nil
	}
	back := Section{Title: "The way back (" + f.Name + ")", Code: f.Back}
	if f.Back.Text == "" {
		back.Text = []string{"There is none: this change cannot be undone."}
	}
	return []Section{{Title: "Apply the change (" + f.Name + ")", Code: f.Apply}, back}
}
