package check

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config"
	"tablefit/recommender/review"
)

// WhatIf is settings given by hand. What it leaves out stays as it is.
type WhatIf struct {
	Mode     analyzer.Mode
	Settings []Setting
}

// Setting is the capacity of one part in one direction.
type Setting struct {
	// Place is empty for the table, or INDEX, REGION or REGION/INDEX.
	Place     string
	Direction analyzer.Direction
	Capacity  analyzer.Capacity
}

// MistakeError is a what-if that does not fit its table.
type MistakeError struct {
	error
}

const settingUnits = `(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})`

// Reports write a range with a dash and separate thousands, and people paste from them.
var settingForm = regexp.MustCompile(
	`^(?:([^=]+)=)?` + settingUnits + `(?:[-–]` + settingUnits + `@(\d{1,3}(?:\.\d+)?)%?)?$`)

// ParseSetting reads 600 or 200-4000@70, after an optional PLACE=.
// It takes what AWS would reject, for the check to say so.
func ParseSetting(direction analyzer.Direction, text string) (Setting, error) {
	match := settingForm.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if match == nil {
		return Setting{}, fmt.Errorf("%q is neither fixed units, such as 600, nor a minimum, a maximum and a target, "+
			"such as 200-4000@70", text)
	}
	// The form admits only numbers.
	lowest, _ := strconv.Atoi(strings.ReplaceAll(match[2], ",", ""))
	setting := Setting{Place: match[1], Direction: direction, Capacity: analyzer.Fixed(lowest)}
	if match[3] == "" {
		return setting, nil
	}
	setting.Capacity.Max, _ = strconv.Atoi(strings.ReplaceAll(match[3], ",", ""))
	if setting.Capacity.Target, _ = strconv.ParseFloat(match[4], 64); setting.Capacity.Target < 1 {
		return Setting{}, errors.New("give the target in percent, as in 200-4000@70")
	}
	return setting, nil
}

// parts are those that a setting reaches: writes are the same in every region.
func (s Setting) parts(table analyzer.Table) ([]analyzer.Part, error) {
	var reached []analyzer.Part
	var places []string
	for _, part := range table.Settings.Parts() {
		names := []string{strings.TrimSuffix(table.RegionOf(part)+"/"+part.Index, "/")}
		if part.Replica == "" {
			names = []string{part.Index, names[0]}
		}
		if slices.Contains(names, s.Place) && reached == nil {
			reached = []analyzer.Part{part}
		}
		if names[0] != "" {
			places = append(places, names[0])
		}
	}
	switch {
	case reached == nil:
		return nil, MistakeError{fmt.Errorf("--%s: %s has no index or replica %q%s", s.Direction, table.Name, s.Place,
			cmp.Or(config.Suggest(s.Place, places), ": it has "+cmp.Or(strings.Join(places, ", "), "none")))}
	case s.Direction == analyzer.Read:
		return reached, nil
	case reached[0].Replica != "":
		return nil, MistakeError{errors.New("--write: replicas share their write capacity, so leave out the region")}
	default:
		return slices.DeleteFunc(table.Settings.Parts(),
			func(p analyzer.Part) bool { return p.Index != reached[0].Index }), nil
	}
}

// over keeps the schedule and the cooldowns of auto scaling that stays.
func (s Setting) over(was analyzer.Capacity) analyzer.Capacity {
	if s.Capacity.Target == 0 {
		return s.Capacity
	}
	now := was
	now.Min, now.Max, now.Target, now.Units = s.Capacity.Min, s.Capacity.Max, s.Capacity.Target, was.Standing()
	now.Units = now.Standing()
	return now
}

func (s subject) checkWhatIf(table *Table, whatIf WhatIf) error {
	mode := cmp.Or(whatIf.Mode, analyzer.Provisioned)
	proposed := s.Table.Settings.InMode(mode)
	type dimension struct {
		analyzer.Part
		direction analyzer.Direction
	}
	given := map[dimension]bool{}
	for _, setting := range whatIf.Settings {
		parts, err := setting.parts(s.Table)
		if err != nil {
			return err
		}
		for _, part := range parts {
			at, capacity := dimension{part, setting.Direction}, proposed.Of(part).At(setting.Direction)
			if given[at] {
				return MistakeError{fmt.Errorf("--%s was given twice for %s: remove one", setting.Direction, part)}
			}
			*capacity, given[at] = setting.over(*capacity), true
		}
	}
	// AWS needs every capacity at once for a switch to provisioned mode.
	hasGaps := mode == analyzer.Provisioned && s.Table.Settings.Mode != mode &&
		len(given) < len(analyzer.Directions)*len(proposed.Parts())
	if !hasGaps {
		s.review(table, proposed)
		return nil
	}
	safe, found := review.SafeProvisioned(s.Observation, s.request, s.book)
	if !found {
		table.remark(advice.NotKnown, "A switch to provisioned mode needs a capacity for the reads and writes of "+
			"the table and each index, and tablefit found no safe one for those left out. Give them all.")
		return nil
	}
	var filled []string
	for _, part := range proposed.Parts() {
		for _, direction := range analyzer.Directions {
			if !given[dimension{part, direction}] {
				*proposed.Of(part).At(direction) = safe.Of(part).Get(direction)
				filled = append(filled, fmt.Sprintf("%ss of %s", direction, part))
			}
		}
	}
	s.review(table, proposed)
	table.remark(advice.Pass,
		"Provisioned mode needs a capacity for everything, so tablefit chose a safe one for "+someOf(filled)+".")
	return nil
}
