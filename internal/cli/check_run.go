package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"tablefit/analyzer"
	"tablefit/internal/check"
	"tablefit/internal/config"
	"tablefit/internal/fix"
	"tablefit/internal/pricebook"
	"tablefit/internal/report"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
	"tablefit/internal/source/filesource"
	"tablefit/internal/source/iac"
	"tablefit/internal/source/snapshot"
)

// checkRun reads the changes of one check, and finds their traffic.
type checkRun struct {
	*app
	*checkFlags
	config config.Config
	// aws is loaded only if it is needed.
	aws   aws.Config
	notes []string
	// sources are by the path of a template or a plan.
	sources map[string]*fix.Source
}

func (r *checkRun) result(ctx context.Context, paths []string) (check.Report, error) {
	var err error
	if len(r.from) == 0 || r.readsStacks() {
		r.aws, err = awsconfig.LoadDefaultConfig(ctx,
			awsconfig.WithSharedConfigProfile(r.profile), awsconfig.WithRegion(r.region))
		if err != nil {
			return check.Report{}, fmt.Errorf("load the AWS configuration: %w", err)
		}
		r.region = r.aws.Region
	}
	changes, err := r.changes(ctx, paths)
	if err != nil {
		return check.Report{}, err
	}
	observe := r.checkLive
	if len(r.from) > 0 {
		observe = r.checkSaved
	}
	checker, err := observe(ctx, changes)
	if err != nil {
		return check.Report{}, err
	}
	for _, note := range r.notes {
		checker.Note(note)
	}
	result := checker.Report(ctx)
	if len(r.from) > 0 {
		// A snapshot tells what its own scan asked of CloudWatch.
		result.Metering = report.Metering{}
	}
	return result, nil
}

var errNoRegion = usagef("no region is configured: add --region, set AWS_REGION, or take the traffic --from a file")

func (r *checkRun) changes(ctx context.Context, paths []string) ([]check.Change, error) {
	if r.table != "" {
		table := iac.Table{Action: iac.Update}
		table.Account, table.Region, table.Name = r.account, r.region, r.table
		return []check.Change{{Table: table, WhatIf: &r.whatIf}}, nil
	}
	limitHeap()
	// A plan's text stays in memory while it is read, and Go would let as much garbage pile up beside it.
	const whileReading = 200 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), whileReading)))
	defer debug.FreeOSMemory()
	if r.readsStacks() && r.region == "" {
		return nil, errNoRegion
	}
	return r.codeChanges(ctx, paths)
}

// readsStacks is false where a base and a snapshot leave --stack only a name to give.
func (r *checkRun) readsStacks() bool {
	return len(r.stacks) > 0 && (r.base == "" || len(r.from) == 0)
}

// namesOf is never nil, which to a filter would mean every table.
func namesOf(changes []check.Change) []string {
	names := []string{}
	for _, change := range changes {
		if change.Findable() {
			names = append(names, change.Name)
		}
	}
	return names
}

func (r *checkRun) checkSaved(ctx context.Context, changes []check.Change) (*check.Checker, error) {
	limitHeap()
	reading := r.reading
	reading.Stdin, reading.Now, reading.Timezone = r.stdin, r.now, r.config.Zone
	reading.Choosing, reading.Name, reading.Region = true, r.table, r.region
	// An export that names no region is taken to be from that of the changes.
	if len(changes) > 0 &&
		!slices.ContainsFunc(changes, func(c check.Change) bool { return c.Region != changes[0].Region }) {
		reading.Region = changes[0].Region
	}
	source, err := filesource.Open(r.from, reading)
	if err != nil {
		return nil, err
	}
	options, err := setup.Options(ctx, r.config, r.now, nil)
	if err != nil {
		return nil, err
	}
	replay, isSnapshot := source.(*snapshot.Replay)
	if isSnapshot {
		options.Now, options.Demo, options.Holdings.PartialScan = replay.Taken, replay.Demo, replay.Partial
	}
	checker := check.New(options)
	checker.FromExport, checker.Today = !isSnapshot, r.now
	if isSnapshot {
		replay.Names, replay.Passed, replay.Prices = namesOf(changes), checker.Count, options.Prices.(*pricebook.Book)
	}
	return checker, checker.Check(ctx, source, changes)
}

// checkLive asks each account and region only for the tables that the changes name there.
func (r *checkRun) checkLive(ctx context.Context, changes []check.Change) (*check.Checker, error) {
	options, err := setup.Options(ctx, r.config, r.now, &r.aws)
	if err != nil {
		return nil, err
	}
	checker := check.New(options)
	for len(changes) > 0 {
		first := changes[0]
		elsewhere := func(c check.Change) bool { return c.Account != first.Account || c.Region != first.Region }
		here := slices.DeleteFunc(slices.Clone(changes), elsewhere)
		changes = slices.DeleteFunc(changes, func(c check.Change) bool { return !elsewhere(c) })

		err := r.checkPlace(ctx, checker, here)
		// A new table can be priced without an account.
		if err != nil && !slices.ContainsFunc(here, func(c check.Change) bool { return c.Action != iac.Create }) {
			checker.Note("New tables may exist already, since AWS could not be asked: " + err.Error())
			checker.Accounts = nil
			err = checker.Check(ctx, nil, here)
		}
		if err != nil {
			return nil, err
		}
	}
	return checker, nil
}

// checkPlace takes changes that share an account and a region.
func (r *checkRun) checkPlace(ctx context.Context, checker *check.Checker, changes []check.Change) error {
	settings, place := r.config.Source, changes[0].TableID
	switch settings.Filter.Tables = namesOf(changes); {
	case place.Region == "" && len(settings.Filter.Tables) == 0:
		return checker.Check(ctx, nil, changes)
	case place.Region == "":
		return errNoRegion
	}
	settings.Regions = []string{place.Region}
	if place.Account != "" {
		settings.Accounts = []string{place.Account}
	}
	settings.Services = slices.DeleteFunc(slices.Clone(settings.Services), func(service analyzer.Service) bool {
		return !slices.ContainsFunc(changes, func(c check.Change) bool {
			// Every Keyspaces name has a dot.
			return c.Service == service ||
				c.Service == "" && (service == analyzer.DynamoDB || strings.Contains(c.Name, "."))
		})
	})
	client := r.aws.Copy()
	client.Region = cmp.Or(client.Region, place.Region)
	source := awssource.New(client, settings, r.now)
	if checker.Accounts = source; len(settings.Filter.Tables) == 0 {
		return checker.Check(ctx, nil, changes)
	}
	return checker.Check(ctx, source, changes)
}
