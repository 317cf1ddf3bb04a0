package advisor

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"tablefit/internal/config"
)

// The keys of an event that are not settings.
const (
	demoKey          = "demo"
	doctorKey        = "doctor"
	dryRunKey        = "dry_run"
	scheduledTimeKey = "scheduled_time"
)

// event is what one invocation asks for.
type event struct {
	demo, doctor, dryRun bool
	// scheduledTime is the time for which the run was scheduled, or zero if it was started by hand.
	scheduledTime time.Time
	// keys are all that the event gave, settings included.
	keys map[string]json.RawMessage
}

func parseEvent(payload []byte) (event, error) {
	var parsed event
	if err := addKeys(&parsed.keys, payload); err != nil {
		return event{}, err
	}
	if string(parsed.keys["detail-type"]) == `"Scheduled Event"` {
		if err := openEnvelope(parsed.keys); err != nil {
			return event{}, err
		}
	}
	err := errors.Join(
		decode(demoKey, parsed.keys[demoKey], &parsed.demo, wantSwitch),
		decode(doctorKey, parsed.keys[doctorKey], &parsed.doctor, wantSwitch),
		decode(dryRunKey, parsed.keys[dryRunKey], &parsed.dryRun, wantSwitch),
		decode(scheduledTimeKey, parsed.keys[scheduledTimeKey], &parsed.scheduledTime, wantTime),
	)
	return parsed, err
}

// openEnvelope replaces what EventBridge sends for a schedule that has no input of its own
// by what it means. Any other key stays, so that a dry_run added to a sample is not lost.
func openEnvelope(keys map[string]json.RawMessage) error {
	if at, found := keys["time"]; found {
		keys[scheduledTimeKey] = at
	}
	// A rule gives the detail as an object, and Scheduler as a string that holds one.
	detail := keys["detail"]
	var text string
	if json.Unmarshal(detail, &text) == nil {
		detail = []byte(text)
	}
	envelopeKeys := []string{
		"version", "id", "detail-type", "source", "account", "time", "region", "resources", "detail",
	}
	for _, key := range envelopeKeys {
		delete(keys, key)
	}
	return addKeys(&keys, detail)
}

func addKeys(keys *map[string]json.RawMessage, object []byte) error {
	if len(bytes.TrimSpace(object)) > 0 && json.Unmarshal(object, keys) != nil {
		return fmt.Errorf(`want a JSON object such as {"dry_run": true}, not %.60s`, object)
	}
	return config.CheckRepeatedKeys(object)
}

const (
	wantSwitch = "true or false"
	wantTime   = "a time such as 2027-01-04T08:00:00Z"
)

func decode[T any](key string, value json.RawMessage, into *T, want string) error {
	if value != nil && json.Unmarshal(value, into) != nil {
		return fmt.Errorf("%s: want %s, not %.60s", key, want, value)
	}
	return nil
}
