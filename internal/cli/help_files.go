package cli

import "github.com/spf13/cobra"

func filesTopic() *cobra.Command {
	return &cobra.Command{
		Use: "files", Short: "How analyze reads exported metrics", Long: filesRules,
		Example: "tablefit analyze orders.csv --date-order dmy --timezone Europe/Berlin",
	}
}

const filesRules = "These are the rules by which analyze reads exported metrics.\n\n" +

	"CSV. Text is UTF-8, or UTF-16 with a byte-order mark. Cells are parted by a comma, semicolon, tab or |. " +
	"Headers may have any letter case. The time is headed timestamp, time, datetime or date, or has date and time " +
	"apart. Rows may come in any order. A title, a row of units, # comments, repeated rows and a row of totals " +
	"are understood. Each series needs a column of its own, and a file holds one table and one export.\n\n" +

	"Numbers. 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5 and 1.2E+05 are all read. If nothing shows the decimal " +
	"mark, give --decimal. 1.234 is a fraction in a comma-separated file with year-first dates and no whole " +
	"numbers under 1,000. Negative values are refused. Throttle events are always counts.\n\n" +

	"Labels. A header or a CloudWatch label may hold, in any order:\n" +
	"  ConsumedReadCapacityUnits, or the same for Write\n" +
	"  ReadThrottleEvents, WriteThrottleEvents, or one of their causes\n" +
	"  ProvisionedReadCapacityUnits or Write, as Average or Maximum\n" +
	"  the statistic and then the period: Sum 60, Sum 5 min\n" +
	"  TableName:orders, Keyspace:shop, GlobalSecondaryIndexName:by-user\n" +
	"  a rate: /s, per second, per minute\n" +
	"  a region, which tells replicas apart\n" +
	"Columns headed Statistic, Unit or Period can say the same. A response with a status other than Complete, " +
	"a message or a NextToken is refused.\n\n" +

	"Periods. The series with the shortest period make the window, and others reach further back. " +
	"Periods under a minute are summed to minutes.\n\n" +

	"Times. ISO 8601, 2026/02/13 09:00, 13/02/2026 09:00, 2/13/26 9:00 AM, 13.02.2026 09:00, 13 Feb 2026 09:00, " +
	"epoch seconds to nanoseconds, and a spreadsheet's day numbers are all read. If no day is above 12, give " +
	"--date-order.\n\n" +

	"Zones. A time without an offset takes the zone from the first of: its header, as in Time (CET), or a column " +
	"headed timezone; --timezone; a title, or the end of a console download's file name; UTC. So give --timezone " +
	"if you rename a download that is in local time. CET and EST include summer time, and CST is ambiguous. " +
	"A time that the clocks skipped is refused, as is a repeated hour that the rows' order does not settle.\n\n" +

	"Gaps. Missing rows are idle, up to 7 days. Empty cells are idle if they last under a day, or come at the same " +
	"time each week. A day or more of them is left out before a column's first value, and refused after it. " +
	"A column without any value is unknown. In CloudWatch's own output, every gap after the first value is idle, " +
	"and an empty series of throttles means none. --idle-gaps makes every gap idle."
