// Package doctor says what a scan would meet and what it would take, before any of it is paid for.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/config"
	"tablefit/internal/report"
	"tablefit/internal/scan/setup"
	"tablefit/internal/source/awssource"
)

// oneInvocation is what a scan may use of Lambda's 15 minutes.
const oneInvocation = 14 * time.Minute

// Diagnosis is the result, and its JSON form.
type Diagnosis struct {
	Caller string `json:"caller"`
	// Complete is false if a scan would be incomplete, and Errors say why.
	Complete bool             `json:"complete"`
	Errors   []report.Failure `json:"errors,omitempty"`
	Scopes   []Scope          `json:"scopes"`
	Denied   []Denied         `json:"denied,omitempty"`
	// FailedCalls got neither an answer nor a denial, so their permissions are not known.
	FailedCalls []string `json:"failed_calls,omitempty"`
	// Policies allow what was denied. Each is for the caller, or for the role in other accounts.
	Policies []Policy `json:"policies,omitempty"`
	Notes    []string `json:"notes,omitempty"`
	// A scan takes Least if no table has traffic, and Most if each is busy. Throttling adds a little.
	Least awssource.Effort `json:"least"`
	Most  awssource.Effort `json:"most"`
	// FanOut is whether the function needs it: no, maybe or yes.
	FanOut string `json:"fan_out"`
}

// Scope counts the tables of one service in one account and region.
type Scope struct {
	report.Scope
	// Failing are those of the Tables that have an error. Skipped are others, left out on purpose.
	Tables  int `json:"tables"`
	Failing int `json:"failing,omitempty"`
	Skipped int `json:"skipped,omitempty"`
	// Listed is false if there may be others.
	Listed bool `json:"listed"`
}

// Denied is one action, wherever it was denied.
type Denied struct {
	Action   string   `json:"action"`
	Accounts []string `json:"accounts"`
	Regions  []string `json:"regions"`
	Without  string   `json:"without"`
}

// Policy is an IAM policy for the role in some accounts.
type Policy struct {
	Accounts   []string    `json:"accounts"`
	Statements []Statement `json:"statements"`
}

// Statement is as IAM spells it.
type Statement struct {
	Effect           string
	Action, Resource []string
}

// Examine tries the source's calls. Prices are asked for with the credentials in live.
func Examine(
	ctx context.Context, source *awssource.Source, live aws.Config, settings config.Config, now time.Time,
) (Diagnosis, error) {
	began := time.Now()
	var pricing awssource.Denials
	options, err := setup.Options(ctx, settings, now, new(pricing.Watch(live, "")))
	if err != nil {
		return Diagnosis{}, err
	}
	seen := &sink{options: options, scopes: map[report.Scope]Scope{}}
	trial, err := source.Try(ctx, seen)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return Diagnosis{}, err
	}
	d := seen.diagnosis(settings.Filter.Tables)
	d.Caller, d.FailedCalls, d.Least, d.Most = trial.Caller.String(), trial.Failed, trial.Idle, trial.Busy
	d.addDenials(slices.Concat(trial.Denials, pricing.All()), trial, settings.RoleName)
	if len(pricing.All()) == 0 {
		d.Notes = append(d.Notes, options.LateNotes()...)
	}
	listing := time.Since(began).Seconds()
	d.Least.Seconds, d.Most.Seconds = math.Ceil(d.Least.Seconds+listing), math.Ceil(d.Most.Seconds+listing)
	switch limit := oneInvocation.Seconds(); {
	case d.Least.Seconds > limit:
		d.FanOut = "yes"
	case d.Most.Seconds > limit:
		d.FanOut = "maybe"
	default:
		d.FanOut = "no"
	}
	return d, nil
}

func (d *Diagnosis) addDenials(denials []awssource.Denial, trial awssource.Trial, role string) {
	// The caller needs its own policy. The roles of other accounts come from one template, and so share one.
	var own, others Policy
	for _, denial := range denials {
		needed := permissions[denial.Action]
		action, account := cmp.Or(needed.action, denial.Action), cmp.Or(denial.Account, trial.Caller.AccountID)
		i := slices.IndexFunc(d.Denied, func(d Denied) bool { return d.Action == action && d.Without == needed.without })
		if i < 0 {
			i, d.Denied = len(d.Denied), append(d.Denied, Denied{Action: action, Without: needed.without})
		}
		include(&d.Denied[i].Accounts, account)
		include(&d.Denied[i].Regions, denial.Region)

		policy, inARN := &own, account
		if denial.Account != "" {
			policy, inARN = &others, "*"
		}
		fill := strings.NewReplacer(
			"{partition}", trial.Caller.Partition, "{account}", inARN, "{role}", strings.Trim(role, "/"))
		include(&policy.Accounts, account)
		policy.allow(action, strings.Fields(cmp.Or(fill.Replace(strings.Join(needed.resources, " ")), "*")))
	}
	d.Policies = slices.DeleteFunc([]Policy{own, others}, func(p Policy) bool { return p.Accounts == nil })
}

func (p *Policy) allow(action string, resources []string) {
	i := slices.IndexFunc(p.Statements, func(s Statement) bool { return slices.Equal(s.Resource, resources) })
	if i < 0 {
		i, p.Statements = len(p.Statements), append(p.Statements, Statement{Effect: "Allow", Resource: resources})
	}
	include(&p.Statements[i].Action, action)
}

// include adds to a sorted set.
func include(set *[]string, item string) {
	if i, found := slices.BinarySearch(*set, item); !found {
		*set = slices.Insert(*set, i, item)
	}
}
