package fix

import (
	"fmt"
	"slices"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/describe"
	"tablefit/internal/output/outline"
)

func (r Result) where(such func(Outcome) bool) []Outcome {
	return slices.DeleteFunc(slices.Clone(r.Tables), func(o Outcome) bool { return !such(o) })
}

// Headline is the title of the pull request.
func (r Result) Headline() string {
	edited, saving := r.where(func(o Outcome) bool { return o.Edited }), 0.0
	for _, o := range edited {
		saving += human.Cents(o.Saving())
	}
	if len(edited) == 0 {
		return "No table's code was changed"
	}
	return "Change the capacity of " + human.Count(len(edited), "table") + ", which " + human.Effect(saving)
}

// Description is the body of the pull request.
func (r Result) Description() []outline.Section {
	names := describe.NamesIn(r.report)
	sections := []outline.Section{{Text: r.remarks(names)}}
	for _, o := range r.where(func(o Outcome) bool { return o.Edited }) {
		sections = append(sections, outline.Section{Title: names.Of(o.TableID),
			Text: []string{outline.Identity(o.TableID) + ". Declared at " + o.Position + "."}})
		for _, section := range outline.SafetyCase(o.Recommendation) {
			// Only tables get headings.
			section.Title = ""
			sections = append(sections, section)
		}
		sections = append(sections, outline.Section{Text: r.withoutSchedule(o.TableID)}, o.deploying(), o.goingBack())
	}
	left := outline.Section{Title: "Left as they are",
		Text: []string{"Make these changes by hand. --changes gives them as code."}}
	for _, o := range r.where(func(o Outcome) bool { return o.Left != "" && o.Position != "" }) {
		left.Items = append(left.Items, fmt.Sprintf("%s, at %s: %s. The change %s. %s.", names.Of(o.TableID),
			o.Position, o.Left,
			human.Effect(o.Saving()), strings.Join(describe.Changes(o.Current, o.Recommended), "; ")))
	}
	if len(left.Items) > 0 {
		sections = append(sections, left)
	}
	return outline.Filled(sections...)
}

// remarks account for the changes that have no section.
func (r Result) remarks(names describe.Names) []string {
	var remarks []string
	if r.report.Demo {
		remarks = append(remarks, outline.DemoNotice)
	}
	if len(r.Files) > 0 {
		remarks = append(remarks,
			"Check that no environment outside this scan deploys the same lines, since it would get the same settings.")
	}
	list := func(lead, closing string, such func(Outcome) bool) {
		var some []string
		for _, o := range r.where(such) {
			some = append(some, names.Of(o.TableID))
		}
		if len(some) > 0 {
			remarks = append(remarks, lead+human.SomeOf(some[:min(len(some), 5)], len(some))+"."+closing)
		}
	}
	list("The code already has the advised settings for ", " Deploy it to apply them.",
		func(o Outcome) bool { return o.Left == "" && !o.Edited })
	list("Advised, but not found in this code: ", " For names that are not literal, add --plan, --stack or --parameter.",
		func(o Outcome) bool { return o.Position == "" })
	for _, table := range r.report.Tables {
		if table.Verdict != advice.Change && r.scheduledSaving[table.TableID] > 0 {
			remarks = append(remarks, names.Of(table.TableID)+" stays as it is. "+r.withoutSchedule(table.TableID)[0])
		}
	}
	if r.Later > 0 {
		remarks = append(remarks, "--limit leaves "+human.Count(r.Later, "change")+" for later.")
	}
	return remarks
}

func (r Result) withoutSchedule(id analyzer.TableID) []string {
	if more := r.scheduledSaving[id]; more > 0 {
		return []string{"Its code cannot hold a schedule, so it gets the best safe setting without one. That costs " +
			human.Dollars(more) + " a month more."}
	}
	return nil
}

func (o Outcome) deploying() outline.Section {
	section := outline.Section{Items: o.notes}
	if o.switchFirst {
		section.Items = append(slices.Clone(o.notes),
			"The module would switch the table at 1 unit, so the plan stops until "+
				"you have switched it with this command. Merge and apply straight afterwards.")
		section.Code = outline.Code{Language: "sh", Text: changes.For(o.Recommendation).Apply.Switch()}
	}
	if len(section.Items) > 0 {
		section.Text = []string{"To deploy it:"}
	}
	return section
}

// goingBack names what reverting alone would get wrong.
func (o Outcome) goingBack() outline.Section {
	back := changes.For(o.Recommendation).Back
	if len(back.Steps) == 0 {
		return outline.Section{Text: []string{"This change cannot be undone."}}
	}
	section := outline.Section{Text: []string{"To go back, revert this edit."}}
	if o.moved {
		section.Items = append(section.Items,
			"Keep the moved block, with from and to swapped. Without it, the table is replaced.")
	}
	if o.Current.Mode == o.Recommended.Mode &&
		(o.Current.Class != o.Recommended.Class || o.Current.Mode == analyzer.OnDemand) {
		section.Items = append(section.Items,
			"A setting that is only deleted may stay in force. Write the old class out, "+
				"and set an on-demand maximum to its old value, or to -1 for none.")
	}
	if fixed := analyzer.Capacity.IsFixed; back.Switch() == "" && o.Current.Mode == analyzer.Provisioned &&
		slices.ContainsFunc(o.Current.Parts(), func(part analyzer.Part) bool {
			was, now := o.Current.Of(part), o.Recommended.Of(part)
			return fixed(was.Read) && !fixed(now.Read) || fixed(was.Write) && !fixed(now.Write)
		}) {
		section.Items = append(section.Items, "Then check the capacity, which may stay where auto scaling left it.")
	}
	if o.terraform && o.Current.Mode == analyzer.Provisioned && back.Switch() != "" {
		section.Items = append(section.Items,
			"If the old code ignores changes to capacity, it would switch the table at 1 unit. Switch it first:")
		section.Code = outline.Code{Language: "sh", Text: back.Switch()}
	}
	return section
}
