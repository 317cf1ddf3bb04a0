package iac

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	cassandra "github.com/aws/aws-sdk-go-v2/service/keyspaces/types"

	"tablefit/analyzer"
	"tablefit/internal/source/awstable"
)

// definition is what CloudFormation cannot update in place.
type definition struct {
	analyzer.Schema
	// createOnly has the other properties that replace a table, which no description of it shows.
	createOnly string
	// indexes are the keys and projection of each global index.
	indexes map[string]string
	// attributes are the types of the keys of the table and of its indexes.
	attributes map[string]string
	// name is the name as it is written, consistency that of a global table, and vectors its vector indexes.
	name                 value
	consistency, vectors string
	// scalers are the logical ids of the targets and policies.
	scalers map[scaler]string
	// newScalers means that the earlier template lacked some of them.
	newScalers bool
	// ownsReplicas marks a CDK Table, whose every replica has a resource. Some of those retain theirs.
	ownsReplicas     bool
	retainedReplicas []string
	// leaves is the stack's region, if a global table has no replica there.
	leaves string
	// rebuilds marks an Amplify table that is replaced when an index changes.
	rebuilds bool
}

type scaler struct {
	dimension
	kind string
}

func readDynamoDBDefinition(properties field, indexes map[string]field) definition {
	table := types.TableDescription{KeySchema: readKeys(properties)}
	attributes := map[string]string{}
	for _, attribute := range properties.get("AttributeDefinitions").list() {
		attributes[attribute.get("AttributeName").text] = attribute.get("AttributeType").text
		table.AttributeDefinitions = append(table.AttributeDefinitions, types.AttributeDefinition{
			AttributeName: new(attribute.get("AttributeName").string()),
			AttributeType: types.ScalarAttributeType(attribute.get("AttributeType").string()),
		})
	}
	for _, index := range properties.get("LocalSecondaryIndexes").list() {
		table.LocalSecondaryIndexes = append(table.LocalSecondaryIndexes, types.LocalSecondaryIndexDescription{
			IndexName: new(index.get("IndexName").string()),
			KeySchema: readKeys(index), Projection: readProjection(index),
		})
	}
	read := definition{
		Schema: awstable.DynamoDBSchema(&table), createOnly: properties.get("ImportSourceSpecification").fingerprint(),
		indexes: map[string]string{}, attributes: attributes,
		consistency: cmp.Or(properties.get("MultiRegionConsistency").string(), "EVENTUAL"),
		rebuilds: properties.get("ReplaceTableUponGsiUpdate").flag() &&
			properties.get("AllowDestructiveGraphqlSchemaUpdates").flag(),
	}
	if vectors := properties.get("VectorIndexes"); len(vectors.list()) > 0 {
		read.vectors = vectors.fingerprint()
	}
	for name, index := range indexes {
		read.indexes[name] = awstable.IndexSchema(readKeys(index), readProjection(index))
	}
	return read
}

func readKeys(owner field) (keys []types.KeySchemaElement) {
	for _, key := range owner.get("KeySchema").list() {
		keys = append(keys, types.KeySchemaElement{
			AttributeName: new(key.get("AttributeName").string()), KeyType: types.KeyType(key.get("KeyType").string()),
		})
	}
	return keys
}

func readProjection(index field) *types.Projection {
	var projection types.Projection
	projection.ProjectionType = types.ProjectionType(index.get("Projection", "ProjectionType").string())
	for _, attribute := range index.get("Projection", "NonKeyAttributes").list() {
		projection.NonKeyAttributes = append(projection.NonKeyAttributes, attribute.string())
	}
	return &projection
}

// readSimpleDefinition has SAM's defaults. SAM spells out the types that DynamoDB knows by their initials.
func readSimpleDefinition(key field) definition {
	name, kind := new(cmp.Or(key.get("Name").string(), "id")), cmp.Or(key.get("Type").string(), "String")
	return definition{Schema: awstable.DynamoDBSchema(&types.TableDescription{
		KeySchema: []types.KeySchemaElement{{AttributeName: name, KeyType: types.KeyTypeHash}},
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: name, AttributeType: types.ScalarAttributeType(kind[:1])},
		},
	})}
}

func readCassandraDefinition(properties field) definition {
	var schema cassandra.SchemaDefinition
	declare := func(column field) *string {
		name, kind := column.get("ColumnName").string(), column.get("ColumnType").string()
		schema.AllColumns = append(schema.AllColumns, cassandra.ColumnDefinition{Name: &name, Type: &kind})
		return &name
	}
	for _, column := range properties.get("PartitionKeyColumns").list() {
		schema.PartitionKeys = append(schema.PartitionKeys, cassandra.PartitionKey{Name: declare(column)})
	}
	for _, key := range properties.get("ClusteringKeyColumns").list() {
		schema.ClusteringKeys = append(schema.ClusteringKeys, cassandra.ClusteringKey{
			Name: declare(key.get("Column")), OrderBy: cassandra.SortOrder(key.get("OrderBy").string()),
		})
	}
	timestamps := properties.get("ClientSideTimestampsEnabled").flag()
	return definition{Schema: awstable.KeyspacesSchema(&schema), createOnly: fmt.Sprint(timestamps)}
}

var beyondASCII = regexp.MustCompile(`[?[:^ascii:]]+`)

// ascii is the same for a text and for what GetTemplate makes of it.
func ascii(text string) string { return beyondASCII.ReplaceAllString(text, "?") }

// differsIn names what takes a new table to get from one schema to another, or is empty.
func differsIn(a, b analyzer.Schema, alike func(a, b string) bool) string {
	differ := func(a, b string) bool { return a != "" && b != "" && !alike(a, b) }
	switch {
	case differ(a.Keys, b.Keys):
		return "keys"
	case differ(a.KeyTypes, b.KeyTypes):
		return "key types"
	case differ(a.LocalIndexes, b.LocalIndexes):
		return "local indexes"
	default:
		return ""
	}
}
