package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/internal/output/changes"
	"tablefit/internal/output/describe"
)

// hotShare is the share of the throttle events from which one key stands out.
const hotShare = 0.1

// fewIncidents are listed where the rest of a table's advice has to fit the screen too.
const fewIncidents = 3

// Incidents lists a table's latest throttling, and how to find a key that is not known. It has a section for each
// cause, so that none is repeated.
func Incidents(table advice.Recommendation, limit int) []Section {
	var lists []Section
	enable := Section{Title: "Find the throttled keys", Code: Code{Language: "sh"}}
	var offered []analyzer.Part
	older := max(len(table.Incidents)-limit, 0)
	for i, incident := range slices.Backward(table.Incidents) {
		worthAsking := limit == Unlimited || incident.Cause != advice.CauseCapacity || incident.Inferred
		if incident.InsightsOff && worthAsking && !slices.Contains(offered, incident.Part) {
			offered = append(offered, incident.Part)
			enable.Text = []string{"Contributor Insights is off. This turns it on for throttled keys only. CloudWatch " +
				"charges for each event, and shows the keys to whoever may read its reports."}
			enable.Code.Text += changes.EnableInsights(table.TableID, incident.Part)
		}
		if i < older {
			continue
		}
		title := "Throttling incidents: " + describe.Traffic(incident.Part, incident.Direction) + ". Cause: " + causeOf(incident)
		at := slices.IndexFunc(lists, func(list Section) bool { return list.Title == title })
		if at < 0 {
			at, lists = len(lists), append(lists, Section{Title: title})
		}
		lists[at].Items = append(lists[at].Items, incidentText(incident))
	}
	if older > 0 {
		lists[len(lists)-1].Notes = []string{"--details has " + human.Count(older, "older incident") + "."}
	} else if table.MoreIncidents > 0 {
		lists[len(lists)-1].Notes = []string{"Not listed: " + human.Count(table.MoreIncidents, "older and smaller incident") + "."}
	}
	return Filled(append(lists, enable)...)
}

// worstIncidentText takes a table that has incidents.
func worstIncidentText(table advice.Recommendation) string {
	worst := slices.MaxFunc(table.Incidents, func(a, b advice.Incident) int {
		return cmp.Or(cmp.Compare(a.Refused, b.Refused), a.Start.Compare(b.Start))
	})
	which := "An incident"
	if count := len(table.Incidents) + table.MoreIncidents; count > 1 {
		which = "The worst of " + human.Count(count, "incident")
	}
	text := fmt.Sprintf("%s throttled %s in %s, from %s. Cause: %s.", which, human.Count(worst.Refused, "request"),
		lengthOf(worst), human.Time(worst.Start), causeOf(worst))
	if strings.HasSuffix(worst.AutoScaling, "at its maximum") {
		text += " Capacity was at its maximum."
	}
	return text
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
	text := fmt.Sprintf("%s, %s: %s throttled. Demand %s/s", human.WeekdayTime(incident.Start),
		lengthOf(incident), human.Count(incident.Refused, "request"), human.Quantity(incident.Demand))
	if incident.Capacity > 0 {
		text += ", capacity " + human.Quantity(incident.Capacity)
	}
	// A table without auto scaling would say so of every incident.
	if text += "."; !strings.HasPrefix(incident.AutoScaling, "none") {
		text += " Auto scaling: " + incident.AutoScaling + "."
	}
	switch key := incident.HotKey; {
	case key == nil:
	case key.Share < hotShare:
		text += " No key stood out."
	default:
		text += fmt.Sprintf(" Most throttled key: %q (%s).", key.Key, human.Percent(key.Share))
	}
	return text
}
