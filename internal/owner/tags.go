// Package owner holds what table owners control: which tables are scanned, and the tags
// that opt a table out, pin its mode, set its headroom or announce a peak.
package owner

import "tablefit/recommender"

// Apply lays a table's tags over the run's request.
func Apply(request recommender.Request, _ map[string]string) (recommender.Request, error) {
	return request, nil
}
