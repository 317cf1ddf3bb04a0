package advice

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"tablefit/analyzer"
)

// Trace is a series packed to about a byte a value, because a scan keeps thousands of them.
// Each value becomes a whole-number code, and Packed holds the differences between successive
// codes as varints. The HTML report's script unpacks them. The zero Trace has no values.
type Trace struct {
	Start  time.Time
	Step   time.Duration
	Packed []byte
}

// TraceOfCounts keeps whole numbers exactly, each as its own code.
func TraceOfCounts(counts analyzer.Series) Trace {
	return traceOf(counts, func(count float64) int64 { return int64(math.Round(count)) })
}

// TraceOfRates keeps three significant digits, and never turns a trickle into zero.
func TraceOfRates(rates analyzer.Series) Trace {
	return traceOf(rates, rateCode)
}

// rateCode counts thousandths below 1, and from there has 900 codes to each power of ten.
//
//	rate  0  0.0001  0.999  1     1.01  10    5,410
//	code  0  1       999    1000  1001  1900  4141
func rateCode(rate float64) int64 {
	if rate == 0 {
		return 0
	}
	digits, powers := rate*1000, int64(0)
	for ; digits >= 1000; digits /= 10 {
		powers++
	}
	return 900*powers + max(int64(math.Round(digits)), 1)
}

func traceOf(series analyzer.Series, codeOf func(float64) int64) Trace {
	if !series.Known() {
		return Trace{}
	}
	packed, last := make([]byte, 0, 2*len(series.Values)), int64(0)
	for _, value := range series.Values {
		code := codeOf(value)
		packed, last = binary.AppendVarint(packed, code-last), code
	}
	return Trace{Start: series.Start, Step: series.Step, Packed: slices.Clone(packed)}
}

// Known reports whether the trace has values.
func (t Trace) Known() bool {
	return len(t.Packed) > 0
}
