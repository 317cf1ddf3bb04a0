package scan

import (
	"fmt"
	"slices"
	"sync"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/internal/report"
	"tablefit/recommender"
	"tablefit/recommender/explain"
)

// collector is the Sink that advises on each table as it arrives.
type collector struct {
	options Options

	mutex    sync.Mutex
	report   report.Report
	expected int
}

func (c *collector) Expect(tables int) {
	c.locked(func() { c.expected += tables })
}

func (c *collector) Table(observation analyzer.Observation) {
	advised, tagErr := c.advise(observation, c.options.Request)
	var result report.Result
	compared := false
	if advised.Verdict != advice.Unknown {
		result, compared = c.options.Earlier.Compare(observation, c.options.Request, c.options.Prices)
	}
	c.locked(func() {
		if compared {
			c.report.Results = append(c.report.Results, result)
		}
		c.report.Tables = append(c.report.Tables, advised)
		if advised.Verdict == advice.Unknown {
			c.report.Errors = append(c.report.Errors, failureOf(advised.TableID, advised.Reason))
		}
		if tagErr != nil {
			c.report.Errors = append(c.report.Errors, failureOf(advised.TableID, tagErr.Error()))
		}
		for _, usage := range advised.Summary.Present {
			prices, err := c.options.Prices.Prices(advised.Service, usage.Region, usage.Class)
			if err == nil && !slices.Contains(c.report.Prices, prices.Source) {
				c.report.Prices = append(c.report.Prices, prices.Source)
			}
		}
		if c.options.Progress != nil {
			c.options.Progress(len(c.report.Tables), max(c.expected, len(c.report.Tables)))
		}
	})
}

func failureOf(table analyzer.TableID, message string) report.Failure {
	scope := report.Scope{Account: table.Account, Region: table.Region, Service: table.Service}
	return report.Failure{Scope: scope, Name: table.Name, Message: message}
}

// NeedsMinutes is true under any other adviser, since the proof is about Recommend. It is also true where
// earlier advice is followed up, which replays the settings from before it.
func (c *collector) NeedsMinutes(observation analyzer.Observation) bool {
	if c.options.Advise != nil || len(c.options.Earlier[observation.Table.TableID]) > 0 {
		return true
	}
	request, err := owner.Apply(c.options.Request, observation.Table.Tags)
	return err != nil || recommender.NeedsMinutes(observation, request, c.options.Prices)
}

// Background leaves out the run's peak, which is meant only for the chosen tables.
func (c *collector) Background(observation analyzer.Observation) {
	request := c.options.Request
	request.Peaks, request.Unshown = nil, true
	advice, _ := c.advise(observation, request) // A hidden table's errors are not shown.
	c.locked(func() { c.report.Background = append(c.report.Background, advice) })
}

func (c *collector) Own(plans advice.AccountPlans) {
	c.locked(func() { c.report.SavingsPlans = append(c.report.SavingsPlans, plans) })
}

// advise gives advice even when the table's snooze or accepted risks cannot be read.
func (c *collector) advise(
	observation analyzer.Observation, request recommender.Request,
) (advised advice.Recommendation, tagErr error) {
	advised = c.recommend(observation, request)
	advised.Group = owner.GroupOf(observation, c.options.GroupBy)
	var err error
	if advised.Accepted, err = owner.AcceptedOf(observation.Table.Tags, c.options.Now); err != nil {
		tagErr = fmt.Errorf("no risk accepted: %w", err)
	}
	if advised.Snooze, err = owner.SnoozeOf(observation.Table.Tags, c.options.Now); err != nil {
		tagErr = fmt.Errorf("not snoozed: %w", err)
	}
	if other := advised.Summary.IfPrepaid; other != nil {
		other.Group, other.Snooze, other.Accepted = advised.Group, advised.Snooze, advised.Accepted
	}
	return advised, tagErr
}

func (c *collector) recommend(observation analyzer.Observation, request recommender.Request) advice.Recommendation {
	request, err := owner.Apply(request, observation.Table.Tags)
	if err != nil {
		// Advice that ignored a mistyped pin or launch would go against its owner's wishes.
		return explain.WithoutAdvice(observation, request, c.options.Prices, err.Error())
	}
	if c.options.Advise != nil {
		return c.options.Advise(observation, request, c.options.Prices)
	}
	return explain.Advise(observation, request, c.options.Prices)
}

func (c *collector) Skip(table report.Skipped) {
	c.locked(func() { c.report.Skipped = append(c.report.Skipped, table) })
}

func (c *collector) Fail(failure report.Failure) {
	c.locked(func() { c.report.Errors = append(c.report.Errors, failure) })
}

func (c *collector) Listed(scope report.Scope) {
	c.locked(func() { c.report.Scopes = append(c.report.Scopes, scope) })
}

func (c *collector) Meter(used report.Metering) {
	c.locked(func() { c.report.Metering = c.report.Metering.Plus(used) })
}

func (c *collector) Note(note string) {
	c.locked(func() { c.report.Notes = append(c.report.Notes, note) })
}

func (c *collector) locked(update func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	update()
}
