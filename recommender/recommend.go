package recommender

import "tablefit/analyzer"

// Recommend gives the advice for one table.
func Recommend(observation analyzer.Observation, _ Request, _ PriceBook) Recommendation {
	return CannotTell(observation.Table, "The policy search is not built yet.")
}
