package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/report"
	"tablefit/internal/scan"
)

// sink counts what a trial finds.
type sink struct {
	options scan.Options

	mutex  sync.Mutex
	scopes map[report.Scope]Scope
	names  []string
	// found has only errors and notes.
	found report.Report
}

func (*sink) Expect(int)                      {}
func (*sink) Background(analyzer.Observation) {}
func (*sink) Own(advice.AccountPlans)         {}
func (*sink) Meter(report.Metering)           {}

func (s *sink) Table(observation analyzer.Observation) {
	table := observation.Table
	where, err := scopeOf(table.TableID), s.obstacle(table)
	s.count(where, func(scope *Scope) {
		scope.Tables, s.names = scope.Tables+1, append(s.names, table.Name)
		if observation.Failure != "" || err != nil {
			scope.Failing++
			s.found.Errors = append(s.found.Errors,
				report.Failure{Scope: where, Name: table.Name, Message: cmp.Or(observation.Failure, fmt.Sprint(err))})
		}
	})
}

// obstacle is what would keep a table from its advice whatever its traffic: a mistyped tag, or a missing price.
func (s *sink) obstacle(table analyzer.Table) error {
	_, tagErr := owner.Apply(s.options.Request, table.Tags)
	_, snoozeErr := owner.SnoozeOf(table.Tags, s.options.Now)
	_, acceptedErr := owner.AcceptedOf(table.Tags, s.options.Now)
	err := cmp.Or(tagErr, snoozeErr, acceptedErr)
	for _, part := range table.Settings.Parts() {
		region, class := cmp.Or(part.Replica, table.Region), table.Settings.In(part.Replica).Class
		_, priceErr := s.options.Prices.Prices(table.Service, region, class)
		err = cmp.Or(err, priceErr)
	}
	return err
}

func (s *sink) Skip(table report.Skipped) {
	s.count(scopeOf(table.TableID), func(scope *Scope) { scope.Skipped++ })
}

func (s *sink) Listed(where report.Scope) {
	s.count(where, func(scope *Scope) { scope.Listed = true })
}

func (s *sink) Fail(failure report.Failure) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.found.Errors = append(s.found.Errors, failure)
}

func (s *sink) Note(note string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	include(&s.found.Notes, note)
}

func (s *sink) count(where report.Scope, change func(*Scope)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	scope := s.scopes[where]
	scope.Scope = where
	change(&scope)
	s.scopes[where] = scope
}

func scopeOf(table analyzer.TableID) report.Scope {
	return report.Scope{Account: table.Account, Region: table.Region, Service: table.Service}
}

// diagnosis takes the names of the tables that were asked for.
func (s *sink) diagnosis(named []string) Diagnosis {
	for _, name := range named {
		if !slices.Contains(s.names, name) {
			s.Fail(report.Failure{Name: name, Message: "no table of this name would be scanned"})
		}
	}
	s.found.Finish()
	return Diagnosis{
		Complete: s.found.Complete(), Errors: s.found.Errors, Notes: s.found.Notes,
		Scopes: slices.SortedFunc(maps.Values(s.scopes), func(a, b Scope) int {
			return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region), cmp.Compare(a.Service, b.Service))
		}),
	}
}
