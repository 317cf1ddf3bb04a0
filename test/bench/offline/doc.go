// Package offline measures all that needs no scan: every command and format at three sizes, the Lambda
// function's work after reading, and the size and speed of snapshots.
// docs/performance.md has the commands, the method and the results.
package offline
