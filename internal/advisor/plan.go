package advisor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"tablefit/internal/config"
	"tablefit/internal/delivery/notify"
	"tablefit/internal/output/htmlreport"
)

// The variables that say where a run's results go. An event cannot change them.
const (
	textTopicVariable = "TABLEFIT_TOPIC_ARN"
	jsonTopicVariable = "TABLEFIT_JSON_TOPIC_ARN"
	chatTopicVariable = "TABLEFIT_CHAT_TOPIC_ARN"
	groupTextVariable = "TABLEFIT_GROUP_TOPIC_ARN"
	groupJSONVariable = "TABLEFIT_GROUP_JSON_TOPIC_ARN"
	bucketVariable    = "TABLEFIT_BUCKET"
	machineVariable   = "TABLEFIT_STATE_MACHINE_ARN"
	scratchVariable   = "TABLEFIT_SCRATCH_BUCKET"
)

// plan is everything that is decided about a run before it calls AWS.
type plan struct {
	event
	settings config.Config
	delivery notify.Options
	now      time.Time
	// oneOff is set when the run's advice is not the deployment's, and so must not be
	// compared with what was sent before, nor remembered.
	oneOff bool
}

// plan lays an event over the settings in environ. Destinations are always today's.
func (a Advisor) plan(environ []string, payload []byte, now time.Time) (plan, error) {
	deployed, err := config.FromEnvironment(environ, textTopicVariable, jsonTopicVariable, chatTopicVariable,
		groupTextVariable, groupJSONVariable, bucketVariable, machineVariable, scratchVariable)
	if err != nil {
		return plan{}, fmt.Errorf("the deployed settings are not valid: %w", err)
	}
	asked, err := parseEvent(payload)
	if err != nil {
		return plan{}, fmt.Errorf("the event is not valid: %w", err)
	}
	settings, err := deployed.WithEvent(asked.keys, demoKey, doctorKey, dryRunKey, scheduledTimeKey)
	if err != nil {
		return plan{}, fmt.Errorf("the settings of this run are not valid: %w", err)
	}
	// An error quotes the file, and whoever may invoke the function may not read its credentials.
	if file := settings.PriceFile; file != deployed.PriceFile && file != "" && !filepath.IsLocal(file) {
		return plan{}, fmt.Errorf("the event is not valid: prices_file: %q is not a file in the function's own package",
			file)
	}
	p := plan{
		event: asked, settings: settings, now: now, oneOff: asked.demo || !settings.Equal(deployed),
		delivery: notify.Options{
			TextTopic: a.variable(textTopicVariable), JSONTopic: a.variable(jsonTopicVariable),
			ChatTopic: a.variable(chatTopicVariable),
			Bucket:    a.variable(bucketVariable), Now: a.Now, HTML: htmlreport.Write,
		},
	}
	if settings.GroupBy != "" {
		p.delivery.GroupTextTopic = a.variable(groupTextVariable)
		p.delivery.GroupJSONTopic = a.variable(groupJSONVariable)
	}
	return p, nil
}

func (a Advisor) variable(name string) string {
	for _, entry := range slices.Backward(a.Environ) {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

const localAdvice = "Under sam local, pass --event events/dry-run.json to read the digest, " +
	"or --env-vars with a copy of examples/env-vars.json to send it."

// lacksLocalTopic reports whether sam local has put the topic's name in the template in place of its ARN.
func (a Advisor) lacksLocalTopic() bool {
	return a.isLocal() && !arn.IsARN(a.variable(textTopicVariable))
}

func (a Advisor) isLocal() bool {
	return a.variable("AWS_SAM_LOCAL") == "true"
}

// retryIsSilent reports whether a second invocation would see that the digest has gone out.
func (p plan) retryIsSilent() bool {
	return !p.oneOff && !p.scheduledTime.IsZero() && p.delivery.Bucket != ""
}
