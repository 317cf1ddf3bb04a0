package cli

import (
	"bytes"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"tablefit/human"
	"tablefit/recommender/estimate"
)

// estimateSchema is the version of the estimate's JSON. Adding a field does not raise it.
const estimateSchema = 1

// shownEstimate is the result of the estimate command.
type shownEstimate struct {
	Schema int `json:"schema"`
	estimate.Estimation
	width int
}

// WriteText puts the answer first, then the arithmetic behind it.
func (e shownEstimate) WriteText(w io.Writer) error {
	var text bytes.Buffer
	p := newPage(&text, e.width)
	p.prose("", fmt.Sprintf("Start %s. %s", e.StartingMode, e.Reason))
	for _, finding := range e.Findings {
		fmt.Fprintln(p)
		p.prose("", "Risk: "+finding.Summary+" "+finding.Remedy)
	}
	fmt.Fprintf(p, "\n%s in %s, items of %s bytes\n\n", e.Service.Title(), e.Region, human.Quantity(e.ItemBytes))
	e.writeUnits(p)
	fmt.Fprintln(p)
	e.writeCosts(p)
	fmt.Fprintln(p)
	p.prose("", fmt.Sprintf("Provisioned capacity is cheaper than on-demand above %s mean utilisation.",
		human.Percent(e.BreakEvenUtilisation)))
	if !e.NeedsPrewarm {
		p.prose("", fmt.Sprintf(
			"No prewarming is needed: a new on-demand table serves %s read and %s write units a second at once.",
			human.Quantity(e.ServesAtOnce.Read), human.Quantity(e.ServesAtOnce.Write)))
	}
	p.prose("", fmt.Sprintf(
		"Costs are for 730 hours at these rates, without indexes, storage or the free tier. Prices: %s, %s.",
		human.Line(e.Prices.Name), e.Prices.Date))
	_, err := text.WriteTo(w)
	return err
}

func (e shownEstimate) writeUnits(w io.Writer) {
	writes := "Writes"
	if e.TransactionalWrites {
		writes += ", transactional"
	}
	writeColumns(w, [][4]string{
		{"", "Per second", "Units each", "Units per second"},
		{"Reads, " + string(e.Consistency), exact(e.Reads), exact(e.UnitsPerRead), exact(e.ReadUnits)},
		{writes, exact(e.Writes), exact(e.UnitsPerWrite), exact(e.WriteUnits)},
	})
}

func (e shownEstimate) writeCosts(w io.Writer) {
	quantity, dollars := human.Quantity[int], human.Dollars
	writeColumns(w, [][4]string{
		{"", "RCU", "WCU", "A month"},
		{"On-demand", "", "", dollars(e.MonthlyUSD.OnDemand)},
		{
			"Provisioned, auto scaling at " + human.Percent(e.TargetPercent/100),
			quantity(e.CapacityWithHeadroom.Read), quantity(e.CapacityWithHeadroom.Write),
			dollars(e.MonthlyUSD.ProvisionedWithHeadroom),
		},
		{
			"Provisioned, with no headroom", quantity(e.Capacity.Read),
			quantity(e.Capacity.Write), dollars(e.MonthlyUSD.Provisioned),
		},
	})
}

// writeColumns aligns each row's label to the left and its figures to the right.
func writeColumns(w io.Writer, rows [][4]string) {
	labelWidth := 0
	for _, row := range rows {
		labelWidth = max(labelWidth, len(row[0]))
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range rows {
		fmt.Fprintf(columns, "%-*s\t%s\t%s\t%s\t\n", labelWidth, row[0], row[1], row[2], row[3])
	}
	_ = columns.Flush() // It writes to memory.
}

// exact does not round, so that each row can be multiplied out by eye.
func exact(number float64) string {
	return humanize.Commaf(number)
}
