package owner

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Lambda and Windows have no time zones of their own.

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/human"
	"tablefit/recommender"
)

// Bounds far above any real table, which keep a slip of the keyboard from overflowing.
const (
	highestRate     = 1e8
	highestMultiple = 1000
)

var (
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?$`)
	// Half the world reads 50.000 as fifty thousand.
	dottedThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d00$`)
)

// ParseRate reads units per second, such as 50000, 50,000 or 50k.
func ParseRate(text string) (float64, error) {
	digits, scale := strings.TrimSpace(strings.TrimSuffix(folded(text), "/s")), 1.0
	if thousands, found := strings.CutSuffix(digits, "k"); found {
		digits, scale = strings.TrimSpace(thousands), 1000
	}
	if groupedDigits.MatchString(digits) {
		digits = strings.NewReplacer(",", "", " ", "").Replace(digits)
	}
	rate, err := strconv.ParseFloat(digits, 64)
	ambiguous := scale == 1 && dottedThousands.MatchString(digits)
	if rate *= scale; err == nil && rate >= 0 && rate <= highestRate && !ambiguous {
		return rate, nil
	}
	return 0, fmt.Errorf("%q is not a rate per second such as 50000 or 50k, from 0 to %s",
		text, human.Quantity(highestRate))
}

// ParseMultiple reads a multiple of today's peak, such as 3, 2.5x or x3.
func ParseMultiple(text string) (float64, error) {
	multiple, err := strconv.ParseFloat(strings.Trim(folded(text), "x× "), 64)
	if err == nil && multiple > 1 && multiple <= highestMultiple {
		return multiple, nil
	}
	return 0, fmt.Errorf("%q is not a multiple such as 3 or 2.5x, above 1 and up to %d", text, highestMultiple)
}

// ParseDate reads a moment. A bare date is 00:00, and a time without an offset is UTC. Forms
// such as 03/04/2027 are refused, because day and month cannot be told apart.
func ParseDate(text string) (time.Time, error) {
	date, _, err := ParseLocalDate(text)
	return date, err
}

// ParseLocalDate is ParseDate that also reports whether the text left its zone open.
func ParseLocalDate(text string) (date time.Time, local bool, err error) {
	tidy := strings.Join(strings.Fields(strings.ToUpper(strings.ReplaceAll(text, ",", " "))), " ")
	days := []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
	for _, day := range days {
		for _, clock := range []string{"", " 15:04", "T15:04", " 15:04:05", "T15:04:05"} {
			for _, zone := range []string{"", " UTC", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
				if date, err := time.Parse(day+clock+zone, tidy); err == nil && date.Year() >= 2000 {
					return date.UTC(), zone == "", nil
				}
			}
		}
	}
	return time.Time{}, false,
		fmt.Errorf("%q is not a date such as 2027-11-26, 2027-11-26 09:00 or 2027-11-26T09:00-05:00", text)
}

var zoneWord = regexp.MustCompile(`[a-z]+`)

// ParseZone reads an IANA time zone. It refuses "Local", which means nothing to AWS.
func ParseZone(text string) (*time.Location, error) {
	name := strings.TrimSpace(text)
	if folded(name) == "utc" {
		return time.UTC, nil
	}
	spellings := []string{name}
	if strings.Contains(name, "/") && (name == folded(name) || name == strings.ToUpper(name)) {
		// This goes first because some file systems find a zone in any letter case, and AWS does not.
		spellings = []string{zoneWord.ReplaceAllStringFunc(folded(name), human.Sentence), name}
	}
	for _, spelling := range spellings {
		if zone, err := time.LoadLocation(spelling); err == nil && zone != time.Local {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("give a zone such as UTC or Europe/Berlin, not %q", text)
}

// ParseSwitch reads yes or no in the usual spellings.
func ParseSwitch(text string) (bool, error) {
	switch folded(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// ParsePosture reads a posture in any letter case.
func ParsePosture(text string) (advice.Posture, error) {
	posture := advice.Posture(folded(text))
	if posture != advice.Balanced && posture != advice.Cautious {
		return "", fmt.Errorf("%q is neither balanced nor cautious", text)
	}
	return posture, nil
}

// CheckPeak refuses an announcement whose parts do not add up. The zero Peak is fine.
func CheckPeak(peak recommender.Peak) error {
	switch {
	case peak.Multiple > 0 && peak.Rate.Read > 0 && peak.Rate.Write > 0:
		return errors.New("peak-multiple contradicts peak-read and peak-write: give the multiple, or both rates")
	case !peak.At.IsZero() && peak == recommender.Peak{At: peak.At, Local: peak.Local}:
		return errors.New("peak-date needs the size of the peak: add peak-read, peak-write or peak-multiple")
	}
	return nil
}

// parseDays reads days and ranges of them, such as "2026-11-20/2026-11-22 2026-12-24". Both ends are included.
func parseDays(text string) (spans analyzer.Spans, err error) {
	for word := range strings.FieldsSeq(strings.NewReplacer(",", " ", " / ", "/").Replace(text)) {
		from, to, ranged := strings.Cut(word, "/")
		if !ranged {
			to = from
		}
		first, errFirst := time.Parse("2006-1-2", from)
		last, errLast := time.Parse("2006-1-2", to)
		if errFirst != nil || errLast != nil || last.Before(first) {
			return nil, fmt.Errorf("%q is not a day or a range of days, such as 2026-11-20 or 2026-11-20/2026-11-22", word)
		}
		spans = append(spans, analyzer.Span{From: first, To: last.AddDate(0, 0, 1)})
	}
	return spans, nil
}
