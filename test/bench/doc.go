// Package bench measures whole scans of generated fleets against the AWS fake.
// docs/performance.md has the command, the method and the results.
package bench
