package report

// usdPerThousandMetrics is GetMetricData's price in us-east-1. It has no free tier.
const usdPerThousandMetrics = 0.01

// Metering is what the run asked of CloudWatch.
type Metering struct {
	// Calls are those of GetMetricData.
	Calls int `json:"calls"`
	// Metrics counts a metric again on each page that asks for it, in case AWS bills so.
	Metrics int `json:"metrics"`
	// Points counts empty periods too, as CloudWatch's quota does.
	Points int64 `json:"points"`
	// CostUSD is an estimate at the us-east-1 price.
	//
	// Plus works it out.
	CostUSD float64 `json:"cost_usd"`
}

// Plus adds two meterings and prices the sum.
func (m Metering) Plus(other Metering) Metering {
	metrics := m.Metrics + other.Metrics
	return Metering{
		Calls: m.Calls + other.Calls, Metrics: metrics, Points: m.Points + other.Points,
		CostUSD: float64(metrics) / (1000 / usdPerThousandMetrics),
	}
}
