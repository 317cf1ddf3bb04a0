package config

import (
	"strconv"
	"strings"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

// Group is a heading under which help and the manual list settings.
type Group string

// The groups.
const (
	Tables      Group = "Tables"
	Accounts    Group = "Accounts and regions"
	Metrics     Group = "Metrics"
	Clocks      Group = "Clocks"
	Peaks       Group = "An announced peak"
	Prices      Group = "Prices"
	Commitments Group = "Commitments"
	Margin      Group = "Margin"
	Thresholds  Group = "Thresholds"
)

// cloudWatchRetentionDays is how long CloudWatch keeps five-minute data.
const cloudWatchRetentionDays = 63

// replacements says what to do in place of each setting that was removed.
var replacements = map[string]string{
	"sudden-rise-percent":     "advice always allows for a rise by half; for more, set posture or headroom-percent",
	"hourly-headroom-percent": "advice carries each coarse sum as if it came in one minute",
}

// Settings lists every setting, group by group.
func Settings() []Setting {
	patterns, tagRules := setOf(checkedBy(owner.CheckPattern)), setOf(checkedBy(owner.CheckTagRule))
	return append([]Setting{{
		Name: "table", Group: Tables, Kind: List,
		Meaning: "take only the tables of these names (keyspace.table for Keyspaces)",
		store:   parsed(setOf(verbatim), func(c *Config) *[]string { return &c.Filter.Tables }),
	}, {
		Name: "include", Group: Tables, Kind: List,
		Meaning: "take only tables whose name matches a pattern, such as prod-*",
		store:   parsed(patterns, func(c *Config) *[]string { return &c.Filter.Include }),
	}, {
		Name: "exclude", Group: Tables, Kind: List,
		Meaning: "leave out tables whose name matches a pattern",
		store:   parsed(patterns, func(c *Config) *[]string { return &c.Filter.Exclude }),
	}, {
		Name: "include-tags", Group: Tables, Kind: List,
		Meaning: "take only tables with one of these tags, each key or key=pattern",
		store:   parsed(tagRules, func(c *Config) *[]string { return &c.Filter.IncludeTags }),
	}, {
		Name: "exclude-tags", Group: Tables, Kind: List,
		Meaning: "leave out tables with one of these tags",
		store:   parsed(tagRules, func(c *Config) *[]string { return &c.Filter.ExcludeTags }),
	}, {
		Name: "services", Group: Tables, Kind: List, Default: "dynamodb,keyspaces",
		Choices: []string{string(analyzer.DynamoDB), string(analyzer.Keyspaces)},
		Meaning: "services to take tables from",
		Reason:  "A service without tables costs one call to list.",
		store:   parsed(setOf(parseService), func(c *Config) *[]analyzer.Service { return &c.Services }),
	}, {
		Name: "group-by", Group: Tables, Kind: Name,
		Meaning: "total the tables by a tag such as team, or by account or region",
		store:   parsed(owner.ParseGroupBy, func(c *Config) *string { return &c.GroupBy }),
	}, {
		Name: "regions", Group: Accounts, Kind: List,
		Meaning: "regions to scan, or all for every one that each account has enabled",
		Reason:  "Unset, it is the configured region.",
		store:   parsed(parseRegions, func(c *Config) *[]string { return &c.Regions }),
	}, {
		Name: "accounts", Group: Accounts, Kind: List,
		Meaning: "ids of the accounts to scan",
		Reason:  "Unset, it is the caller's account.",
		store:   parsed(setOf(ParseAccount), func(c *Config) *[]string { return &c.Accounts }),
	}, {
		Name: "organization", Group: Accounts, Kind: Switch, Default: "false",
		Meaning: "scan every active account of the AWS Organization",
		Reason:  "It needs the role in every account first.",
		store:   parsed(owner.ParseSwitch, func(c *Config) *bool { return &c.Organization }),
	}, {
		Name: "role-name", Group: Accounts, Kind: Name, Default: "tablefit-reader",
		Meaning: "role to assume in accounts other than the caller's",
		Reason:  "The member role's template uses this name.",
		store:   parsed(checkedBy(checkRoleName), func(c *Config) *string { return &c.RoleName }),
	}, {
		Name: "external-id", Group: Accounts, Kind: Text,
		Meaning: "external id that the role asks for",
		store:   parsed(checkedBy(checkExternalID), func(c *Config) *string { return &c.ExternalID }),
	}, {
		Name: "days", Group: Metrics, Kind: Number, Default: "14",
		Meaning: "days of traffic to read by the minute and report on; advice replays at least 35",
		Reason:  "It shows each weekday twice, and CloudWatch keeps minutes for only 15 days.",
		store:   parsed(wholeFrom(1, cloudWatchRetentionDays), func(c *Config) *int { return &c.Days }),
	}, {
		Name: "look-back-days", Group: Metrics, Kind: Number, Default: "63",
		Meaning: "days of hourly data to read; under 35 it shortens the replay, but never to less than days",
		Reason:  "It holds two month ends.",
		store:   parsed(wholeFrom(1, cloudWatchRetentionDays), func(c *Config) *int { return &c.LookBackDays }),
	}, {
		Name: "quota-percent", Group: Metrics, Kind: Number, Default: "80",
		Meaning: "share of CloudWatch's GetMetricData quota to use, in percent",
		Reason:  "Your dashboards and other tools share that quota.",
		store:   parsed(percentFrom(1, 100), func(c *Config) *float64 { return &c.QuotaPercent }),
	}, {
		Name: "timezone", Group: Clocks, Kind: Zone,
		Meaning: "zone of advised schedules, and of times in files that have none, such as Europe/Berlin",
		Reason:  "Unset, both are in UTC, and a schedule allows for its job moving by an hour.",
		store:   parsed(owner.ParseZone, func(c *Config) **time.Location { return &c.Zone }),
	}, {
		Name: "peak-read", Group: Peaks, Kind: Number,
		Meaning: "reads of a coming peak, in units per second",
		store:   parsed(owner.ParseRate, func(c *Config) *float64 { return &c.Peak.Rate.Read }),
	}, {
		Name: "peak-write", Group: Peaks, Kind: Number,
		Meaning: "writes of a coming peak, in units per second",
		store:   parsed(owner.ParseRate, func(c *Config) *float64 { return &c.Peak.Rate.Write }),
	}, {
		Name: "peak-multiple", Group: Peaks, Kind: Number,
		Meaning: "a coming peak as a multiple of each table's and index's own",
		store:   parsed(owner.ParseMultiple, func(c *Config) *float64 { return &c.Peak.Multiple }),
	}, {
		Name: "peak-date", Group: Peaks, Kind: Date,
		Meaning: "when the peak begins, such as 2027-11-26 or 2027-11-26T09:00-05:00; without an offset, in timezone",
		store: func(c *Config, text string) (err error) {
			if c.Peak.At, c.Peak.Local = (time.Time{}), false; text != "" {
				c.Peak.At, c.Peak.Local, err = owner.ParseLocalDate(text)
			}
			return err
		},
	}, {
		Name: "prices-file", Group: Prices, Kind: File,
		Meaning: "CSV file of rates that replace AWS's or add a region",
		store:   parsed(verbatim, func(c *Config) *string { return &c.PriceFile }),
	}, {
		Name: "live-prices", Group: Prices, Kind: Switch, Default: "true",
		Meaning: "in a scan, lay the Price List API's rates over the built-in ones",
		Reason:  "The call is free, and if it fails the built-in rates stand.",
		store:   parsed(owner.ParseSwitch, func(c *Config) *bool { return &c.LivePrices }),
	}, {
		Name: "discount-percent", Group: Prices, Kind: Number, Default: "0",
		Meaning: "negotiated discount off every rate, in percent",
		Reason:  "List prices.",
		store:   parsed(percentFrom(0, 99), func(c *Config) *float64 { return &c.DiscountPercent }),
	}, {
		Name: "reservations", Group: Commitments, Kind: List,
		Meaning: `reserved capacity already owned, such as "us-east-1: 500 RCU, 200 WCU until 2027-06-30"`,
		Reason:  `AWS has no public call that lists it. "none" says that there is none.`,
		store:   parsed(fleet.ParseReservations, func(c *Config) *[]fleet.Reservation { return &c.Reservations }),
	}, {
		Name: "savings-plans", Group: Commitments, Kind: List,
		Meaning: `dollars an hour of Database Savings Plans that these tables use, such as "2.50 until 2027-06-30"`,
		Reason:  `A scan reads them from AWS. This takes their place, and "none" says that there are none.`,
		store:   parsed(fleet.ParsePlans, func(c *Config) *[]advice.OwnedPlan { return &c.SavingsPlans }),
	}, {
		Name: "reservation-sharing", Group: Commitments, Kind: Switch, Default: "true",
		Meaning: "pool reservations and Savings Plans across accounts",
		Reason:  "AWS shares them unless the organisation turns that off.",
		store:   parsed(owner.ParseSwitch, func(c *Config) *bool { return &c.ReservationSharing }),
	}, {
		Name: "free-tier", Group: Commitments, Kind: Switch, Default: "true",
		Meaning: "count DynamoDB's free provisioned units, once in each region",
		Reason:  "Without it, a table that costs nothing could be told that on-demand is cheaper.",
		store:   parsed(owner.ParseSwitch, func(c *Config) *bool { return &c.FreeTier }),
	}, {
		Name: "posture", Group: Margin, Kind: Name, Default: string(advice.Balanced),
		Choices: []string{string(advice.Balanced), string(advice.Cautious)},
		Meaning: "balanced, or cautious to keep targets to 70% and allow no refusal under any stress",
		Reason:  "It keeps more of the saving, and each change shows what the other would cost.",
		store:   parsed(owner.ParsePosture, func(c *Config) *advice.Posture { return &c.Posture }),
	}}, thresholdSettings()...)
}

func thresholdSettings() []Setting {
	var settings []Setting
	for _, threshold := range recommender.ThresholdList() {
		parse := numberFrom(threshold.Lowest, threshold.Highest)
		switch {
		case threshold.Whole:
			parse = wholeFrom(threshold.Lowest, threshold.Highest)
		case strings.HasSuffix(threshold.Name, "-percent"):
			parse = percentFrom(threshold.Lowest, threshold.Highest)
		}
		settings = append(settings, Setting{
			Name: threshold.Name, Group: Thresholds, Kind: Number, Meaning: threshold.Meaning,
			Default: strconv.FormatFloat(threshold.Default, 'f', -1, 64), Reason: threshold.Reason,
			store: parsed(parse, func(c *Config) *float64 { return threshold.In(&c.Thresholds) }),
		})
	}
	return settings
}
