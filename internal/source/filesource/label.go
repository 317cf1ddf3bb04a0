package filesource

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tablefit/analyzer"
)

// kind is what a metric measures.
type kind int

const (
	unrelated kind = iota
	consumed
	provisioned
	throttles
	capacityThrottles
	partitionThrottles
	onDemandMaxThrottles
	accountQuotaThrottles
	connectionThrottles
)

type metric struct {
	kind      kind
	direction analyzer.Direction
}

// label is what a header or a CloudWatch label says about its series. Any of it may be unsaid.
type label struct {
	metric
	service                analyzer.Service
	region                 string
	keyspace, table, index string
	operation              string
	statistic              string
	period                 time.Duration
	// per is the unit of time of a rate, and zero for sums.
	per time.Duration
	// cloudWatchName marks a metric that has its full name, such as ConsumedReadCapacityUnits.
	cloudWatchName bool
	// sampled marks a gauge whose rows repeat a value until the next is known.
	sampled bool
	// words are those left over. CloudWatch's default labels give dimension values bare.
	words []string
}

const (
	statisticSum  = "sum"
	statisticRate = "rate"
)

// Names of metrics as fold spells them, with * for the direction. A short name counts
// only when it is the whole label: "read latency" is not "read".
var (
	cloudWatchNames = withDirections(map[string]kind{
		"consumed*capacityunits":               consumed,
		"provisioned*capacityunits":            provisioned,
		"*throttleevents":                      throttles,
		"*provisionedthroughputthrottleevents": capacityThrottles,
		"*keyrangethroughputthrottleevents":    partitionThrottles,
		"*maxondemandthroughputthrottleevents": onDemandMaxThrottles,
		"*accountlimitthrottleevents":          accountQuotaThrottles,
		// Keyspaces tells the direction of these by their operation.
		"storagepartitionthroughputcapacityexceeded": partitionThrottles,
		"perconnectionrequestrateexceeded":           connectionThrottles,
	})
	shortNames = withDirections(map[string]kind{
		"*": consumed, "*s": consumed, "*units": consumed, "consumed*": consumed, "consumed*s": consumed,
		"consumed*units": consumed, "consumed*capacity": consumed,
		"*throttles": throttles, "*throttle": throttles, "throttled*s": throttles,
		"provisioned*": provisioned, "provisioned*s": provisioned,
	})
	statistics = map[string]string{
		"sum": statisticSum, "average": "Average", "avg": "Average", "mean": "Average", "median": "p50",
		"maximum": "Maximum", "max": "Maximum", "minimum": "Minimum", "min": "Minimum",
		"samplecount": "SampleCount", "iqm": "IQM", "rate": statisticRate,
	}
	// otherUnits mark values that are no count of capacity units. They are kept as the statistic.
	otherUnits = []string{
		"percent", "percentage", "pct", "utilization", "utilisation", "cumulative",
		"k", "thousands", "x1000", "millions",
		"bytes", "kb", "kib", "kilobytes", "mb", "mib", "megabytes", "gb", "gib", "gigabytes", "bits",
		"ms", "milliseconds", "microseconds", "usd",
	}
	operations = []string{"SELECT", "INSERT", "UPDATE", "DELETE", "BATCH"}
	fillers    = []string{"", "of", "count", "total"}

	percentile = regexp.MustCompile(`^(?i:p|tm|wm|tc|ts)\d{1,3}(\.\d+)?$`)
	// perTime is a rate's unit of time: "/s", "per 5 min", "PerSecond", "/PERIOD(m1)" or "rps".
	perTime = regexp.MustCompile(`(?i)(?:/ ?|(?:\b|_)per[ _-]|(?-i:Per))([1-9]\d{0,3})?[ _-]?` +
		`(?:(s)(?:ecs?|econds?)?|(m)(?:ins?|inutes?)?|(h)(?:rs?|ours?)?)(?:\b|_)|/ ?period\(\w*\)?|\b[rwqt]ps\b`)
	// divided is any other division, which leaves the unit open.
	divided = regexp.MustCompile(`(?i)(/ ?|(\b|_)per[ _-])(\d+|day)\b`)
	// dimensionWord is kept from the patterns above, since a table may be called hits_per_minute.
	dimensionWord = regexp.MustCompile(`(?i)\b(TableName|Keyspace|GlobalSecondaryIndexName)[:=]([^\s()\[\]{},|]+)`)
	// spelledPeriod is a period with its unit, such as "5 min", which is neither 5 seconds nor a Minimum.
	spelledPeriod = regexp.MustCompile(
		`(?i)[ (\[,](\d{1,4})[ -]?(?:(m)(?:in|inute)?|(h)(?:r|our)?|(s)(?:ec|econd)?)s?(?:$|[ )\],])`)
)

func withDirections(kinds map[string]kind) map[string]metric {
	metrics := map[string]metric{}
	for name, kind := range kinds {
		if !strings.Contains(name, "*") {
			metrics[name] = metric{kind: kind}
			continue
		}
		for _, direction := range analyzer.Directions {
			metrics[strings.Replace(name, "*", string(direction), 1)] = metric{kind: kind, direction: direction}
		}
	}
	return metrics
}

// fold keeps letters and digits in lower case, so that "Read Throttles" is read_throttles.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) ||
			strings.ContainsRune("()[]{},|", r)
	})
}

// parseLabel reads anything from "read" to the console's
// "us-east-1:AWS/DynamoDB TableName:orders ConsumedReadCapacityUnits Sum 60".
func parseLabel(text string) label {
	// CloudWatch's own limit on a label is lower.
	const longestLabel = 2_000
	var parsed label
	if len(text) > longestLabel {
		return parsed
	}
	text, parsed.sampled = fromPrometheus(text)
	for _, found := range dimensionWord.FindAllStringSubmatch(text, -1) {
		parsed.takeDimension(found[1], strings.Trim(found[2], `"'`))
	}
	text = strings.NewReplacer("%", " percent ", "$", " usd ").Replace(dimensionWord.ReplaceAllString(text, ""))
	if found := perTime.FindStringSubmatch(text); found != nil {
		unit := cmp.Or(strings.ToLower(strings.Join(found[2:], "")), "s")
		parsed.per, _ = time.ParseDuration(cmp.Or(found[1], "1") + unit) // The pattern fits only durations.
		text = strings.Replace(text, found[0], " ", 1)
	}
	text = divided.ReplaceAllString(text, " rate ")
	if found := spelledPeriod.FindStringSubmatch(text); found != nil {
		// The pattern fits only durations.
		parsed.period, _ = time.ParseDuration(strings.ToLower(strings.Join(found[1:], "")))
		text = strings.Replace(text, found[0], " ", 1)
	}
	sliced := false
	for _, word := range splitWords(text) {
		if region, rest, _ := strings.Cut(word, ":"); analyzer.IsRegion(region) {
			parsed.region, word = region, rest
		}
		if at := strings.IndexAny(word, ":="); at > 0 && at < len(word)-1 {
			sliced = !parsed.takeDimension(word[:at], strings.Trim(word[at+1:], `"'`)) || sliced
		} else {
			parsed.takeWord(word)
		}
	}
	parsed.takeMetric()
	// Beside words that may be a table's name, "per minute" may be a part of that name.
	if parsed.per > 0 && parsed.kind != unrelated && len(parsed.words) > 0 {
		parsed.per = 0
		parsed.takeStatistic(statisticRate)
	}
	if parsed.direction == "" && parsed.operation != "" {
		parsed.direction = analyzer.Write
		if parsed.operation == "SELECT" {
			parsed.direction = analyzer.Read
		}
	}
	// A slice of a series, such as Source:GlobalTable, is already in the whole.
	if sliced || parsed.direction == "" || parsed.kind < throttles && parsed.operation != "" {
		parsed.metric = metric{}
	}
	return parsed
}

func (l *label) takeDimension(name, value string) (known bool) {
	switch fold(name) {
	case "tablename":
		l.table = value
	case "keyspace":
		l.keyspace, l.service = value, analyzer.Keyspaces
	case "globalsecondaryindexname":
		l.index = value
	case "operation":
		l.operation = value
	default:
		return false
	}
	return true
}

func (l *label) takeWord(word string) {
	folded := fold(word)
	seconds, err := strconv.ParseUint(word, 10, 20)
	switch {
	case folded == "awsdynamodb":
		l.service = analyzer.DynamoDB
	case folded == "awscassandra":
		l.service = analyzer.Keyspaces
	case statisticOf(word) != "":
		l.takeStatistic(statisticOf(word))
	case percentile.MatchString(word):
		l.takeStatistic(word)
	case err == nil && l.statistic != "":
		l.period = time.Duration(seconds) * time.Second
	case slices.Contains(operations, word):
		l.operation = word
	case !slices.Contains(fillers, folded):
		l.words = append(l.words, l.cutStatistic(word))
	}
}

// statisticOf is the statistic or foreign unit that a word names, or "".
func statisticOf(word string) string {
	if slices.Contains(otherUnits, fold(word)) {
		return fold(word)
	}
	return statistics[fold(word)]
}

// takeStatistic keeps the word that most speaks against reading the values as usage.
func (l *label) takeStatistic(statistic string) {
	weight := func(name string) int {
		if rank := slices.Index([]string{"", statisticSum, statisticRate, "Average"}, name); rank >= 0 {
			return rank
		}
		return math.MaxInt
	}
	if weight(statistic) > weight(l.statistic) {
		l.statistic = statistic
	}
}

// takeJoinedStatistics reads a header such as rcu_avg, which names no metric that is known.
func (l *label) takeJoinedStatistics() {
	for _, word := range letters.FindAllString(strings.Join(l.words, " "), -1) {
		l.takeStatistic(statisticOf(word))
	}
}

// cutStatistic splits a word such as read_avg or ConsumedReadCapacityUnits_Sum.
func (l *label) cutStatistic(word string) string {
	const joints = "_.-/"
	first, last := strings.IndexAny(word, joints), strings.LastIndexAny(word, joints)
	if first < 0 || isMetricName(word) {
		return word
	}
	for _, split := range [][2]string{{word[:last], word[last+1:]}, {word[first+1:], word[:first]}} {
		if statistic := statisticOf(split[1]); statistic != "" && isMetricName(split[0]) {
			l.takeStatistic(statistic)
			return split[0]
		}
	}
	return word
}

func isMetricName(word string) bool {
	return cmp.Or(cloudWatchNames[fold(word)], shortNames[fold(word)]).kind != unrelated
}

// takeMetric finds the metric among the words, even when it is spelled with spaces.
func (l *label) takeMetric() {
	const mostWords = 6
	if l.metric = shortNames[fold(strings.Join(l.words, ""))]; l.kind != unrelated {
		l.words = nil
		return
	}
	for from := range l.words {
		for to := from + 1; to <= min(len(l.words), from+mostWords); to++ {
			if l.metric = cloudWatchNames[fold(strings.Join(l.words[from:to], ""))]; l.kind != unrelated {
				l.words, l.cloudWatchName = slices.Delete(l.words, from, to), true
				return
			}
		}
	}
}

// tableName is the name as analyzer.TableID spells it.
func (l *label) tableName() string {
	if l.keyspace != "" && l.table != "" {
		return l.keyspace + "." + l.table
	}
	return l.table
}
