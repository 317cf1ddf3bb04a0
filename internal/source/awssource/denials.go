package awssource

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"tablefit/internal/scan"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
)

// Denial is an action that AWS denied in one account and region. The caller's own account has no id here.
type Denial struct {
	Action string
	Shard
}

// Denials are gathered from the clients themselves, so that no call can be left out. The zero value is ready.
type Denials struct {
	mutex sync.Mutex
	seen  map[Denial]bool
}

// Watch returns a configuration whose clients record here what they are denied.
func (d *Denials) Watch(config aws.Config, account string) aws.Config {
	where := Shard{Account: account, Region: config.Region}
	watch := middleware.InitializeMiddlewareFunc("Denials", func(
		ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler,
	) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		// A call within this one, such as an AssumeRole, answers for itself.
		if denied(err) && innermostCall(err) == nil {
			d.add(Denial{Shard: where, Action: actionOf(&smithy.OperationError{
				ServiceID: middleware.GetServiceID(ctx), OperationName: middleware.GetOperationName(ctx),
			})})
		}
		return out, metadata, err
	})
	config.APIOptions = append(slices.Clip(config.APIOptions), func(stack *middleware.Stack) error {
		return stack.Initialize.Add(watch, middleware.After)
	})
	return config
}

func (d *Denials) add(denial Denial) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.seen == nil {
		d.seen = map[Denial]bool{}
	}
	d.seen[denial] = true
}

// All are in order of action, account and region.
func (d *Denials) All() []Denial {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return slices.SortedFunc(maps.Keys(d.seen), func(a, b Denial) int {
		return cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.Account, b.Account), cmp.Compare(a.Region, b.Region))
	})
}

// doWithout accounts for the failure of a call that advice can do without. Denials share one note.
func (r *run) doWithout(ctx context.Context, client *scopeClient, err error, consequence string) {
	if ctx.Err() == nil && !denied(err) {
		r.noteFailed(fmt.Sprintf("%s: %s.", consequence, client.explain(err)))
	}
}

// noteDenials gives one note for the whole run, since one update of the role ends them all.
func (r *run) noteDenials() {
	var actions []string
	for _, denial := range r.denials.All() {
		actions = append(actions, denial.Action)
	}
	if len(actions) > 0 {
		r.sink.Note(scan.DeniedNote(actions...))
	}
}
