package snapshot

import (
	"slices"
	"sync"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/report"
	"tablefit/internal/scan"
	"tablefit/recommender"
)

// anonymizer is the sink that passes everything on under other names.
type anonymizer struct {
	// Sink takes Expect and Meter as they are: they hold only counts. It stores nothing of Background.
	scan.Sink

	mutex sync.Mutex
	names pseudonyms
	// held waits for the end of the scan, because its text may name a table yet to come.
	held []func()
}

func newAnonymizer(next scan.Sink) *anonymizer {
	return &anonymizer{Sink: next, names: newPseudonyms()}
}

func (a *anonymizer) Table(observation analyzer.Observation) {
	a.mutex.Lock()
	observation.Table = a.table(observation.Table)
	observation.Traffic = slices.Clone(observation.Traffic)
	for i := range observation.Traffic {
		traffic := &observation.Traffic[i]
		traffic.Index = a.names.of("index", traffic.Index)
		traffic.Failure = a.names.scrub(traffic.Failure)
		if traffic.Insights != nil {
			traffic.Insights = &analyzer.Insights{Enabled: traffic.Insights.Enabled}
		}
	}
	observation.Failure = a.names.scrub(observation.Failure)
	observation.Notes = slices.Clone(observation.Notes)
	for i, note := range observation.Notes {
		observation.Notes[i] = a.names.scrub(note)
	}
	a.mutex.Unlock()
	a.Sink.Table(observation)
}

func (a *anonymizer) table(table analyzer.Table) analyzer.Table {
	table.TableID = a.names.tableID(table.TableID)
	table.Tags, table.Schema, table.Owner = steeringTags(table.Tags), analyzer.Schema{}, nil
	table.Settings = table.Settings.Clone()
	a.regional(&table.Settings.Regional)
	for i := range table.Settings.Replicas {
		a.regional(&table.Settings.Replicas[i].Regional)
	}
	return table
}

// steeringTags keeps the tags that change advice, whose values are modes, numbers and
// dates. One that cannot be read may hold anything, and gives way to another such tag.
func steeringTags(tags map[string]string) map[string]string {
	if _, err := owner.Apply(recommender.Request{}, tags); err != nil {
		return map[string]string{"tablefit:unreadable": hiddenText}
	}
	return owner.Steering(tags)
}

func (a *anonymizer) regional(regional *analyzer.Regional) {
	a.throughput(&regional.Throughput)
	for i := range regional.Indexes {
		index := &regional.Indexes[i]
		index.Name = a.names.of("index", index.Name)
		a.throughput(&index.Throughput)
	}
}

func (a *anonymizer) throughput(throughput *analyzer.Throughput) {
	for _, direction := range analyzer.Directions {
		capacity := throughput.At(direction)
		capacity.PolicyName = a.names.of("policy", capacity.PolicyName)
		for i := range capacity.Schedule {
			capacity.Schedule[i].Name = a.names.of("action", capacity.Schedule[i].Name)
		}
	}
}

// Skip drops the reason, which quotes the owner's name patterns and tags.
func (a *anonymizer) Skip(table report.Skipped) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.Sink.Skip(report.Skipped{TableID: a.names.tableID(table.TableID), Reason: "left out when the snapshot was saved"})
}

func (a *anonymizer) Listed(scope report.Scope) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	scope.Account = a.names.account(scope.Account)
	a.Sink.Listed(scope)
}

func (a *anonymizer) Own(plans advice.AccountPlans) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	plans.Account = a.names.account(plans.Account)
	a.Sink.Own(plans)
}

func (a *anonymizer) Fail(failure report.Failure) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	id := a.names.tableID(analyzer.TableID{Service: failure.Service, Account: failure.Account, Name: failure.Name})
	failure.Account, failure.Name = id.Account, id.Name
	a.held = append(a.held, func() {
		failure.Message = a.names.scrub(failure.Message)
		a.Sink.Fail(failure)
	})
}

func (a *anonymizer) Note(note string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.held = append(a.held, func() { a.Sink.Note(a.names.scrub(note)) })
}

// flush passes on what was held. The source must have finished.
func (a *anonymizer) flush() {
	for _, pass := range a.held {
		pass()
	}
}
