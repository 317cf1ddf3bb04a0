package advisor

// HeapLimit is the runtime's soft limit, in bytes, for a function of so many MB. Left alone,
// the collector lets the heap grow to twice what is in use, and Lambda would end a merge
// that needs only half of its memory.
func HeapLimit(memoryMB int) int64 {
	return int64(memoryMB) << 20 * 8 / 10
}
