package analyzer

import "time"

const (
	freeDecreasesPerDay = 4
	minutesPerDay       = 24 * 60
)

// decreaseQuota rations a part's decreases, reads and writes together: four at any time in a
// UTC day, then one whenever an hour has passed since the last, which makes 27 at most.
// AWS's guide describes a bucket that refills; this is the stricter rule that its API states.
type decreaseQuota struct {
	// startOfDay is how far into its UTC day minute 0 lies.
	startOfDay int
	day, used  int
	notBefore  int
}

func newDecreaseQuota(start time.Time) decreaseQuota {
	return decreaseQuota{startOfDay: int(start.Sub(start.Truncate(Day)) / time.Minute)}
}

// take uses a decrease at a minute, if one is allowed.
func (q *decreaseQuota) take(minute int) bool {
	if minute < q.notBefore {
		return false
	}
	if day := (q.startOfDay + minute) / minutesPerDay; day != q.day {
		q.day, q.used = day, 0
	}
	q.used++
	if q.used >= freeDecreasesPerDay {
		midnight := (q.day+1)*minutesPerDay - q.startOfDay
		q.notBefore = min(minute+60, midnight)
	}
	return true
}
