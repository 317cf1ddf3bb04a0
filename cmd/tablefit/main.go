// Tablefit advises on the capacity settings of Amazon DynamoDB and Keyspaces tables.
package main

import (
	"os"
	_ "time/tzdata" // Windows and slim containers have no time zone database.

	"tablefit/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() {
	os.Exit(cli.Main(version))
}
