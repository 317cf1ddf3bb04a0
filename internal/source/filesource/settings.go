package filesource

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"
	dynamodb "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/keyspaces"

	"tablefit/analyzer"
	"tablefit/internal/source/awstable"
)

const (
	// maxSettingsObjects is above the auto scaling of a region's 2,500 tables with their alarms.
	maxSettingsObjects = 200_000
	maxReplicas        = 50
)

// savedTable is what a file says of the present settings of any table.
type savedTable struct {
	analyzer.TableID
	awstable.Description
	file string
}

// settingsDocument has the keys by which each response is known.
type settingsDocument struct {
	// TableDescription is what create-table and update-table call Table.
	Table, TableDescription *dynamodb.TableDescription
	KeyspaceName            *string
	ResourceArn             *string
	CapacitySpecification   *struct{}
	savedScaling
	ScalingActivities []scaling.ScalingActivity
	NextToken         string
}

func (r *reader) readSettings(file string, raw []byte) error {
	if bytes.Count(raw, []byte("{")) > maxSettingsObjects {
		return fmt.Errorf("%s is over the limit of %d objects: describe only the one table", file, maxSettingsObjects)
	}
	raw = r.standardTimes(file, raw)
	var document settingsDocument
	if err := decode(file, raw, &document); err != nil {
		return err
	}
	switch table := cmp.Or(document.Table, document.TableDescription); {
	case table != nil && table.BillingModeSummary == nil && table.ProvisionedThroughput == nil:
		return fmt.Errorf("%s does not give the table's capacity: save the whole output of describe-table", file)
	case table != nil:
		return r.addTable(file, analyzer.DynamoDB, aws.ToString(table.TableName), awstable.FromDynamoDB(table))
	case document.KeyspaceName != nil && document.CapacitySpecification != nil:
		return r.readKeyspacesTable(file, raw)
	case document.KeyspaceName != nil && document.ResourceArn != nil:
		return r.readKeyspacesScaling(file, raw)
	case document.ScalingActivities != nil:
		r.note("Scaling activities were not used: the targets, policies and scheduled actions are the settings.")
		return nil
	case document.isEmpty():
		return fmt.Errorf("%s is no response that tablefit reads: give the whole output of get-metric-data, "+
			"get-metric-statistics, describe-table, get-table, describe-scalable-targets, describe-scaling-policies "+
			"or describe-scheduled-actions", file)
	case document.NextToken != "":
		return cutOff(file)
	}
	return r.scaling.add(file, document.savedScaling)
}

func (r *reader) readKeyspacesTable(file string, raw []byte) error {
	var table keyspaces.GetTableOutput
	if err := decode(file, raw, &table); err != nil {
		return err
	}
	description, err := awstable.FromKeyspaces(&table)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return r.addTable(file, analyzer.Keyspaces, aws.ToString(table.KeyspaceName)+"."+aws.ToString(table.TableName),
		description)
}

func (r *reader) addTable(file string, service analyzer.Service, name string, description awstable.Description) error {
	if strings.Trim(name, ".") == "" {
		return fmt.Errorf("%s does not name its table: save the AWS CLI's whole output, without --query", file)
	}
	if len(description.Peers) > maxReplicas {
		return fmt.Errorf("%s lists more replicas than AWS has regions: describe the table again", file)
	}
	id := analyzer.TableID{Service: service, Name: name, Region: regionOfARN(&description.ARN)}
	if parsed, err := arn.Parse(description.ARN); err == nil && isDigits(parsed.AccountID) {
		id.Account = parsed.AccountID
	}
	if i := slices.IndexFunc(r.tables,
		func(t savedTable) bool { return t.Name == name && t.Region == id.Region }); i >= 0 {
		return fmt.Errorf("%s and %s both describe %s: keep the later one",
			r.tables[i].file, file, quote(name))
	}
	r.tables = append(r.tables, savedTable{TableID: id, Description: description, file: file})
	return nil
}

// regionOfARN is empty where an ARN is absent, or was blanked out before the file was shared.
func regionOfARN(text *string) string {
	if parsed, err := arn.Parse(aws.ToString(text)); err == nil && analyzer.IsRegion(parsed.Region) {
		return parsed.Region
	}
	return ""
}

var timeField = regexp.MustCompile(`("\w+(?:Time|Timestamp)"\s*:\s*)("[^"\\]*"|\d[\d.eE+]*)`)

// standardTimes rewrites a response's times as RFC 3339, the one spelling that the SDK's
// types decode. Version 1 of the AWS CLI writes epoch seconds, and boto3 scripts a space.
func (r *reader) standardTimes(file string, raw []byte) []byte {
	var parser timeParser
	return timeField.ReplaceAllFunc(raw, func(field []byte) []byte {
		parts := timeField.FindSubmatch(field)
		at := parser.parse(tidyTime(strings.Trim(string(parts[2]), `"`))).at
		if at.IsZero() {
			r.note("The time %s in %s could not be read, and was left out.",
				quote(strings.Trim(string(parts[2]), `"`)), quote(file))
			return fmt.Appendf(nil, "%snull", parts[1])
		}
		return fmt.Appendf(nil, "%s%q", parts[1], at.UTC().Format(time.RFC3339))
	})
}
