package outline

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/describe"
)

// hotShare is the share of the throttle events from which one key stands out.
const hotShare = 0.1

// Incidents lists when a table throttled, the latest first, and how to find a key that is not known.
func Incidents(table advice.Recommendation) []Section {
	list := Section{Title: "Throttling incidents"}
	enable := Section{Title: "Find the throttled keys", Code: Code{Language: "sh"}}
	var offered []analyzer.Part
	for _, incident := range slices.Backward(table.Incidents) {
		list.Items = append(list.Items, incidentText(incident))
		if incident.InsightsOff && !slices.Contains(offered, incident.Part) {
			offered = append(offered, incident.Part)
			enable.Text = []string{"Contributor Insights is off. This turns it on for throttled keys alone, which " +
				"CloudWatch charges for by the event, and shows to whoever may read its reports."}
			enable.Code.Text += changes.EnableInsights(table.TableID, incident.Part)
		}
	}
	if table.MoreIncidents > 0 {
		list.Notes = []string{"Not listed: " + human.Count(table.MoreIncidents, "older and smaller incident") + "."}
	}
	return Filled(list, enable)
}

// worstIncidentText takes a table that has incidents.
func worstIncidentText(table advice.Recommendation) string {
	worst := slices.MaxFunc(table.Incidents, func(a, b advice.Incident) int {
		return cmp.Or(cmp.Compare(a.Refused, b.Refused), a.Start.Compare(b.Start))
	})
	which := "A throttling incident"
	if count := len(table.Incidents) + table.MoreIncidents; count > 1 {
		which = "The worst of " + human.Count(count, "incident")
	}
	return fmt.Sprintf("%s refused %s in %s, from %s. Cause: %s.", which, human.Count(worst.Refused, "request"),
		lengthOf(worst), human.Time(worst.Start), causeOf(worst))
}

func lengthOf(incident advice.Incident) string {
	return human.ExactDuration(time.Duration(incident.Minutes) * time.Minute)
}

func causeOf(incident advice.Incident) string {
	if incident.Inferred {
		return "probably " + incident.Cause.Title()
	}
	return incident.Cause.Title()
}

func incidentText(incident advice.Incident) string {
	text := fmt.Sprintf("%s, %s: %s refused (%s). Cause: %s. Demand %s/s", human.WeekdayTime(incident.Start),
		lengthOf(incident), human.Count(incident.Refused, "request"),
		describe.Traffic(incident.Part, incident.Direction), causeOf(incident), human.Quantity(incident.Demand))
	if incident.Capacity > 0 {
		text += ", capacity " + human.Quantity(incident.Capacity)
	}
	text += ". Auto scaling: " + incident.AutoScaling + "."
	switch key := incident.HotKey; {
	case key == nil:
	case key.Share < hotShare:
		text += " No key stood out."
	default:
		text += fmt.Sprintf(" Most throttled key: %q (%s).", key.Key, human.Percent(key.Share))
	}
	return text
}
