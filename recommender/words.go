package recommender

import (
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"tablefit/analyzer"
)

// capitalised starts a sentence with one of our own clauses, all of which begin in ASCII.
func capitalised(clause string) string {
	return strings.ToUpper(clause[:1]) + clause[1:]
}

func day(t time.Time) string {
	return t.UTC().Format("2 Jan 2006")
}

func moment(t time.Time) string {
	return t.UTC().Format("2 Jan 2006 15:04 UTC")
}

func times(count float64) string {
	if count == 1 {
		return "once"
	}
	return Quantity(count) + " times"
}

// lengthOfTime rounds days down, so that 6.99 days of history never reads as the 7 required.
func lengthOfTime(span time.Duration) string {
	switch {
	case span >= 2*analyzer.Day || span == analyzer.Day:
		return english.Plural(int(span/analyzer.Day), "day", "")
	case span >= 2*time.Hour || span == time.Hour:
		return english.Plural(int(math.Ceil(span.Hours())), "hour", "")
	default:
		return english.Plural(int(math.Ceil(span.Minutes())), "minute", "")
	}
}
