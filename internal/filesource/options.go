package filesource

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone database.

	"tablefit/analyzer"
)

// Options say what files leave unsaid. Each comment begins with the flag that messages
// name as the remedy. Leave a field zero unless the user set it: what the files say
// comes before the defaults.
type Options struct {
	// Service is --service. The default is DynamoDB.
	Service analyzer.Service
	// Region is --region. The default is us-east-1.
	Region string
	// Name is --name. It names the table, or chooses one where the files hold several.
	Name string
	// Provisioned is --provisioned, the table's fixed capacity now. Zero means on-demand.
	Provisioned analyzer.PerDirection[int]
	// Statistic is --statistic. "sum" vouches for an AWS response that names none.
	Statistic string
	// Timezone is --timezone, the IANA zone of times that have none. The default is UTC.
	Timezone string
	// Period is --period, the time that each value sums, where the file does not show it.
	Period time.Duration
	// DateOrder is --date-order: "dmy" or "mdy", for dates such as 01/02/2026.
	DateOrder string
	// Decimal is --decimal: "point" or "comma", for numbers such as 1,234.
	Decimal string
	// IdleGaps is --idle-gaps. It vouches that days which no file covers had no traffic.
	IdleGaps bool
	Columns  Columns
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Now becomes the time of the observation.
	Now time.Time
}

// Columns choose columns by header, label or query id, whatever their letter case.
type Columns struct {
	// Time is --time-column.
	Time string
	// Consumed is --read-column and --write-column.
	Consumed analyzer.PerDirection[string]
	// Throttles is --read-throttles-column and --write-throttles-column.
	Throttles analyzer.PerDirection[string]
}

const (
	defaultRegion = "us-east-1"
	dayFirst      = "dmy"
	monthFirst    = "mdy"
	decimalPoint  = "point"
	decimalComma  = "comma"
)

// Validate reports wrong usage: an option that no file could make right.
func (o Options) Validate() error {
	_, zoneErr := o.zone()
	return errors.Join(
		oneOf("--service", string(o.Service), string(analyzer.DynamoDB), string(analyzer.Keyspaces)),
		oneOf("--statistic", strings.ToLower(o.Statistic), statisticSum),
		oneOf("--date-order", o.DateOrder, dayFirst, monthFirst),
		oneOf("--decimal", o.Decimal, decimalPoint, decimalComma),
		o.validateProvisioned(), o.validatePeriod(), zoneErr,
	)
}

func oneOf(flag, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s must be %s, not %q", flag, strings.Join(allowed, " or "), value)
}

func (o Options) validateProvisioned() error {
	if o.isProvisioned() && min(o.Provisioned.Read, o.Provisioned.Write) < 1 {
		return errors.New("--provisioned needs at least 1 read unit and 1 write unit")
	}
	return nil
}

func (o Options) isProvisioned() bool {
	return o.Provisioned != analyzer.PerDirection[int]{}
}

func (o Options) validatePeriod() error {
	if o.Period != 0 && !usablePeriod(o.Period) {
		return fmt.Errorf("--period must be whole minutes up to 1h, or seconds that divide a minute, not %s", o.Period)
	}
	return nil
}

func (o Options) zone() (*time.Location, error) {
	zone, err := time.LoadLocation(o.Timezone)
	if err != nil {
		return nil, fmt.Errorf("--timezone must be a zone such as UTC or Europe/Berlin, not %q", o.Timezone)
	}
	return zone, nil
}
