package demo

import (
	"maps"
	"slices"
	"time"

	"tablefit/analyzer"
)

// tables has one table for each situation that the advice tells apart.
func tables(now time.Time) []table {
	profileWrites := daily(90, 150)
	return []table{
		// Steady, and paying on-demand rates for it.
		{name: "user-sessions", settings: onDemand(), loads: []load{
			{read: daily(1700, 2100), write: daily(380, 460), gigabytes: 45},
		}},
		// A daily cycle, with an index.
		{name: "orders", settings: withIndex(onDemand(), "by-customer"), loads: []load{
			{read: daily(300, 1400), write: daily(60, 280), gigabytes: 210},
			{read: daily(150, 700), write: daily(30, 140), gigabytes: 60},
		}},
		// A daily cycle that auto scaling already follows.
		{name: "shopping-carts", settings: provisioned(scaled(250, 10_000, 60), scaled(80, 4000, 60)), loads: []load{
			{read: daily(220, 900), write: daily(70, 260), gigabytes: 12},
		}},
		// A nightly batch, which auto scaling is too slow for.
		{name: "billing-ledger", settings: onDemand(), loads: []load{
			{read: flat(500).plus(nightly(4500, 2*time.Hour, 30*time.Minute)), write: flat(40), gigabytes: 80},
		}},
		// Provisioned all day for spikes of a few minutes.
		{name: "webhook-inbox", settings: provisioned(analyzer.Fixed(600), analyzer.Fixed(1500)), loads: []load{{
			read:  flat(6).plus(spikes(400, 12*time.Minute, 11*time.Hour)),
			write: flat(12).plus(spikes(1000, 12*time.Minute, 11*time.Hour)), gigabytes: 8,
		}}},
		// Idle, and still provisioned.
		{name: "coupons-v1", settings: provisioned(analyzer.Fixed(200), analyzer.Fixed(100)), loads: []load{
			{read: flat(0), write: flat(0), gigabytes: 3},
		}},
		// A saving that its owner has put off.
		{
			name: "search-terms", settings: onDemand(), loads: []load{{read: flat(400), write: flat(60), gigabytes: 9}},
			tags: map[string]string{"tablefit:snooze-until": now.AddDate(0, 0, 45).Format(time.DateOnly) + " migrating"},
		},
		// Throttled every evening.
		{name: "inventory", settings: provisioned(analyzer.Fixed(800), analyzer.Fixed(200)), loads: []load{
			{read: daily(200, 560), write: daily(70, 230), gigabytes: 15},
		}},
		// Growing fast toward what it can serve at once.
		{name: "activity-feed", settings: onDemand(), loads: []load{{
			read:  daily(300, 900).plus(spikes(7000, 20*time.Minute, 13*time.Hour)).growing(1.3),
			write: daily(30, 90).plus(spikes(700, 20*time.Minute, 13*time.Hour)).growing(1.3), gigabytes: 95,
		}}},
		// A global table.
		{name: "user-profiles", settings: withReplica(onDemand(), "eu-west-1"), loads: []load{
			{read: daily(700, 1300), write: profileWrites, gigabytes: 30},
			{read: daily(350, 600), write: profileWrites, gigabytes: 30},
		}},
		// A hot key: throttled far below what the table as a whole could take.
		{name: "leaderboard", settings: onDemand(), loads: []load{{
			read: daily(20, 60), write: flat(15).plus(spikes(1400, 15*time.Minute, 17*time.Hour)),
			hotWrites: spikes(40, 15*time.Minute, 17*time.Hour), gigabytes: 2,
		}}},
		// A launch that its owner has announced with tags.
		{
			name: "ticket-sales", settings: onDemand(),
			tags: map[string]string{
				"tablefit:peak-read": "30000",
				"tablefit:peak-date": now.AddDate(0, 0, 12).Format(time.DateOnly) + " 15:00",
			},
			loads: []load{{
				read:  daily(20, 70).plus(spikes(2500, 10*time.Minute, 29*time.Hour)),
				write: daily(4, 12).plus(spikes(400, 10*time.Minute, 29*time.Hour)), gigabytes: 6,
			}},
		},
		// Large and cold, so that storage is most of its bill.
		{name: "audit-archive", settings: onDemand(), loads: []load{
			{
				read:  flat(1).plus(spikes(300, 8*time.Minute, 31*time.Hour)),
				write: flat(2).plus(spikes(250, 10*time.Minute, 7*time.Hour)), gigabytes: 2400,
			},
		}},
		// Keyspaces: a steady stream of writes, and a small table that is right as it is.
		{service: analyzer.Keyspaces, name: "telemetry.readings", settings: onDemand(), loads: []load{
			{read: daily(120, 260), write: flat(900), gigabytes: 640},
		}},
		{service: analyzer.Keyspaces, name: "telemetry.devices", settings: onDemand(), loads: []load{
			{read: flat(4).plus(spikes(300, 6*time.Minute, 9*time.Hour)), write: flat(1), gigabytes: 1},
		}},
	}
}

// TeamTag is the key of the tag that names a table's team.
const TeamTag = "team"

// teams leaves some tables without a team, as a real fleet does.
var teams = map[string][]string{
	"checkout":  {"orders", "shopping-carts", "billing-ledger", "webhook-inbox", "inventory", "ticket-sales"},
	"community": {"user-sessions", "user-profiles", "activity-feed", "leaderboard", "search-terms"},
	"platform":  {"audit-archive", "telemetry.readings", "telemetry.devices"},
}

func (t table) allTags() map[string]string {
	tags := map[string]string{}
	maps.Copy(tags, t.tags)
	for team, names := range teams {
		if slices.Contains(names, t.name) {
			tags[TeamTag] = team
		}
	}
	return tags
}

// newTable is the warm throughput that a table has until its traffic raises it.
func newTable() analyzer.Throughput {
	return analyzer.Throughput{Warm: analyzer.DynamoDB.Limits().NewTableServes}
}

func onDemand() analyzer.Settings {
	return analyzer.Settings{
		Mode: analyzer.OnDemand, Regional: analyzer.Regional{Class: analyzer.Standard, Throughput: newTable()},
	}
}

func provisioned(read, write analyzer.Capacity) analyzer.Settings {
	settings := onDemand()
	settings.Mode, settings.Read, settings.Write = analyzer.Provisioned, read, write
	return settings
}

func scaled(lowest, highest int, target float64) analyzer.Capacity {
	return analyzer.Capacity{Min: lowest, Max: highest, Target: target, Registered: true, PolicyName: "target-tracking"}
}

func withIndex(settings analyzer.Settings, name string) analyzer.Settings {
	settings.Indexes = []analyzer.Index{{Name: name, Throughput: newTable()}}
	return settings
}

func withReplica(settings analyzer.Settings, region string) analyzer.Settings {
	settings.Replicas = []analyzer.Replica{{Region: region, Regional: settings.Regional}}
	return settings
}
