package analyzer

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// KB is a kilobyte as both services count it.
const KB = 1024

var (
	sizePattern = regexp.MustCompile(`^([\d.,]+) ?(?:([kmg])(?:i?b|i)?|b|bytes?)?$`)
	// groupedPattern is a number with thousands separators, such as 409,600.
	groupedPattern = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)
)

// ParseSize reads a size such as "900", "8KB", "8 kb" or "1.5KiB", and returns whole bytes,
// rounded up. KB and KiB both mean 1,024 bytes, which general-purpose parsers do not allow.
func ParseSize(text string) (int, error) {
	unreadable := fmt.Errorf("%q is not a size: write bytes or kilobytes, such as 900, 8KB or 1.5KB", text)
	match := sizePattern.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(text), " ")))
	if match == nil {
		return 0, unreadable
	}
	number, prefix := match[1], match[2]
	if groupedPattern.MatchString(number) {
		if prefix != "" {
			return 0, fmt.Errorf("the comma in %q could mark thousands or decimals: leave it out, or use a point", text)
		}
		number = strings.ReplaceAll(number, ",", "")
	}
	number = strings.Replace(number, ",", ".", 1)
	if prefix == "" && strings.Contains(number, ".") {
		return 0, fmt.Errorf("%q is not a whole number of bytes: add KB if that is meant", text)
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return 0, unreadable
	}
	bytes := math.Ceil(value * map[string]float64{"": 1, "k": KB, "m": KB * KB, "g": KB * KB * KB}[prefix])
	if bytes > math.MaxInt32 {
		return 0, fmt.Errorf("%q is far more than an item or a row can hold", text)
	}
	return int(bytes), nil
}
