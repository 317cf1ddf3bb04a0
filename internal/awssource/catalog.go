package awssource

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"tablefit/analyzer"
)

// catalog is a service's own account of its tables in one account and region.
type catalog interface {
	list(ctx context.Context) ([]string, error)
	describe(ctx context.Context, name string) (description, error)
	tags(ctx context.Context, arn string) (map[string]string, error)
	quotas(ctx context.Context) (analyzer.Quotas, error)
}

// namespaces are what CloudWatch and Application Auto Scaling call each service.
var namespaces = map[analyzer.Service]struct {
	metrics string
	scaling scalingtypes.ServiceNamespace
}{
	analyzer.DynamoDB:  {"AWS/DynamoDB", scalingtypes.ServiceNamespaceDynamodb},
	analyzer.Keyspaces: {"AWS/Cassandra", scalingtypes.ServiceNamespaceCassandra},
}

// description is a table as one region describes it. Its capacity is the units in force,
// because neither service says anything about auto scaling here.
type description struct {
	arn, status               string
	created, lastWentOnDemand time.Time
	mode                      analyzer.Mode
	regional                  analyzer.Regional
	// sizes are in bytes, by index name, with "" for the table.
	sizes                               map[string]int64
	updating, vectorIndex, legacyGlobal bool
	// peers are the replicas, with or without this one. An empty account is the same.
	peers []Shard
}

// absence gives the reason why there is nothing to advise on, or "".
func (d description) absence(window window) string {
	switch d.status {
	case "CREATING", "RESTORING":
		return "still being created"
	case "DELETING", "DELETED":
		return "being deleted"
	case "ARCHIVING", "ARCHIVED":
		return "archived"
	}
	if !d.created.Before(window.end) {
		return "created in the last few minutes"
	}
	return ""
}

// obstacle gives the reason why the table's metrics would mislead, or "".
func (d description) obstacle() string {
	switch {
	case d.status != "ACTIVE" && d.status != "UPDATING":
		return "its status is " + d.status + ", so its traffic may not be its demand"
	case d.legacyGlobal:
		return "it is a global table of version 2017.11.29, whose replicas AWS does not describe with it"
	default:
		return ""
	}
}

// indexNames lists "" for the table itself, then its indexes.
func (d description) indexNames() []string {
	names := []string{""}
	for _, index := range d.regional.Indexes {
		names = append(names, index.Name)
	}
	return names
}

// throughput points to the configuration of an index, or of the table for "".
func (d *description) throughput(index string) *analyzer.Throughput {
	at := slices.IndexFunc(d.regional.Indexes, func(candidate analyzer.Index) bool { return candidate.Name == index })
	if at < 0 {
		return &d.regional.Throughput
	}
	return &d.regional.Indexes[at].Throughput
}

// sameShape reports whether two descriptions agree in all that auto scaling cannot change.
func (d description) sameShape(other description) bool {
	return d.created.Equal(other.created) && d.mode == other.mode && d.regional.Class == other.regional.Class &&
		d.vectorIndex == other.vectorIndex && slices.Equal(d.indexNames(), other.indexNames()) && len(d.peers) == len(other.peers)
}

// units reads a pair of figures, where AWS spells "none" as nothing or as -1.
func units(read, write *int64) analyzer.PerDirection[int] {
	return analyzer.PerDirection[int]{Read: int(max(aws.ToInt64(read), 0)), Write: int(max(aws.ToInt64(write), 0))}
}

func fixed(units analyzer.PerDirection[int]) analyzer.PerDirection[analyzer.Capacity] {
	return analyzer.PerDirection[analyzer.Capacity]{Read: analyzer.Fixed(units.Read), Write: analyzer.Fixed(units.Write)}
}

// spelt is a direction as the names of metrics and dimensions have it.
func spelt(direction analyzer.Direction) string {
	return strings.ToUpper(string(direction[:1])) + string(direction[1:])
}
