package filesource

import (
	"fmt"

	"tablefit/analyzer"
)

type savedSettings struct{}

func (r *reader) readSettings(file string, _ []byte) error {
	return fmt.Errorf("%s is not the output of get-metric-data or get-metric-statistics", file)
}

func (r *reader) described() (analyzer.Observation, error) {
	return analyzer.Observation{}, nil
}
