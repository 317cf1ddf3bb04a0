package outline

import (
	"strings"

	"tablefit/internal/changes"
	"tablefit/recommender"
)

// Form is a table's change in one language, with the way back.
type Form struct {
	Name        string
	Apply, Back Code
}

// Commands is the change as AWS CLI commands. Its code is empty if nothing changes.
func Commands(table recommender.Recommendation) Form {
	return commands(changes.For(table))
}

// Forms is the change in every language that the table's service has.
func Forms(table recommender.Recommendation) []Form {
	plan := changes.For(table)
	var forms []Form
	for _, form := range []Form{
		commands(plan),
		formOf(plan, "CQL", "sql", changes.Procedure.CQL),
		formOf(plan, "CloudFormation", "yaml", changes.Procedure.CloudFormation),
		formOf(plan, "Terraform", "hcl", changes.Procedure.Terraform),
	} {
		if len(form.Apply.Lines) > 0 {
			forms = append(forms, form)
		}
	}
	return forms
}

func commands(plan changes.Plan) Form {
	return formOf(plan, "AWS CLI", "sh", changes.Procedure.Shell)
}

func formOf(plan changes.Plan, name, language string, write func(changes.Procedure) string) Form {
	code := func(procedure changes.Procedure) Code {
		if text := write(procedure); text != "" {
			return Code{language, strings.Split(strings.TrimRight(text, "\n"), "\n")}
		}
		return Code{}
	}
	return Form{name, code(plan.Apply), code(plan.Back)}
}

// Sections are the change and the way back, or none if nothing changes.
func (f Form) Sections() []Section {
	if len(f.Apply.Lines) == 0 {
		return nil
	}
	back := Section{Title: "The way back (" + f.Name + ")", Code: f.Back}
	if len(f.Back.Lines) == 0 {
		back.Text = []string{"There is none: this change cannot be undone."}
	}
	return []Section{{Title: "Apply the change (" + f.Name + ")", Code: f.Apply}, back}
}
