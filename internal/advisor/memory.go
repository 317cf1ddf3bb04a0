package advisor

import "runtime/debug"

// HeapLimit is the runtime's soft limit, in bytes, for a function of so many MB. Left alone,
// the collector lets the heap grow to twice what is in use, and Lambda would end a merge
// that needs only half of its memory.
func HeapLimit(memoryMB int) int64 {
	return int64(memoryMB) << 20 * 8 / 10
}

// collectSooner halves that growth. Publishing is a run's peak, as it holds every table's
// advice and a rendered report. The scan is bound by the processor, and keeps the default.
func collectSooner() (restore func()) {
	before := debug.SetGCPercent(50)
	return func() { debug.SetGCPercent(before) }
}
