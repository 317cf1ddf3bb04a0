// Package advisor handles an invocation of the scheduled Lambda function: it plans the run
// from the event, scans, and publishes the digest. With a state machine, it starts that
// instead, and is then invoked for each of its steps.
package advisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/delivery/notify"
	"tablefit/internal/followup"
	"tablefit/internal/report"
)

// Advisor is the function's handler and all that it takes from its surroundings.
type Advisor struct {
	AWS     aws.Config
	Environ []string
	Now     func() time.Time
	Log     *slog.Logger
	// Console, if set, is where sam local shows text as it is written.
	Console io.Writer
}

// Handle runs one invocation. An error raises the alarm and makes Lambda try again.
func (a Advisor) Handle(ctx context.Context, payload json.RawMessage) (Response, error) {
	if invocation, found := lambdacontext.FromContext(ctx); found {
		a.Log = a.Log.With("request_id", invocation.AwsRequestID)
	}
	response, err := a.run(ctx, payload)
	if err != nil {
		a.Log.Error("run failed", "error", err)
	}
	return response, err
}

func (a Advisor) run(ctx context.Context, payload []byte) (Response, error) {
	if event, fromStack := parseStackEvent(payload); fromStack {
		return Response{}, a.answerStack(ctx, event)
	}
	fansOut := a.variable(machineVariable) != ""
	if asked, isStep := parseStep(payload); fansOut && isStep {
		return a.step(ctx, asked)
	}
	p, err := a.plan(a.Environ, payload, a.Now())
	if err != nil {
		return Response{}, err
	}
	if p.doctor {
		return a.examine(ctx, p)
	}
	var warnings []string
	if !p.dryRun && a.lacksLocalTopic() {
		p.dryRun, warnings = true, []string{"Nothing was sent. " + localAdvice}
	}
	a.Log.Info("run started", "demo", p.demo, "dry_run", p.dryRun, "one_off", p.oneOff)
	switch {
	case p.dryRun:
		result, err := a.scan(ctx, p, a.follow(ctx, p).earlier)
		if err != nil {
			return Response{}, err
		}
		response := respond(result)
		response.Digest, response.Warnings = new(notify.Preview(result)), warnings
		a.show(response.Digest.Subject + "\n\n" + response.Digest.Body)
		return response, nil
	case fansOut && !p.demo:
		return a.start(ctx, p)
	default:
		return a.publish(ctx, p, func(earlier followup.Earlier) (report.Report, error) {
			return a.scan(ctx, p, earlier)
		})
	}
}

// show is for what a person reads under sam local, which prints a response as one line of JSON.
func (a Advisor) show(text string) {
	if a.Console != nil && a.isLocal() {
		fmt.Fprintf(a.Console, "\n%s\n\n", strings.TrimSpace(text))
	}
}

// producer gives a run's report.
type producer func(followup.Earlier) (report.Report, error)

// publish delivers the report that produce gives. It does not ask for one that is not owed.
func (a Advisor) publish(ctx context.Context, p plan, produce producer) (Response, error) {
	notifier, err := notify.New(a.AWS, p.delivery)
	if err != nil {
		return Response{}, fmt.Errorf("%w. %s", err, localAdvice)
	}
	send := notifier.PublishOnce
	if !p.oneOff {
		run, err := notifier.Begin(ctx, p.scheduledTime)
		if errors.Is(err, notify.ErrDelivered) {
			a.Log.Info("tick already delivered", "scheduled_time", p.scheduledTime)
			return Response{Duplicate: true}, a.catchUp(ctx, p, produce)
		}
		if err != nil {
			return Response{}, err
		}
		defer run.End(ctx)
		send = run.Publish
	}
	followed := a.follow(ctx, p)
	result, err := produce(followed.earlier)
	if err != nil {
		return Response{}, err
	}
	defer collectSooner()()
	// The ledger goes first: a digest that closes advice would leave nothing to start one from.
	ledgerErr := a.keepResults(ctx, followed, &result)
	receipt, err := send(ctx, result)
	err = errors.Join(err, ledgerErr)
	a.Log.Info("delivery finished", "sent", receipt.Sent, "quiet", receipt.Quiet, "report", receipt.Report,
		"no_subscriber", receipt.NoSubscriber)
	for _, warning := range receipt.Warnings {
		a.Log.Warn("digest may reach nobody", "cause", warning)
	}
	if err != nil {
		return Response{}, err
	}
	return conclude(p, result, receipt)
}

// conclude decides whether a run whose digest has gone out has failed. The digest of an
// incomplete scan names what was missed, so the run still succeeds: a retry would pay for
// the scan and mail it again. A scan that could advise on nothing fails, so that Lambda
// scans again, provided that a retry which fails too will send nothing.
func conclude(p plan, result report.Report, receipt notify.Receipt) (Response, error) {
	if result.Failed() && p.retryIsSilent() {
		return Response{}, fmt.Errorf("the scan could advise on no table: %s", result.Errors[0].Message)
	}
	response := respond(result)
	response.Receipt = receipt
	return response, nil
}
