package fleet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tablefit/advice"
)

const untilDate = `(?:until|ends?|expires)[ :=]+(?P<end>\d{4}-\d\d-\d\d)`

// parseEnd takes the date's first moment in UTC as the end.
func parseEnd(date string, followsAmount bool) (time.Time, error) {
	end, err := time.Parse(time.DateOnly, date)
	switch {
	case err != nil:
		return end, fmt.Errorf("%s is not a date such as 2027-06-30", date)
	case !followsAmount:
		return end, fmt.Errorf("the end date %s needs its amount before it", date)
	}
	return end, nil
}

const reservationExample = `write them as "us-east-1: 500 RCU, 200 WCU; eu-west-1: 100 WCU until 2027-06-30"`

// reservationWord matches an account, a region, an amount or an end, with the punctuation around it.
var reservationWord = regexp.MustCompile(`^[\s,;:=/+]*(?:` +
	`(?P<account>\d{12})|` + untilDate + `|` +
	`(?P<region>[a-z]{2,4}(?:-[a-z]+)+-\d+)|` +
	`(?P<amount>\d{1,3}(?:,\d{3}){1,2}|\d{1,9}) ?(?P<unit>rcu|wcu|read|write)s?|` +
	`(?P<unit>rcu|wcu|read|write)s? ?[=:] ?(?P<amount>\d{1,3}(?:,\d{3}){1,2}|\d{1,9})` +
	`)(?:[\s,;:=/+]+|$)`)

// ParseReservations reads owned reservations as people type them: a region, then its
// amounts, as in "us-east-1: 500 RCU, 1,200 WCU; eu-west-1 write=100". An account id before
// a region applies until the next one. "until 2027-06-30" ends the amounts before it, back to
// their region or the last such date. Pass the text whole, not split at its commas.
func ParseReservations(text string) ([]Reservation, error) {
	if strings.EqualFold(strings.TrimSpace(text), "none") {
		return []Reservation{}, nil
	}
	var owned []Reservation
	var place Reservation
	awaitsAmount, undated := false, 0
	for rest := strings.ToLower(strings.Join(strings.Fields(text), " ")); rest != ""; {
		match := reservationWord.FindStringSubmatchIndex(rest)
		if match == nil {
			return nil, fmt.Errorf("cannot read the reservations from %q on: %s", rest, reservationExample)
		}
		part := func(name string) string { return string(reservationWord.ExpandString(nil, "$"+name, rest, match)) }
		switch {
		case part("amount") != "":
			reservation, err := place.with(part("amount"), part("unit"))
			if err != nil {
				return nil, err
			}
			owned, awaitsAmount = append(owned, reservation), false
		case part("end") != "":
			end, err := parseEnd(part("end"), undated < len(owned))
			if err != nil {
				return nil, err
			}
			for ; undated < len(owned); undated++ {
				owned[undated].End = end
			}
		case awaitsAmount && place.Region != "":
			return nil, fmt.Errorf("%s has no reserved amount after it: %s, with any account id before its region",
				place.Region, reservationExample)
		case part("account") != "":
			place, awaitsAmount, undated = Reservation{Account: part("account")}, true, len(owned)
		default:
			place.Region, awaitsAmount, undated = part("region"), true, len(owned)
		}
		rest = rest[match[1]:]
	}
	if awaitsAmount {
		return nil, errors.New("the reservations end without an amount: " + reservationExample)
	}
	return owned, nil
}

func (r Reservation) with(amount, unit string) (Reservation, error) {
	if r.Region == "" {
		return r, fmt.Errorf("the reservation of %s %s needs its region before it: %s", amount, strings.ToUpper(unit),
			reservationExample)
	}
	units, err := strconv.Atoi(strings.ReplaceAll(amount, ",", ""))
	if err != nil || units%advice.ReservedBlock != 0 {
		return r, fmt.Errorf("%s %s cannot be a reservation: give the units, which are sold in blocks of %d", amount,
			strings.ToUpper(unit), advice.ReservedBlock)
	}
	if strings.HasPrefix(unit, "w") {
		r.Units.Write = units
	} else {
		r.Units.Read = units
	}
	return r, nil
}

// planWords matches one plan: an account, dollars an hour and an end. Only the dollars are needed.
var planWords = regexp.MustCompile(`^(?:(?P<account>\d{12})[ :=]+)?\$? ?(?P<amount>\d*\.?\d+)(?: ?usd)?` +
	`(?: ?(?:/|an|per) ?(?:hour|hr|h))?(?:,? ` + untilDate + `)?(?: ?[;+] ?|, |$)`)

// ParsePlans reads owned Database Savings Plans, as in "$2.50 until 2027-06-30; 123456789012 $1".
// "none" gives an empty list that is not nil.
func ParsePlans(text string) ([]advice.OwnedPlan, error) {
	plans, rest := []advice.OwnedPlan{}, strings.ToLower(strings.Join(strings.Fields(text), " "))
	for rest != "" && rest != "none" {
		match := planWords.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf(`cannot read the plans from %q on: give dollars an hour, as in `+
				`"2.50 until 2027-06-30; 0.75", or "none"`, rest)
		}
		part := func(name string) string { return match[planWords.SubexpIndex(name)] }
		plan := advice.OwnedPlan{Account: part("account")}
		var err error
		if plan.HourlyUSD, err = strconv.ParseFloat(part("amount"), 64); err != nil || !plan.Plausible() {
			return nil, fmt.Errorf("%s cannot be a plan's dollars an hour", part("amount"))
		}
		if part("end") != "" {
			if plan.End, err = parseEnd(part("end"), true); err != nil {
				return nil, err
			}
		}
		plans, rest = append(plans, plan), rest[len(match[0]):]
	}
	return plans, nil
}
