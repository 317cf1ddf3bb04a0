package changes_test

import (
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

type (
	capacity = analyzer.Capacity
	action   = analyzer.ScheduledAction
	settings = analyzer.Settings
	pair     = analyzer.PerDirection[int]
)

var (
	orders   = analyzer.TableID{Service: analyzer.DynamoDB, Account: "123456789012", Region: "us-east-1", Name: "orders"}
	events   = analyzer.TableID{Service: analyzer.Keyspaces, Account: "123456789012", Region: "us-east-1", Name: "shop.Events"}
	scanned  = time.Date(2030, time.December, 20, 7, 0, 0, 0, time.UTC)
	launch   = time.Date(2031, time.March, 3, 9, 0, 0, 0, time.UTC)
	fixed    = analyzer.Fixed
	nightly  = []action{{Cron: "cron(55 1 * * ? *)", Min: 6200}, {Cron: "cron(35 2 * * ? *)", Min: 650}}
	newTable = pair{Read: 12_000, Write: 4_000}
)

func scaled(lowest, highest int, target float64, units int, schedule ...action) capacity {
	return capacity{Min: lowest, Max: highest, Target: target, Units: units, Schedule: schedule}
}

// existing marks capacity as AWS would describe it.
func existing(c capacity) capacity {
	c.Registered, c.PolicyName = true, "our policy"
	return c
}

func throughput(read, write capacity) analyzer.Throughput {
	return analyzer.Throughput{PerDirection: analyzer.PerDirection[capacity]{Read: read, Write: write}}
}

func index(name string, read, write capacity) analyzer.Index {
	return analyzer.Index{Name: name, Throughput: throughput(read, write)}
}

func provisioned(read, write capacity, indexes ...analyzer.Index) settings {
	return settings{Mode: analyzer.Provisioned, Regional: analyzer.Regional{Throughput: throughput(read, write), Indexes: indexes}}
}

func onDemand(indexes ...string) settings {
	s := settings{Mode: analyzer.OnDemand}
	for _, name := range indexes {
		s.Indexes = append(s.Indexes, analyzer.Index{Name: name})
	}
	return s
}

func replicated(home, ireland settings) settings {
	home.Replicas = []analyzer.Replica{{Region: "eu-west-1", Regional: ireland.Regional}}
	return home
}

func edited(s settings, edit func(*settings)) settings {
	s = s.Clone()
	edit(&s)
	return s
}

func advise(table analyzer.TableID, current, recommended settings) advice.Recommendation {
	quiet := analyzer.PerDirection[*analyzer.Stats]{Read: &analyzer.Stats{}, Write: &analyzer.Stats{}}
	advised := advice.Recommendation{TableID: table, Verdict: advice.Change, Current: current, Recommended: recommended, Stats: quiet}
	advised.Window.End = scanned
	for _, part := range current.Parts()[1:] {
		advised.Parts = append(advised.Parts, advice.PartStats{Part: part, Stats: quiet})
	}
	return advised
}

// sale is an owner's pair of actions, for the days from 3 to 8 March 2031 in Paris.
func sale(up, down int) []action {
	start, end := time.Date(2031, time.March, 3, 0, 0, 0, 0, time.UTC), time.Date(2031, time.March, 8, 23, 0, 0, 0, time.UTC)
	return []action{
		{Name: "sale-up", Cron: "cron(0 8 * * ? *)", Timezone: "Europe/Paris", Start: start, End: end, Min: up},
		{Name: "sale-down", Cron: "cron(0 22 * * ? *)", Timezone: "Europe/Paris", Start: start, End: end, Min: down},
	}
}

// examples has one of each kind of advice.
func examples() map[string]advice.Recommendation {
	writes := scaled(100, 4000, 70, 150)
	capped := edited(onDemand("by-user"), func(s *settings) {
		s.Warm, s.OnDemandMax, s.Indexes[0].Warm = newTable, pair{Read: 10_000, Write: 3_000}, newTable
	})
	globalScaled := replicated(
		provisioned(scaled(650, 40_000, 85, 700, nightly...), writes, index("by-user", scaled(50, 900, 60, 50), writes)),
		provisioned(scaled(20, 800, 70, 900), writes, index("by-user", fixed(5), writes)))
	multiRegion := replicated(provisioned(scaled(300, 9000, 70, 400), writes), provisioned(fixed(10), writes))

	return map[string]advice.Recommendation{
		"to-provisioned": advise(orders, capped,
			provisioned(scaled(650, 40_000, 85, 700, nightly...), fixed(40), index("by-user", scaled(50, 900, 60, 80), fixed(20)))),
		"to-on-demand": advise(orders,
			provisioned(existing(scaled(500, 2000, 70, 800)), fixed(900), index("by-user", fixed(300), fixed(300))), onDemand("by-user")),
		"rescale": advise(orders,
			provisioned(existing(scaled(5, 100, 70, 100, action{Name: "mornings", Cron: "cron(0 8 ? * 2 *)", Timezone: "Europe/Paris", Min: 50})),
				existing(scaled(100, 900, 70, 400)), index("by-user", fixed(3000), fixed(20))),
			provisioned(scaled(400, 9000, 60, 700), fixed(60), index("by-user", fixed(200), fixed(20)))),
		"launch": advise(orders, provisioned(fixed(500), fixed(50)), edited(
			provisioned(capacity{Min: 500, Max: 500, Schedule: []action{
				{At: launch, Min: 20_000, Max: 20_000}, {At: launch.Add(24 * time.Hour), Min: 500, Max: 500},
			}}, fixed(50)),
			func(s *settings) { s.Warm.Read = 20_000 })),
		"prewarm": advise(orders, capped, edited(capped, func(s *settings) {
			s.Warm.Read, s.OnDemandMax.Read, s.Indexes[0].Warm.Write, s.Class = 30_000, 36_000, 9_000, analyzer.StandardIA
		})),
		"global-to-provisioned": advise(orders, replicated(onDemand("by-user"), onDemand("by-user")), globalScaled),
		"global-unscheduled": advise(orders, replicated(onDemand("by-user"), onDemand("by-user")),
			edited(globalScaled, func(s *settings) { s.Read.Schedule = nil })),
		"sale": advise(orders, provisioned(existing(scaled(5, 30_000, 70, 100, sale(20_000, 5)...)), fixed(5)),
			provisioned(scaled(400, 30_000, 70, 400, sale(20_000, 400)...), fixed(5))),
		"global-rescale": advise(orders,
			replicated(provisioned(existing(scaled(5, 100, 70, 100)), existing(writes)), provisioned(fixed(900), existing(writes))),
			edited(replicated(provisioned(scaled(300, 9000, 70, 400), existing(writes)), provisioned(fixed(10), existing(writes))),
				func(s *settings) { s.Class = analyzer.StandardIA })),
		"keyspaces-to-provisioned": advise(events, onDemand(), provisioned(scaled(650, 40_000, 85, 700, nightly...), fixed(40))),
		"keyspaces-rescale": advise(events, provisioned(existing(scaled(5, 100, 70, 100)), existing(scaled(100, 900, 70, 400))),
			edited(provisioned(scaled(400, 9000, 60, 700), fixed(60)), func(s *settings) { s.Warm.Read = 30_000 })),
		"keyspaces-multi-region": advise(events,
			replicated(provisioned(fixed(5000), fixed(3000)), provisioned(fixed(2000), fixed(3000))), multiRegion),
	}
}
