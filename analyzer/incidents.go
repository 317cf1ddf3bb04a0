package analyzer

import "time"

// IncidentGap is the quiet that ends an incident. Throttling that resumes sooner is the same one.
const IncidentGap = 30 * time.Minute

// Incidents cuts a series of events into the stretches that have any, oldest first. They share memory with s.
func (s Series) Incidents() []Series {
	var incidents []Series
	for i, rate := range s.Values {
		if rate == 0 {
			continue
		}
		from := s.Time(i)
		if last := len(incidents) - 1; last >= 0 && from.Sub(incidents[last].End()) < IncidentGap {
			from, incidents = incidents[last].Start, incidents[:last]
		}
		incidents = append(incidents, s.Between(from, s.Time(i+1)))
	}
	return incidents
}

// ThrottledStretches are the incidents of the analysis window.
func (m Metrics) ThrottledStretches() []Series {
	return m.Throttles.Overlapping(m.Consumed.Start, m.Consumed.End()).Incidents()
}

// Insights is what Contributor Insights knows of one part.
type Insights struct {
	Enabled bool `json:"enabled"`
	// HotKeys are user data.
	HotKeys []HotKey `json:"hot_keys,omitempty"`
}

// HotKey is the partition key that was throttled most, in reads and writes together, in one stretch.
type HotKey struct {
	// Start is that of the stretch.
	Start time.Time `json:"start"`
	// Key is user data, and Share its part of the throttle events of all keys.
	Key   string  `json:"key"`
	Share float64 `json:"share"`
}
