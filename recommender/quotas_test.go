package recommender_test

import (
	"slices"
	"testing"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
)

func TestAReplicasLowerQuotaIsNotHiddenByItsTables(t *testing.T) {
	type units = analyzer.PerDirection[int]
	raised := analyzer.Quotas{
		Table: units{Read: 200_000, Write: 200_000}, Account: units{Read: 900_000, Write: 900_000},
	}
	usual := analyzer.Quotas{Table: units{Read: 40_000, Write: 40_000}, Account: units{Read: 80_000, Write: 80_000}}
	table := tableWith(flat(100), flat(100)).withReplica(flat(100), flat(100)).
		announcing(peakOf(0, 60_000, today.Add(10*analyzer.Day)))
	table.Quotas, table.ReplicaQuotas = raised, map[string]analyzer.Quotas{inOregon.Replica: raised}
	wantNoFinding(t, table.advice(t), advice.KindQuota)
	table.ReplicaQuotas[inOregon.Replica] = usual
	wantSaid(t, wantFinding(t, table.advice(t), advice.KindQuota, advice.CauseTableQuota).Summary, "40,000")
}

func TestScalingLogThatWasCutShortIsNotTakenForAQuietOne(t *testing.T) {
	from := today.Add(-2 * analyzer.Day)
	table := loggingTable(slices.Repeat([]analyzer.ScalingActivity{{At: from.Add(time.Hour), Units: 560}}, 2*30)...)
	table.reads().Scaling.From = from
	without := table.advice(t).MonthlyUSD.Current
	table.Config = analyzer.ConfigRecordsAlarms
	// 30 events a day, of eight items at $0.003, for 730 hours.
	wantDollars(t, "AWS Config", table.advice(t).MonthlyUSD.Current-without, 21.90)
}
