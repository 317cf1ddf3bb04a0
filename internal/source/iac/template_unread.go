package iac

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tablefit/analyzer"
	"tablefit/human"
)

// Every property of a table or a replica is in one of these two lists, or else makes the table unknown.
var (
	harmlessProperties = strings.Fields(`CdcSpecification ContributorInsightsSpecification DefaultTimeToLive
		DeletionProtectionEnabled EncryptionSpecification GlobalTableWitnesses IsImported KinesisStreamSpecification
		PointInTimeRecoveryEnabled PointInTimeRecoverySpecification RegularColumns ReplicaStreamSpecification
		ResourcePolicy RoleARN SSESpecification ServiceTimeout ServiceToken SseSpecification StreamSpecification Tags
		TimeToLiveSpecification`)
	readProperties = strings.Fields(`AllowDestructiveGraphqlSchemaUpdates AttributeDefinitions AutoScalingSpecifications
		BillingMode ClientSideTimestampsEnabled ClusteringKeyColumns GlobalSecondaryIndexes GlobalTableSourceArn
		ImportSourceSpecification KeySchema KeyspaceName LocalSecondaryIndexes MultiRegionConsistency OnDemandThroughput
		PartitionKeyColumns PrimaryKey ProvisionedThroughput ReadOnDemandThroughputSettings
		ReadProvisionedThroughputSettings Region ReplaceTableUponGsiUpdate ReplicaSpecifications Replicas TableClass
		TableName VectorIndexes WarmThroughput WriteOnDemandThroughputSettings WriteProvisionedThroughputSettings`)
)

const expand = "Pass it as `rain pkg` gives it, or " +
	"`aws cloudformation get-template --template-stage Processed` for a change set"

// plainTransforms add no table and change no capacity, beyond what this package reads.
var plainTransforms = []string{
	"AWS::Serverless-", "AWS::LanguageExtensions", "AWS::SecretsManager-", "AWS::CodeDeployBlueGreen",
}

var (
	tableLike    = regexp.MustCompile(`(?i)::(dynamo|cassandra|keyspaces|applicationautoscaling)|simpletable`)
	tableService = regexp.MustCompile(`(?i)dynamo|cassandra|keyspaces`)
	// tableProperty matches the keys under which a table is handed to a program.
	tableProperty = regexp.MustCompile(`(?im)^(\w*Table(Name|Arn)s?|\w+CapacityUnits|BillingMode)$`)
	word          = regexp.MustCompile(`(Fn::)?[A-Za-z0-9]+`)
	invokes       = regexp.MustCompile(`(?i)invo(ke|cation)`)
)

func withResources(root value, change func(value) value) value {
	return root.rebuild(func(key string, section value) (string, value) {
		if key != "Resources" {
			return key, section
		}
		return key, section.rebuild(func(id string, resource value) (string, value) { return id, change(resource) })
	})
}

// essentials leaves out of a resource what bears on no verdict, so that an edit to it is no change.
func essentials(resource value) value {
	kind := resource.fields["Type"].text
	return resource.rebuild(func(key string, child value) (string, value) {
		switch {
		case key != "Properties":
		case slices.Contains(templateTypes, kind):
			child = essentialsOf(child, isAmplify(kind))
		case !isCustom(kind):
			child = withoutProse(child)
		}
		return key, child
	})
}

func essentialsOf(properties value, capitalise bool) value {
	return properties.rebuild(func(key string, child value) (string, value) {
		if capitalise && key != "" {
			key = human.Sentence(key)
		}
		if slices.Contains(harmlessProperties, key) {
			return "", value{}
		}
		// The variables of Fn::Sub keep their names.
		if key == "Fn::Sub" {
			return key, child
		}
		return key, essentialsOf(child, capitalise)
	})
}

func (d *draft) noteUnreadProperties(owner field) {
	for _, key := range owner.keys() {
		if !slices.Contains(readProperties, key) && !owner.fields[key].absent() {
			d.Doubts = append(d.Doubts, fmt.Sprintf("tablefit does not know what %s.%s does to the table. "+
				"Correct it if it is mistyped.", owner.path, key))
		}
	}
}

// includesFile reports whether a local file is read into a value, and so may change it without a trace.
func includesFile(v value) bool {
	return v.has(func(text string) bool { return strings.HasPrefix(text, "Fn::Rain::") }) ||
		v.has(func(text string) bool { return text == "AWS::Include" }) &&
			!v.has(func(text string) bool { return strings.HasPrefix(text, "s3://") })
}

func mentionsTables(v value) bool {
	return v.has(func(text string) bool {
		return tableLike.MatchString(text) || isAmplify(text) || isStack(text) || strings.HasSuffix(text, "::MODULE")
	})
}

// noteUnread doubts a resource that is not read, if it could change a table.
func (t *templateReader) noteUnread(logicalID string) {
	raw := t.root.fields["Resources"].fields[logicalID]
	why := t.whyUnread(logicalID, raw)
	if why == "" {
		return
	}
	if _, declared, _ := t.record(logicalID); declared {
		t.doubt(logicalID, logicalID+" "+why+"."+byHand(logicalID))
	}
	// What is no resource has no properties to compare, and a loop's list may be anywhere.
	if recorded := t.resources[logicalID]; raw.fields["Type"].text == "" && recorded.written != "" {
		recorded.written = spelled(t.symbols.evaluate(raw))
		t.resources[logicalID] = recorded
	}
}

func (t *templateReader) doubt(logicalID, sentence string) {
	d := t.newDraft(logicalID, "", analyzer.DynamoDB, value{})
	d.Action, d.Doubts, d.resources = Update, []string{sentence}, []string{logicalID}
}

// whyUnread completes a sentence about a resource, or is empty if that cannot change a table.
func (t *templateReader) whyUnread(logicalID string, raw value) string {
	kind, properties := raw.fields["Type"].text, raw.fields["Properties"]
	shaped := slices.ContainsFunc(
		[]string{"KeySchema", "keySchema", "PartitionKeyColumns", "ProvisionedThroughput", "ScalingTargetId"},
		func(key string) bool { return !properties.fields[key].absent() })
	switch twice := raw.fields[repeated]; {
	case !twice.absent():
		if mentionsTables(twice) {
			t.evaluate(raw)
		}
	case strings.HasPrefix(logicalID, loop):
		if mentionsTables(raw) {
			t.restart()
			t.evaluate(raw.at(1))
			return "loops over a list that is not known" + remedy(t.inputs.from(missing))
		}
	case kind == "" || strings.HasSuffix(kind, "::MODULE"):
		return "is a module, an include or has no Type, so it may hold tables. " + expand
	case kind == "AWS::CloudFormation::StackSet" || kind == "AWS::ServiceCatalog::CloudFormationProvisionedProduct":
		return "deploys another template, which may hold tables. Check that template itself"
	case kind == "AWS::AutoScalingPlans::ScalingPlan":
		if properties.has(tableService.MatchString) {
			return "is a scaling plan for tables, which tablefit does not read"
		}
	case kind == "AWS::Cassandra::Type":
	case shaped || tableLike.MatchString(kind) && !isCustom(kind):
		return fmt.Sprintf("looks like a table or its scaling, but tablefit does not know the Type %q. "+
			"Correct it if it is mistyped", kind)
	case !strings.HasPrefix(kind, "AWS::") || isCustom(kind):
		if t.mayChangeTables(logicalID) {
			return "runs code that may change a table or its scaling, which tablefit cannot follow"
		}
	case callsOnTables(lines(properties)):
		return holdsCall
	}
	return ""
}

func remedy(flags []string) string {
	if len(flags) == 0 {
		return ""
	}
	return ". Add " + strings.Join(flags, " and ")
}

// mayChangeTables takes a custom resource, or one of a third party. If it or its function is told of a table, the
// permissions of that function must all be in the template, and change none.
func (t *templateReader) mayChangeTables(logicalID string) bool {
	resources := t.root.fields["Resources"].fields
	own, kindOf := resources[logicalID], func(name string) string { return resources[name].fields["Type"].text }
	named := func(v value) []string {
		return slices.DeleteFunc(word.FindAllString(lines(v), -1), func(name string) bool { return kindOf(name) == "" })
	}
	isTable := func(name string) bool { return slices.Contains(tableTypes, kindOf(name)) }
	properties := own.fields["Properties"]
	text, inSight := lines(own.fields["Type"], properties), len(named(properties.fields["ServiceToken"])) > 0
	told := slices.ContainsFunc(slices.Concat(named(properties), named(own.fields["DependsOn"])), isTable) ||
		tableProperty.MatchString(text)
	// A third party's monitor or dashboard names the service, and is given no table.
	if !told && !isCustom(kindOf(logicalID)) {
		text = kindOf(logicalID)
	}
	// Other functions that it names are only configured, unless it runs them as the CDK's Trigger does.
	reached := named(properties.fields["ServiceToken"])
	if invokes.MatchString(text) {
		reached = slices.DeleteFunc(named(properties), isTable)
	}
	for i := 0; i < len(reached); i++ {
		properties := withoutProse(resources[reached[i]].fields["Properties"])
		role := properties.fields["Role"]
		text, inSight = text+lines(properties), inSight && (role.absent() || len(named(role)) > 0)
		for _, name := range slices.Concat(named(properties), named(resources[reached[i]].fields["DependsOn"])) {
			if told = told || isTable(name); !isTable(name) && !slices.Contains(reached, name) {
				reached = append(reached, name)
			}
		}
	}
	told = told || tableService.MatchString(text)
	for _, policy := range resources {
		given := policy.fields["Properties"]
		if slices.ContainsFunc(slices.Concat(named(given.fields["Roles"]), named(given.fields["RoleName"])),
			func(role string) bool { return slices.Contains(reached, role) }) {
			text += lines(given)
		}
	}
	return told && (!inSight || changesTable.MatchString(text))
}

// noteMacros makes every table unknown if a macro can rewrite the template.
func (t *templateReader) noteMacros() {
	const name, macro = "Transform", "A macro or a module can rewrite this template. " + expand + "."
	transforms := t.root.fields[name]
	if transforms.items == nil && !transforms.absent() {
		transforms.items = []value{transforms}
	}
	isMacro := func(transform value) bool {
		named := func(prefix string) bool { return strings.HasPrefix(transform.text, prefix) }
		return !slices.ContainsFunc(plainTransforms, named)
	}
	hasModules := !t.root.fields["Modules"].absent()
	if !slices.ContainsFunc(transforms.items, isMacro) && t.root.fields["Fn::Transform"].absent() && !hasModules {
		return
	}
	whole := resource{inputs: t.restart()}
	if !includesFile(t.root) && !hasModules {
		sections := maps.Clone(t.root.fields)
		delete(sections, "Description")
		whole.written = fmt.Sprint(t.options.Parameters) + spelled(value{fields: sections})
	}
	t.resources[name] = whole
	if len(t.drafts) == 0 {
		t.doubt(name, macro+byHand(name))
		return
	}
	for _, d := range t.drafts {
		d.Doubts, d.resources = append(d.Doubts, macro+byHand(d.Address)), append(d.resources, name)
	}
}
