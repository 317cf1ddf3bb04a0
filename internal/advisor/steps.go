package advisor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tablefit/internal/delivery/notify"
	"tablefit/internal/delivery/state"
	"tablefit/internal/followup"
	"tablefit/internal/report"
	"tablefit/internal/scan/fanout"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
)

// step is an invocation by the state machine in template.yaml.
type step struct {
	Name string `json:"step"`
	// Event is the execution's input, for the plan.
	Event json.RawMessage `json:"event"`
	Task  fanout.Task     `json:"task"`
	// Failure is what the state machine caught from a worker's last try.
	Failure caught `json:"failure"`
}

type caught struct{ Error, Cause string }

// explain leaves out the stack trace that Lambda puts in the cause.
func (c caught) explain() string {
	var thrown struct {
		Message string `json:"errorMessage"`
	}
	if json.Unmarshal([]byte(c.Cause), &thrown) != nil {
		thrown.Message = c.Cause
	}
	return fmt.Sprintf("its worker failed: %.400s", cmp.Or(thrown.Message, c.Error))
}

func parseStep(payload []byte) (asked step, isStep bool) {
	err := json.Unmarshal(payload, &asked)
	return asked, err == nil && asked.Name != ""
}

func (a Advisor) step(ctx context.Context, asked step) (Response, error) {
	bucket := a.variable(scratchVariable)
	if bucket == "" {
		return Response{}, fmt.Errorf("%s needs a bucket for the workers' results: set %s",
			machineVariable, scratchVariable)
	}
	store := state.New(a.AWS, bucket)
	a.Log = a.Log.With("step", asked.Name, "task", asked.Task)
	if asked.Name == "plan" {
		return a.planStep(ctx, store, asked.Event)
	}
	do, known := map[string]func(context.Context, fanout.Run, step) (Response, error){
		"scan": a.scanStep, "give-up": a.giveUpStep, "merge": a.mergeStep,
	}[asked.Name]
	if !known {
		return Response{}, fmt.Errorf("unknown step %.60q", asked.Name)
	}
	run, err := fanout.Open(ctx, store, asked.Task.Run)
	if err != nil {
		return Response{}, err
	}
	return do(ctx, run, asked)
}

// planStep refuses all that the merge would, before any metric is paid for.
func (a Advisor) planStep(ctx context.Context, store fanout.Store, event []byte) (Response, error) {
	// The rest of the environment holds the function's credentials.
	environ := slices.DeleteFunc(slices.Clone(a.Environ), func(entry string) bool {
		return !strings.HasPrefix(entry, "TABLEFIT_")
	})
	p, err := a.plan(environ, event, a.Now())
	if err != nil {
		return Response{}, err
	}
	if p.demo || p.doctor || p.dryRun {
		return Response{},
			errors.New("the state machine does not take doctor, demo or dry_run: send this event to the function")
	}
	if _, err := notify.New(a.AWS, p.delivery); err != nil {
		return Response{}, err
	}
	if _, err := setup.Options(ctx, p.settings, p.now, &a.AWS); err != nil {
		return Response{}, err
	}
	division, err := awssource.New(a.AWS, p.settings.Source, p.now).Plan(ctx)
	if err != nil {
		return Response{}, err
	}
	inputs := fanout.Inputs{Now: p.now, Environ: environ, Event: event, Failures: division.Failures}
	run, err := fanout.Create(ctx, store, inputs, division.Shards)
	if err != nil {
		return Response{}, err
	}
	a.Log.Info("run planned", "run", run.Name, "shards", len(division.Shards))
	return Response{Next: &fanout.Task{Run: run.Name}}, nil
}

func (a Advisor) scanStep(ctx context.Context, run fanout.Run, asked step) (Response, error) {
	p, err := a.plan(run.Environ, run.Event, run.Now)
	if err != nil {
		return Response{}, err
	}
	// Only the merge uses reservations. Checking them would send every worker to the Price List API.
	p.settings.Reservations = nil
	options, err := setup.Options(ctx, p.settings, p.now, &a.AWS)
	if err != nil {
		return Response{}, err
	}
	options.Earlier = a.follow(ctx, p).earlier
	source := awssource.New(a.AWS, p.settings.Source, p.now)
	next, err := run.Work(ctx, asked.Task, fanout.Job{
		Start:   func(from awssource.Cursor) fanout.Worker { return source.Worker(asked.Task.Shard, from) },
		Options: options, Pricing: fanout.Pricing{Book: options.Prices, Notes: options.LateNotes}, Began: a.Now(),
	})
	if err != nil {
		return Response{}, err
	}
	a.Log.Info("segment finished", "last", next == nil)
	return Response{Next: next}, nil
}

func (a Advisor) giveUpStep(ctx context.Context, run fanout.Run, asked step) (Response, error) {
	next, err := run.GiveUp(ctx, asked.Task, asked.Failure.explain())
	return Response{Next: next}, err
}

func (a Advisor) mergeStep(ctx context.Context, run fanout.Run, _ step) (Response, error) {
	p, err := a.plan(run.Environ, run.Event, run.Now)
	if err != nil {
		return Response{}, err
	}
	return a.publish(ctx, p, func(earlier followup.Earlier) (report.Report, error) {
		options, err := setup.Options(ctx, p.settings, p.now, &a.AWS)
		if err != nil {
			return report.Report{}, err
		}
		options.Earlier = earlier
		result, err := run.Gather(ctx, options, fanout.Pricing{Book: options.Prices, Notes: options.LateNotes})
		if err == nil {
			a.logScan(p, result)
		}
		return result, err
	})
}
