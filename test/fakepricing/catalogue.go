package fakepricing

import "strconv"

// Published is the day that every product says it was published.
const Published = "2026-11-25"

// Product is one Price List document.
type Product struct {
	ServiceCode string `json:"serviceCode"`
	Product     struct {
		Family     string            `json:"productFamily"`
		Attributes map[string]string `json:"attributes"`
	} `json:"product"`
	// Terms are keyed by "OnDemand" or "Reserved", then by offer.
	Terms           map[string]map[string]Term `json:"terms"`
	PublicationDate string                     `json:"publicationDate"`
}

// Term is one offer.
type Term struct {
	Attributes map[string]string    `json:"termAttributes"`
	Dimensions map[string]Dimension `json:"priceDimensions"`
}

// Dimension is one price of an offer.
type Dimension struct {
	Unit       string            `json:"unit"`
	BeginRange string            `json:"beginRange,omitempty"`
	EndRange   string            `json:"endRange,omitempty"`
	Price      map[string]string `json:"pricePerUnit"`
}

// DynamoDB lists a region's products, at factor times us-east-1's prices.
func DynamoDB(region string, factor float64) []Product {
	c := catalogue{"AmazonDynamoDB", region, factor}
	const onDemand, provisioned, replicated = "Amazon DynamoDB PayPerRequest Throughput", "Provisioned IOPS", "DDB-Operation-ReplicatedWrite"
	reads := c.hours(provisioned, "DDB-ReadUnits", "ReadCapacityUnit-Hrs", 0.00013).freeUpTo("18600")
	reads.Terms["Reserved"] = map[string]Term{"A": c.reserved("1yr", 0.3, 0.000025), "B": c.reserved("3yr", 0.36, 0.000016)}
	writes := c.hours(provisioned, "DDB-WriteUnits", "WriteCapacityUnit-Hrs", 0.00065).freeUpTo("18600")
	writes.Terms["Reserved"] = map[string]Term{"A": c.reserved("1yr", 1.5, 0.000128), "B": c.reserved("3yr", 1.8, 0.000081)}
	return []Product{
		c.hours(provisioned, "DDB-ReadUnitsIA", "IA-ReadCapacityUnit-Hrs", 0.00016),
		c.hours(provisioned, "DDB-WriteUnitsIA", "IA-WriteCapacityUnit-Hrs", 0.00081),
		c.hours(replicated, "DDB-ReplicatedWriteUnitsIA", "IA-ReplWriteCapacityUnit-Hrs", 0.00081),
		c.requests(onDemand, "DDB-ReadUnitsIA", "IA-ReadRequestUnits", 0.155e-6),
		c.requests(onDemand, "DDB-WriteUnitsIA", "IA-WriteRequestUnits", 0.78e-6),
		c.requests(onDemand, "DDB-ReplicatedWriteUnitsIA", "IA-ReplWriteRequestUnits", 0.78e-6),
		c.storage("Amazon DynamoDB - Indexed DataStore - IA", "IA-TimedStorage-ByteHrs", 0.10),
		c.storage("Amazon DynamoDB - Indexed DataStore", "TimedStorage-ByteHrs", 0.25).freeUpTo("25"),
		c.storage("Amazon DynamoDB - PITR Backup Storage", "TimedPITRStorage-ByteHrs", 0.20),
		c.requests(onDemand, "DDB-ReadUnits", "ReadRequestUnits", 0.125e-6),
		c.requests(onDemand, "DDB-WriteUnits", "WriteRequestUnits", 0.625e-6),
		c.requests(onDemand, "DDB-ReplicatedWriteUnits", "ReplWriteRequestUnits", 0.625e-6),
		reads, writes,
		c.hours(replicated, "DDB-ReplicatedWriteUnits", "ReplWriteCapacityUnit-Hrs", 0.00065).freeUpTo("18600"),
	}
}

// Keyspaces lists a region's products, at factor times us-east-1's prices.
func Keyspaces(region string, factor float64) []Product {
	c := catalogue{"AmazonMCS", region, factor}
	const onDemand, provisioned = "PayPerRequest Throughput", "Provisioned IOPS"
	return []Product{
		c.requests(onDemand, "MCS-ReadUnits", "ReadRequestUnits", 0.125e-6),
		c.requests(onDemand, "MCS-WriteUnits", "WriteRequestUnits", 0.625e-6),
		c.requests(onDemand, "MCS-WriteUnits", "Global-WriteRequestUnits", 0),
		c.requests(onDemand, "MCS-TTL", "TimeToLive", 0.275e-6),
		c.hours(provisioned, "MCS-ReadUnits", "ReadCapacityUnit-Hrs", 0.00013),
		c.hours(provisioned, "MCS-WriteUnits", "WriteCapacityUnit-Hrs", 0.00065),
		c.storage("AmazonMCS - Indexed DataStore", "TimedStorage-ByteHrs", 0.25),
	}
}

type catalogue struct {
	serviceCode, region string
	factor              float64
}

func (c catalogue) requests(family, group, usage string, usd float64) Product {
	return c.product(family, usage, usd, map[string]string{"group": group, "operation": "PayPerRequestThroughput"})
}

func (c catalogue) hours(family, group, usage string, usd float64) Product {
	return c.product(family, usage, usd, map[string]string{"group": group, "operation": "CommittedThroughput"})
}

func (c catalogue) storage(volume, usage string, usd float64) Product {
	return c.product("Database Storage", usage, usd, map[string]string{"volumeType": volume, "operation": ""})
}

func (c catalogue) product(family, usage string, usd float64, attributes map[string]string) Product {
	if c.region != "us-east-1" {
		usage = "EU-" + usage
	}
	attributes["regionCode"], attributes["usagetype"] = c.region, usage
	product := Product{ServiceCode: c.serviceCode, PublicationDate: Published + "T18:04:11Z"}
	product.Product.Family, product.Product.Attributes = family, attributes
	product.Terms = map[string]map[string]Term{"OnDemand": {"offer": {Dimensions: map[string]Dimension{
		"paid": {Unit: "Units", BeginRange: "0", EndRange: "Inf", Price: c.price(usd)},
	}}}}
	return product
}

func (c catalogue) reserved(lease string, upfront, hourly float64) Term {
	return Term{Attributes: map[string]string{"LeaseContractLength": lease}, Dimensions: map[string]Dimension{
		"upfront": {Unit: "Quantity", Price: c.price(upfront)},
		"hourly":  {Unit: "CapacityUnit-Hrs", BeginRange: "0", EndRange: "Inf", Price: c.price(hourly)},
	}}
}

func (c catalogue) price(usd float64) map[string]string {
	return map[string]string{"USD": strconv.FormatFloat(usd*c.factor, 'f', 10, 64)}
}

func (p Product) freeUpTo(limit string) Product {
	dimensions := p.Terms["OnDemand"]["offer"].Dimensions
	paid := dimensions["paid"]
	paid.BeginRange = limit
	dimensions["paid"] = paid
	dimensions["free"] = Dimension{Unit: paid.Unit, BeginRange: "0", EndRange: limit, Price: map[string]string{"USD": "0.0000000000"}}
	return p
}
