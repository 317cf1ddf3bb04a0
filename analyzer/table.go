// Package analyzer describes tables, their settings and their traffic, computes
// statistics, and replays traffic against a capacity setting. It does no I/O and
// knows nothing about money.
package analyzer

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// Service is the database that a table belongs to.
type Service string

// The services that tablefit advises on.
const (
	DynamoDB  Service = "dynamodb"
	Keyspaces Service = "keyspaces"
)

// Title is the service's name as AWS spells it.
func (s Service) Title() string {
	if s == Keyspaces {
		return "Keyspaces"
	}
	return "DynamoDB"
}

var regionCode = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d{1,2}$`)

// IsRegion reports whether text has the form of a region's code, such as us-gov-west-1.
func IsRegion(text string) bool {
	return regionCode.MatchString(text)
}

// TableID identifies a table. A Keyspaces table is named "keyspace.table". Account is
// empty when the traffic comes from a file that does not name one.
type TableID struct {
	Service Service `json:"service"`
	Account string  `json:"account,omitempty"`
	Region  string  `json:"region"`
	Name    string  `json:"name"`
}

// Compare orders tables by account, region, service and name.
func (id TableID) Compare(other TableID) int {
	return cmp.Or(
		cmp.Compare(id.Account, other.Account),
		cmp.Compare(id.Region, other.Region),
		cmp.Compare(id.Service, other.Service),
		cmp.Compare(id.Name, other.Name),
	)
}

// Table is a table with its indexes and replicas, as it is configured now.
type Table struct {
	TableID
	Created time.Time `json:"created,omitzero"`
	// LastWentOnDemand starts the clock that rations switches to on-demand.
	LastWentOnDemand time.Time `json:"last_went_on_demand,omitzero"`
	// VectorIndex ties the table to on-demand mode.
	VectorIndex bool `json:"vector_index,omitempty"`
	// Updating means that AWS is changing the table, so Settings may be half applied.
	Updating bool              `json:"updating,omitempty"`
	Tags     map[string]string `json:"tags,omitempty"`
	// TagsUnknown means that the tags could not be read, so the owner may have set any.
	TagsUnknown bool     `json:"tags_unknown,omitempty"`
	Settings    Settings `json:"settings"`
	Schema      Schema   `json:"schema,omitzero"`
	// Owner is what CloudFormation said of the table: the zero Stack if it is in none, and nil if it was not asked.
	Owner *Owner `json:"owner,omitempty"`
}

// Owner is a table's stack with some logical ids of its resources, by which its template can be recognised.
type Owner struct {
	Stack
	Resources []string `json:"resources,omitempty"`
}

// Stack is the CloudFormation stack that declares a table, and the table's LogicalID there.
type Stack struct {
	Name      string `json:"name"`
	LogicalID string `json:"logical_id,omitempty"`
}

// generatedName is the form of the names that CloudFormation makes up: STACK-LOGICALID-RANDOM.
var generatedName = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9-]*)-([A-Za-z0-9]+)-[A-Z0-9]{12,13}$`)

// Stack goes by CloudFormation's answer, its tags or a name that it generated. It is zero without any of them.
func (t Table) Stack() Stack {
	if t.Owner != nil {
		return t.Owner.Stack
	}
	tagged := Stack{Name: t.Tags["aws:cloudformation:stack-name"], LogicalID: t.Tags["aws:cloudformation:logical-id"]}
	// An ending of digits alone is more likely an account or a date.
	if parts := generatedName.FindStringSubmatch(t.Name); tagged == (Stack{}) && parts != nil &&
		!strings.HasSuffix(strings.TrimRight(t.Name, "0123456789"), "-") {
		return Stack{Name: parts[1], LogicalID: parts[2]}
	}
	return tagged
}

// Part is the table or one of its global secondary indexes, in one region. With neither field, it is the table in
// its own region.
type Part struct {
	// Replica is the region of a replica, or empty for the table's own region.
	Replica string `json:"replica,omitempty"`
	Index   string `json:"index,omitempty"`
}

// String names the part for a sentence, such as "index by-user in eu-west-1".
func (p Part) String() string {
	name := "the table"
	if p.Index != "" {
		name = "index " + p.Index
	}
	if p.Replica != "" {
		name += " in " + p.Replica
	}
	return name
}

// RegionOf is the region that a part of this table lives in.
func (id TableID) RegionOf(part Part) string {
	return cmp.Or(part.Replica, id.Region)
}
