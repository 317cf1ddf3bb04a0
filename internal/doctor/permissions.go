package doctor

// permission is what a policy needs for one call of a scan.
type permission struct {
	action string
	// resources have {partition} and {account} to fill in. None means all.
	resources []string
	// without says what is lost.
	without string
}

const (
	noScaling = "Auto scaled tables get no advice."
	noConfig  = "What AWS Config charges for auto scaling's alarms is not known, so advice is more cautious."
	noOwners  = "A snapshot may not say which stack owns a table, so check may not find it."
	keyspace  = "arn:{partition}:cassandra:*:{account}:/keyspace/"
)

var (
	anyTable        = []string{"arn:{partition}:dynamodb:*:{account}:table/*"}
	systemKeyspaces = []string{
		keyspace + "system/*", keyspace + "system_schema/*", keyspace + "system_schema_mcs/*",
		keyspace + "system_multiregion_info/*",
	}
	unlisted = permission{"cassandra:Select", systemKeyspaces, "Keyspaces tables are not found. " +
		"To leave Keyspaces out, set services to dynamodb."}
	undescribed = permission{"cassandra:Select", []string{keyspace + "*"}, "Keyspaces tables get no advice. " +
		"This action can also read rows, so the templates grant it only with KeyspacesSelectAllTables=true."}
)

// permissions go by the name of a denial. test/deploy holds the calls, the templates and docs/permissions.md to them.
var permissions = map[string]permission{
	"account:ListRegions": {
		resources: []string{"arn:{partition}:account::{account}:account"},
		without:   "Regions that have to be enabled are not scanned.",
	},
	"application-autoscaling:DescribeScalableTargets":  {without: "Provisioned tables get no advice."},
	"application-autoscaling:DescribeScalingPolicies":  {without: noScaling},
	"application-autoscaling:DescribeScheduledActions": {without: noScaling},
	"application-autoscaling:DescribeScalingActivities": {
		without: "When auto scaling acted or failed is not known, so advice is more cautious.",
	},
	"cassandra:Select (ListKeyspaces)":       unlisted,
	"cassandra:Select (ListTables)":          unlisted,
	"cassandra:Select (GetTable)":            undescribed,
	"cassandra:Select (ListTagsForResource)": undescribed,
	"cloudformation:ListStacks":              {without: noOwners},
	"cloudformation:ListStackResources":      {without: noOwners},
	"cloudwatch:GetMetricData":               {without: "No traffic is read, so no table gets advice."},
	"cloudwatch:ListMetrics": {
		without: "Keyspaces throttles are counted for the five usual operations only.",
	},
	"config:DescribeConfigurationRecorders":      {without: noConfig},
	"config:DescribeConfigurationRecorderStatus": {without: noConfig},
	"dynamodb:DescribeLimits":                    {without: "AWS's default quotas stand in for the account's own."},
	"dynamodb:DescribeTable":                     {resources: anyTable, without: "Those tables get no advice."},
	"dynamodb:ListGlobalTables": {
		without: "Global tables of version 2017.11.29 are recognised by their metrics alone.",
	},
	"dynamodb:ListTables": {without: "DynamoDB tables are not found."},
	"dynamodb:ListTagsOfResource": {
		resources: anyTable, without: "Unless tag:GetResources is allowed, tags are not read and no cut is advised.",
	},
	"organizations:ListAccounts":        {without: "The organization's other accounts are not found."},
	"pricing:GetProducts":               {without: "Built-in prices stand in for today's."},
	"savingsplans:DescribeSavingsPlans": {without: "Savings Plans that you own are not counted, and none is advised."},
	"sts:AssumeRole": {
		resources: []string{"arn:{partition}:iam::*:role/{role}"},
		without: "Those accounts are not scanned. Their role must also exist and trust the caller: " +
			"deploy member-role.yaml there.",
	},
	"tag:GetResources": {without: "Tags are read one table at a time, at eight a second."},
}
