package recommender

import "math"

// rungAtLeast rounds up to the ladder of round numbers that capacity is chosen from: every
// unit up to 30, then steps of 3 to 8%. A fixed ladder keeps advice the same from run to run.
func rungAtLeast(units float64) int {
	whole := max(int(math.Ceil(min(units, math.MaxInt32)-1e-9)), 1)
	decade := math.Pow(10, math.Floor(math.Log10(float64(whole))))
	var step float64
	switch leading := float64(whole) / decade; {
	case leading < 1.5:
		step = decade / 20
	case leading < 3:
		step = decade / 10
	case leading < 6:
		step = decade / 5
	default:
		step = decade / 2
	}
	stride := max(int(step), 1)
	return (whole + stride - 1) / stride * stride
}

func nextRung(units int) int {
	return rungAtLeast(float64(units + 1))
}

func roundUpToOneDigit(units float64) int {
	decade := math.Pow(10, math.Floor(math.Log10(units)))
	return int(min(math.Ceil(units/decade)*decade, math.MaxInt32))
}
