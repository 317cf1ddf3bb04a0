package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/source/iac"
	"tablefit/recommender"
	"tablefit/recommender/explain"
	"tablefit/recommender/review"
)

// subject is a table that was observed, with what its owner asks of it.
type subject struct {
	analyzer.Observation
	request    recommender.Request
	book       recommender.PriceBook
	fromExport bool
}

// check gives the action Unchanged to a table that the code leaves alone.
func (s subject) check(change Change) (Table, error) {
	s.Observation = seenFrom(s.Observation, change.Region)
	// An export's settings are often only assumed, and a plan has read them from AWS.
	if s.fromExport {
		if found, whole := change.AsFound(s.Table); whole {
			s.Table.Settings = found
		}
	}
	change.Table = change.Against(s.Table)
	table, current := change.entry(), s.Table.Settings
	table.TableID, table.observed = s.Table.TableID, s.At
	// An export is observed when it is read. Code is checked for today, so what counts is where its traffic ends.
	if s.fromExport && change.WhatIf == nil {
		table.observed = s.trafficEnd()
	}
	if s.Failure != "" {
		table.cannotRead(s.Failure)
		return table, nil
	}
	table.Current = &current
	table.unread = s.Table.TagsUnknown ||
		slices.ContainsFunc(s.Traffic, func(traffic analyzer.Traffic) bool { return traffic.Failure != "" })

	var err error
	switch {
	case change.WhatIf != nil:
		err = s.checkWhatIf(&table, *change.WhatIf)
	case change.Action == iac.Delete || change.Action == iac.Replace:
		s.checkDeletion(&table, change)
	case !change.Replayable():
	case change.PlannedFrom != "" && change.PlannedFrom != current.Mode:
		table.remark(advice.NotKnown, fmt.Sprintf("The plan changes a table that is %s, but this one is %s. "+
			"Plan again, or give the table's current settings.", change.PlannedFrom, current.Mode))
	case s.fromExport && !change.DeclaresTable() && current.Mode == analyzer.OnDemand:
		table.remark(advice.NotKnown, "Neither the code nor the export gives the table's current capacity. "+
			"Add --provisioned, or the output of describe-table.")
	default:
		s.checkUpdate(&table, change)
	}
	table.noteUnknown(change)
	if table.Action != iac.Unchanged {
		for _, note := range s.Notes {
			table.remark(advice.Pass, note)
		}
	}
	return table, err
}

func (s subject) trafficEnd() (end time.Time) {
	for _, traffic := range s.Traffic {
		for _, direction := range analyzer.Directions {
			if series := traffic.Get(direction).Consumed; series.Known() && series.End().After(end) {
				end = series.End()
			}
		}
	}
	return end
}

func (s subject) review(table *Table, proposed analyzer.Settings) {
	advice := explain.Advise(s.Observation, s.request, s.book)
	table.Proposed, table.Review = &proposed, review.Change(s.Observation, s.request, s.book, proposed, advice)
	if advice.MonthlyUSD != nil {
		table.Advice = &Advice{
			Verdict: advice.Verdict, Reason: advice.Reason, Recommended: advice.Recommended,
			MonthlyUSD: advice.MonthlyUSD.Recommended,
		}
		if costs := advice.MonthlyUSD; costs.RecommendedStorage != costs.CurrentStorage {
			table.Advice.StorageUSD = costs.RecommendedStorage
		}
	}
}

func (s subject) checkDeletion(table *Table, change Change) {
	table.Review = review.Removal(s.Observation, s.request, s.book)
	deed := "It deletes the table. "
	if change.Action == iac.Replace {
		deed = "It replaces the table with an empty one. "
	}
	table.Remarks[0].Message = strings.TrimSpace(deed + table.Remarks[0].Message + " " + change.Cause)
	if change.Action == iac.Delete {
		table.MonthlyUSD.Proposed = new(0.0)
		return
	}
	if len(change.Unknown) == 0 {
		proposed := change.Apply(s.Table).Settings
		fresh := review.NewTable(table.TableID, s.Quotas, proposed, s.book)
		table.Proposed, table.MonthlyUSD.Proposed = &proposed, fresh.MonthlyUSD.Proposed
		table.Remarks = append(table.Remarks, fresh.Remarks...)
	}
}

func (s subject) checkUpdate(table *Table, change Change) {
	proposal := change.Apply(s.Table)
	// Settings cannot lose their own region, so they are taken from one that stays.
	if slices.Contains(proposal.Removed, analyzer.Part{}) {
		for _, replica := range proposal.Settings.Replicas {
			if s.Table.Settings.In(replica.Region) != nil {
				s.Observation = seenFrom(s.Observation, replica.Region)
				table.TableID, table.Current, proposal = s.Table.TableID, &s.Table.Settings, change.Apply(s.Table)
				break
			}
		}
	}
	// An export of metrics alone need not show every index and replica, so one that it lacks may well be in use.
	if s.fromExport && change.Action == iac.Declared && s.Table.Schema.Keys == "" {
		proposal.Unseen = append(proposal.Unseen, slices.DeleteFunc(proposal.Settings.Parts(),
			func(part analyzer.Part) bool { return s.Table.Settings.Of(part) != nil })...)
	}
	sent := func(reset iac.Reset) bool { return !reset.IfEdited }
	if change.Action != iac.Create && sameSettings(s.Table.Settings, proposal.Settings) &&
		len(proposal.Removed)+len(proposal.Missing)+len(proposal.Unseen) == 0 &&
		len(change.Doubts)+len(change.Rejections)+len(change.Faults) == 0 &&
		!slices.ContainsFunc(proposal.Resets, sent) {
		table.Action = iac.Unchanged
		return
	}
	if s.review(table, proposal.Settings); change.Action == iac.Create {
		// The table stays as it is, so there is no change to show or to price.
		table.Proposed, table.Advice, table.MonthlyUSD.Proposed = nil, nil, nil
		table.remark(advice.Warn, "A table of this name exists, so AWS would refuse to create it here. "+
			"Import it first. The settings were replayed on its traffic.")
		return
	}
	if len(proposal.Removed) > 0 {
		for i, use := range review.Removal(s.Observation, s.request, s.book, proposal.Removed...).Remarks {
			table.noteRemoval(change, proposal.Removed[i], use)
		}
	}
	table.noteMissing(proposal)
	for _, reset := range proposal.Resets {
		table.noteReset(reset)
	}
}

// noteRemoval takes the remark on whether an index or a replica is in use.
func (t *Table) noteRemoval(change Change, part analyzer.Part, use advice.Remark) {
	name := cmp.Or(part.Index, t.RegionOf(part))
	what := "index " + name
	if part.Index == "" {
		what = "the replica in " + name
	}
	deed, summary := "It deletes "+what+". ", "deleted"
	if cause := change.Rebuilds[name]; cause != "" {
		deed = fmt.Sprintf("A change to the %s of %s makes the provider rebuild it, with no reads meanwhile. ",
			cause, what)
		summary = "rebuilt for a change to its " + cause
	}
	t.Removals = append(t.Removals, human.Sentence(what)+": "+summary)
	t.remark(use.Result, deed+use.Message)
}

func sameSettings(a, b analyzer.Settings) bool {
	differs := func(part analyzer.Part) bool {
		return b.Of(part) == nil || a.Of(part).Warm != b.Of(part).Warm ||
			a.Of(part).OnDemandMax != b.Of(part).OnDemandMax ||
			a.In(part.Replica).Class.Title() != b.In(part.Replica).Class.Title()
	}
	return len(a.Parts()) == len(b.Parts()) && !slices.ContainsFunc(a.Parts(), differs) && a.SameThroughput(b)
}

func (t *Table) noteReset(reset iac.Reset) {
	was, now := t.Current.Of(reset.Part), t.Proposed.Of(reset.Part)
	if reset.To > reset.From || was == nil {
		return
	}
	// Capacity that stands at its minimum is not auto scaling's doing, and may follow that minimum down.
	if reset.From == was.Get(reset.Direction).Min && reset.To >= now.Get(reset.Direction).Min {
		return
	}
	what := fmt.Sprintf("the auto scaled %s capacity of %s from %s to %s", reset.Direction, reset.Part,
		human.Quantity(reset.From), human.Quantity(reset.To))
	switch {
	case reset.IfEdited:
		t.remark(advice.Pass, "If this change edits ProvisionedThroughput, it resets "+what+".")
	case strings.HasPrefix(t.Address, "module."):
		t.remark(advice.Fail, "It resets "+what+". Pass the module "+human.Quantity(reset.From)+
			" for that capacity, or use its option to ignore changes to it.")
	case strings.HasPrefix(t.Address, "aws_"):
		t.remark(advice.Fail, "It resets "+what+". Put that capacity in the resource's ignore_changes.")
	default:
		t.remark(advice.Fail, "It resets "+what+". Leave ProvisionedThroughput as it was deployed.")
	}
}

func (t *Table) noteMissing(proposal iac.Proposal) {
	for _, part := range proposal.Missing {
		t.remark(advice.Fail, fmt.Sprintf("AWS would reject it: it configures %s, which would not exist.", part))
	}
	for _, part := range proposal.Unseen {
		t.remark(advice.NotKnown, fmt.Sprintf("It changes or deletes %s, whose traffic was not observed. "+
			"Give --from a snapshot that has it.", part))
	}
}

// unknownSettings leaves out an unknown name.
func unknownSettings(change Change) []string {
	return slices.DeleteFunc(slices.Clone(change.Unknown), func(place string) bool {
		return slices.Contains([]string{".TableName", ".KeyspaceName"},
			strings.TrimPrefix(place, change.Address))
	})
}

func (t *Table) noteUnknown(change Change) {
	for _, rejection := range change.Rejections {
		t.remark(advice.Fail, "CloudFormation would reject it: "+rejection+".")
	}
	for _, fault := range change.Faults {
		// It is the cause of whatever else fails.
		t.Remarks = slices.Insert(t.Remarks, 0, advice.Remark{Result: advice.Fail, Message: fault})
	}
	for _, doubt := range change.Doubts {
		t.remark(advice.NotKnown, doubt)
	}
	if change.Warning != "" {
		t.remark(advice.Warn, change.Warning)
	}
	places := change.Unknown
	if change.Generated && change.Name == "" && len(places) > len(unknownSettings(change)) {
		places = unknownSettings(change)
		t.remark(advice.NotKnown, "CloudFormation generates its name, and no one table was found to be it. "+
			"Add --stack, or --parameter AWS::StackName=NAME with a snapshot of its account. "+
			"If it is new, add --base with the template as it was.")
	}
	switch {
	case len(places) > 0 && len(change.Needs) > 0:
		t.remark(advice.NotKnown, "Not known: "+someOf(places)+". Add "+strings.Join(change.Needs, " and ")+".")
	case len(places) > 0 && change.Planned():
		t.remark(advice.NotKnown, "Secret, or not known until the change is applied: "+someOf(places)+
			". Apply what it waits for first, with -target, or pass a secret through nonsensitive().")
	case len(places) > 0:
		t.remark(advice.NotKnown, "Secret, or not known until the change is applied: "+someOf(places)+
			". Give it through a parameter and --parameter, or review it by hand and add --accept "+change.Address+".")
	}
	if len(change.Defaults) > 0 {
		// A table that is surely new harms none, whatever the values.
		result := advice.Warn
		if change.Action == iac.Create {
			result = advice.Pass
		}
		t.remark(result, "This assumes the default "+strings.Join(change.Defaults, ", ")+
			". If the stack has other values, give them with --parameter.")
	}
}

func someOf(names []string) string {
	const mostNamed = 3
	return human.SomeOf(names[:min(len(names), mostNamed)], len(names))
}

// seenFrom makes one of a table's replicas its own region. Any other region leaves it as it is.
func seenFrom(o analyzer.Observation, region string) analyzer.Observation {
	settings, home := o.Table.Settings.Clone(), o.Table.Region
	at := slices.IndexFunc(settings.Replicas, func(replica analyzer.Replica) bool { return replica.Region == region })
	if at < 0 {
		return o
	}
	settings.Regional, settings.Replicas[at] =
		settings.Replicas[at].Regional, analyzer.Replica{Region: home, Regional: settings.Regional}
	o.Table.Settings, o.Table.Region, o.Traffic = settings, region, slices.Clone(o.Traffic)
	for i, traffic := range o.Traffic {
		switch traffic.Replica {
		case "":
			o.Traffic[i].Replica = home
		case region:
			o.Traffic[i].Replica = ""
		}
	}
	quotas := map[string]analyzer.Quotas{home: o.Quotas}
	maps.Copy(quotas, o.ReplicaQuotas)
	o.Quotas, o.ReplicaQuotas = o.QuotasIn(region), quotas
	return o
}
