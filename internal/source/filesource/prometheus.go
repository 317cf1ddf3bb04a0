package filesource

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// An exporter asks CloudWatch for a period's Sum, and Prometheus then repeats that gauge at every step.
// So the spacing of rows says nothing of the period, and rows must not be added up.
var (
	// exportedName is as YACE and the CloudWatch exporter spell it.
	exportedName = regexp.MustCompile(
		`(?i)aws_(dynamodb|cassandra)_(\w+?)_(sum|average|maximum|minimum|sample_count|p\d+)\b`)
	exportedLabel = regexp.MustCompile(`(\w+) ?= ?"([^"]*)"`)
	labelSet      = regexp.MustCompile(`\{ ?\w+ ?= ?".*\}`)
	// arithmetic is any query whose values are no longer the gauge's.
	arithmetic = regexp.MustCompile(`[/*\[]`)
)

// fromPrometheus spells a series' name as CloudWatch does. Any other text stays as it is.
func fromPrometheus(text string) (_ string, sampled bool) {
	name := exportedName.FindStringSubmatch(text)
	if name == nil {
		return text, labelSet.MatchString(text)
	}
	words := []string{"AWS/" + name[1], name[2], name[3]}
	if arithmetic.MatchString(labelSet.ReplaceAllString(text, "")) {
		words = append(words, statisticRate)
	}
	for _, pair := range exportedLabel.FindAllStringSubmatch(text, -1) {
		key, isDimension := strings.CutPrefix(strings.ToLower(pair[1]), "dimension_")
		switch value := pair[2]; {
		case value == "":
		case key == "region":
			words = append(words, value)
		case isDimension || key == "source" || new(label).takeDimension(key, value):
			words = append(words, fold(key)+":"+value)
		}
	}
	return strings.Join(words, " "), true
}

// dropRepeats leaves one value in each period of a column of sampled sums.
func (c *column) dropRepeats(period time.Duration) error {
	if !c.sampled || c.kind == provisioned || c.per > 0 {
		return nil
	}
	if period < time.Minute {
		return fmt.Errorf("%s is from Prometheus, which repeats each of CloudWatch's sums until the next, so its "+
			"rows do not show what time a value covers: give the period in the exporter's configuration, "+
			"as in --period 5m", c)
	}
	first := func(points []point) []point {
		for i := range points {
			points[i].at = points[i].at.Truncate(period)
		}
		return slices.CompactFunc(points, sameTime)
	}
	c.points, c.sheet.rows = first(c.points), first(c.sheet.rows)
	return nil
}
