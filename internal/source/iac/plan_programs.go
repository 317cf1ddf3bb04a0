package iac

import (
	"encoding/json"
	"regexp"
	"slices"
)

var (
	// programs are the attributes that hold one, which a plan hides if any part of it waits for another resource.
	programs = map[string]string{"aws_sfn_state_machine": "definition", "aws_ssm_document": "content"}
	// runners hand their input to a program that is out of sight, when they are applied.
	runners = []string{"aws_lambda_invocation", "shell_script"}

	tableReference = regexp.MustCompile(`aws_(dynamodb|keyspaces)_table\.|:(dynamodb|cassandra):|(?i:table_?name)`)
	hiddenCommand  = regexp.MustCompile(`"references"|"(command|inline|script)":\s*\{\s*\}`)
	deploys        = regexp.MustCompile(`\b(cloudformation|sam|cdk|serverless)\s+(deploy|destroy|remove|delete|update-stack)`)
	// plainCommand does no more with a table than its text shows.
	plainCommand = regexp.MustCompile(`\b(echo|aws)\s`)
)

const runsProgram = "It runs a program that may change a table."

// whyProgramMatters is a sentence on a provisioner, or on a definition that the plan hides, or else empty. Seen is
// false if that takes the code, and the code is not there.
func (p *planReader) whyProgramMatters(c resourceChange) (why string, seen bool) {
	attribute, runs := programs[c.Type], slices.Contains(runners, c.Type)
	hides := attribute != "" && masks(c.Change.AfterUnknown.value(), attribute)
	if !runs && !hides && (!p.hasProvisioners || c.Change.Actions.Update()) {
		return "", true
	}
	var block struct{ Expressions, Provisioners undecoded }
	_ = json.Unmarshal(p.module(moduleSteps(c.ModuleAddress)).blocks[c.Type+"."+c.Name], &block) // It may be gone.
	text, part := lines(block.Provisioners.value()), []string{"provisioner"}
	switch {
	case runs:
		text, part = lines(block.Expressions.value(), c.Change.Before.value(), c.Change.After.value()), nil
	case hides:
		part = []string{attribute}
	case block.Provisioners == nil:
		return "", true
	}
	// Of a command that is not a constant, a plan has only the references.
	origins := p.options.Code(WithoutKeys(c.Address), part...)
	seen = origins != nil || runs || !hides && !hiddenCommand.Match(block.Provisioners)
	var files string
	if origins == nil {
		origins = &Origins{}
	} else {
		files = origins.Files()
	}
	for _, name := range origins.Variables {
		text += lines(p.Variables[name].Value.value())
	}
	for _, used := range origins.Attributes {
		if tableReference.MatchString(used.Resource) {
			text += used.Resource + "\n"
		}
	}
	text += origins.Text
	// A command may get its verb from a variable.
	namesVerb := changesTable.MatchString(local.ReplaceAllString(text, "")) && (runs || mentionsService([]byte(text)))
	handsOverTable := tableReference.MatchString(text) && files == "" && (runs || !plainCommand.MatchString(text))
	switch {
	case callsOnTables(text + files):
		return "It " + holdsCall + ".", seen
	case !hides && (namesVerb || handsOverTable || deploys.MatchString(text+files)):
		return runsProgram, seen
	default:
		return "", seen
	}
}

// noteActions doubts the functions and the like that Terraform's actions start, if they are told of a table.
func (p *planReader) noteActions() {
	for text := range p.Actions.objects() {
		var action struct {
			Address, Type string
			Values        undecoded `json:"config_values"`
		}
		if json.Unmarshal(text, &action) == nil && action.Type != "aws_dynamodb_create_backup" &&
			tableReference.MatchString(action.Type+lines(action.Values.value())) {
			p.drafts = append(p.drafts, &draft{Table: Doubted(action.Address, runsProgram)})
		}
	}
}
