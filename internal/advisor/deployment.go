package advisor

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-lambda-go/cfn"

	"tablefit/internal/delivery/notify"
	"tablefit/internal/delivery/watch"
	"tablefit/internal/scan/setup"
)

// maxReasonRunes keeps an answer within the 4,096 bytes that CloudFormation reads, though JSON
// may take six bytes for a character.
const maxReasonRunes = 500

// parseStackEvent recognises a request from the template's SettingsCheck.
func parseStackEvent(payload []byte) (event cfn.Event, fromStack bool) {
	err := json.Unmarshal(payload, &event)
	return event, err == nil && event.RequestType != "" && event.ResponseURL != ""
}

// answerStack tells CloudFormation whether the deployed settings are valid. Wrong ones fail the
// deployment and not the invocation, which Lambda would try again.
func (a Advisor) answerStack(ctx context.Context, event cfn.Event) error {
	_, err := cfn.LambdaWrap(a.checkDeployment)(ctx, event)
	return err
}

// checkDeployment names the resource after the parameters that last passed. A rollback asks
// about those again, and is never refused, even if the check has become stricter.
func (a Advisor) checkDeployment(ctx context.Context, event cfn.Event) (id string, _ map[string]any, _ error) {
	id = fmt.Sprintf("settings-%x", sha256.Sum256(fmt.Append(nil, event.ResourceProperties)))
	if event.RequestType == cfn.RequestDelete || id == event.PhysicalResourceID {
		return event.PhysicalResourceID, nil, nil
	}
	err := a.checkSettings(ctx)
	if schedule, given := event.ResourceProperties["Schedule"].(string); given && err == nil {
		err = watch.CheckSchedule(schedule, a.Now())
	}
	if err != nil {
		return event.PhysicalResourceID, nil, fmt.Errorf("%.*s", maxReasonRunes, err.Error())
	}
	return id, nil, nil
}

// checkSettings finds what would stop a scheduled run from starting. It calls nothing.
func (a Advisor) checkSettings(ctx context.Context) error {
	p, err := a.plan(a.Environ, nil, a.Now())
	if err != nil {
		return err
	}
	if _, err := notify.New(a.AWS, p.delivery); err != nil {
		return err
	}
	_, err = setup.Options(ctx, p.settings, p.now, nil)
	return err
}
