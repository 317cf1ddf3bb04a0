package iac

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tablefit/analyzer"
)

const (
	cfnTable          = "AWS::DynamoDB::Table"
	cfnGlobalTable    = "AWS::DynamoDB::GlobalTable"
	cfnSimpleTable    = "AWS::Serverless::SimpleTable"
	cfnCassandraTable = "AWS::Cassandra::Table"
	cfnKeyspace       = "AWS::Cassandra::Keyspace"
	cfnTarget         = "AWS::ApplicationAutoScaling::ScalableTarget"
	cfnPolicy         = "AWS::ApplicationAutoScaling::ScalingPolicy"
	// cdkReplica is what the CDK's Table makes of replicationRegions.
	cdkReplica = "Custom::DynamoDBReplica"
	// Amplify's tables have the properties of cfnTable, with small initials.
	amplifyTable  = "Custom::AmplifyDynamoDBTable"
	amplifyImport = "Custom::ImportedAmplifyDynamoDBTable"
	ssmParameter  = "AWS::SSM::Parameter"
)

// maxTexts is twice the keys and values of a table with 20 indexes in 30 regions.
const maxTexts = 20_000

var (
	tableTypes = []string{cfnTable, cfnGlobalTable, cfnSimpleTable, cfnCassandraTable, amplifyTable, amplifyImport}
	// templateTypes are in the order of reading, in which a resource comes after those it is attached to.
	templateTypes = slices.Concat(tableTypes, []string{cdkReplica, cfnTarget, cfnPolicy, cfnKeyspace})
)

// DeployedTable gives the service and name of a stack's resource, or nothing if that is no table.
func DeployedTable(kind, physicalID string) analyzer.TableID {
	switch {
	case kind == cfnCassandraTable:
		return analyzer.TableID{Service: analyzer.Keyspaces, Name: strings.Replace(physicalID, "|", ".", 1)}
	case slices.Contains(tableTypes, kind):
		return analyzer.TableID{Service: analyzer.DynamoDB, Name: physicalID}
	default:
		return analyzer.TableID{}
	}
}

func isAmplify(kind string) bool { return kind == amplifyTable || kind == amplifyImport }

func isStack(kind string) bool {
	return kind == "AWS::CloudFormation::Stack" || kind == "AWS::Serverless::Application"
}

func isCustom(kind string) bool {
	return strings.HasPrefix(kind, "Custom::") || kind == "AWS::CloudFormation::CustomResource"
}

// resource is what tells whether a resource differs between two templates.
type resource struct {
	kind string
	// written is the same only if the resource is, whatever the open parameters. It is empty if that cannot be told.
	written string
	// result is the resource under the defaults, and empty if they leave it out.
	result string
	// when is its condition, as written.
	when     string
	inputs   inputs
	retained bool
}

type templateReader struct {
	evaluator
	// symbols evaluates the same template without its defaults.
	symbols   evaluator
	drafts    []*draft
	resources map[string]resource
	// naming are the inputs of tables' names, and looping those that decide which resources there are.
	naming, looping inputs
}

func asWritten(name string) string { return name }

func readTemplate(whole value, options Options) (File, error) {
	t := templateReader{
		evaluator: evaluator{root: whole, options: options, budget: maxValues},
		resources: map[string]resource{}, naming: inputs{},
	}
	t.looping = t.restart()
	t.root = t.expandLoops(whole)
	resources := t.root.fields["Resources"]
	for _, section := range []string{"Resources", "Parameters", "Mappings", "Conditions", "Globals"} {
		if twice := t.root.fields[section].fields[repeated]; !twice.absent() {
			return File{}, repeatedKey(twice)
		}
	}
	switch {
	case resources.fields == nil:
		return File{}, ErrNeither
	case len(resources.fields) > maxResources:
		return File{}, fmt.Errorf("it has more than the limit of %d resources: split the stack", maxResources)
	}
	for logicalID, resource := range resources.fields {
		texts := 0
		tooMany := func(string) bool { texts++; return texts > maxTexts }
		if slices.Contains(templateTypes, resource.fields["Type"].text) && resource.has(tooMany) {
			return File{}, fmt.Errorf("%s has more than the limit of %d values", logicalID, maxTexts)
		}
	}
	t.root = withResources(t.root, essentials)
	t.keepExisting()
	t.symbols = evaluator{root: t.root, options: options, symbolic: true, budget: maxValues}
	t.symbols.restart()

	logicalIDs := resources.keys()
	file := File{
		Kind: Template, Parameters: whole.fields["Parameters"].keys(), LogicalIDs: logicalIDs,
		root: whole, resources: t.resources,
	}
	for _, kind := range templateTypes {
		for _, logicalID := range logicalIDs {
			if resources.fields[logicalID].fields["Type"].text == kind {
				t.read(logicalID, kind)
			}
		}
	}
	t.dropRemovedTargets()
	for _, logicalID := range logicalIDs {
		switch kind := resources.fields[logicalID].fields["Type"].text; {
		case strings.HasPrefix(logicalID, "awscdkawsdynamodbReplicaProvider"):
			// This nested stack of the CDK's holds only the functions that make replicas.
		case isStack(kind):
			file.Nested = append(file.Nested, t.readNested(logicalID)...)
		case !slices.Contains(templateTypes, kind):
			t.noteUnread(logicalID)
		}
	}
	t.noteMacros()
	if t.budget < 0 || t.symbols.budget < 0 {
		return File{}, errExpands
	}
	file.Imports = t.gatherInputs(file.Nested)
	var err error
	file.Tables, err = finish(t.drafts)
	return file, cmp.Or(t.err, err)
}

// keepExisting drops a condition that is false only if the base was deployed with the parameters that are given now.
func (t *templateReader) keepExisting() {
	for _, logicalID := range t.options.Existing {
		resource, inputs := t.root.fields["Resources"].fields[logicalID], t.restart()
		if declared, _ := t.isDeclared(resource); !declared && len(inputs.from(fromDefault)) == 0 {
			delete(resource.fields, "Condition")
		}
	}
}

// gatherInputs gives each table the inputs of its resources, and returns the exports among them all.
func (t *templateReader) gatherInputs(nested []Nested) (imports []string) {
	all := inputs{}
	for _, resource := range t.resources {
		maps.Copy(resource.inputs, t.looping)
		// A parameter in a name says which deployment is meant, so it is no change to that deployment.
		maps.DeleteFunc(resource.inputs, func(i input, _ bool) bool { return i.source == fromOwner && t.naming[i] })
		maps.Copy(all, resource.inputs)
	}
	for _, stack := range nested {
		for _, parameter := range stack.parameters {
			maps.Copy(all, parameter.inputs)
		}
	}
	for _, d := range t.drafts {
		own := inputs{}
		for _, logicalID := range d.resources {
			maps.Copy(own, t.resources[logicalID].inputs)
		}
		d.Defaults, d.Needs = own.from(fromDefault), own.from(missing)
	}
	return all.from(fromExport)
}

// record evaluates a resource's properties, and keeps what is needed to compare it.
func (t *templateReader) record(logicalID string) (properties value, declared, certain bool) {
	raw := t.root.fields["Resources"].fields[logicalID]
	kind := raw.fields["Type"].text
	recorded := resource{kind: kind, inputs: t.restart()}
	declared, certain = t.isDeclared(raw)
	var shared value
	if kind == cfnSimpleTable {
		shared = essentialsOf(t.root.fields["Globals"].fields["SimpleTable"], false)
	}
	if declared {
		properties = t.evaluate(raw.fields["Properties"])
		recorded.result, recorded.retained = spelled(properties, t.evaluate(shared)), t.isRetained(raw)
	}
	holds := scalar("true")
	if name := raw.fields["Condition"]; !name.absent() {
		holds = t.symbols.condition(name.text)
	}
	recorded.when = spelled(holds)
	looksUp := func(text string) bool { return text == "Fn::FindInMap" }
	if !includesFile(raw) && (!raw.has(looksUp) || !includesFile(t.root.fields["Mappings"])) {
		recorded.written = kind + spelled(holds, t.symbols.evaluate(raw.fields["Properties"]),
			t.symbols.evaluate(shared), raw.fields["Fn::Transform"])
	}
	if holds.text != "false" {
		t.resources[logicalID] = recorded
	}
	return properties, declared, certain
}

func (t *templateReader) newDraft(logicalID, kind string, service analyzer.Service, name value) *draft {
	id := analyzer.TableID{Service: service, Account: t.options.Account, Region: t.options.Region}
	if !name.unknown {
		id.Name = name.text
	}
	d := &draft{Table: Table{TableID: id, Address: logicalID, Type: kind, Action: Declared}, link: name.text}
	t.drafts = append(t.drafts, d)
	return d
}

// attach finds the table that a resource belongs to. One that is not in the template gets a draft of its own.
func (t *templateReader) attach(logicalID, kind string, s scalable, source field) *draft {
	for _, d := range t.drafts {
		if d.Service == s.service && d.link == s.table && s.table != "" {
			return d
		}
	}
	source.string()
	return t.newDraft(logicalID, kind, s.service, value{text: s.table, unknown: source.unknown})
}

// isDeclared takes a resource to be there if its condition is not certain.
func (t *templateReader) isDeclared(resource value) (declared, certain bool) {
	name := resource.fields["Condition"]
	if name.absent() {
		return true, true
	}
	holds := t.condition(name.text)
	return !known(holds) || holds.text == "true", known(holds)
}

// isRetained relies on no default.
func (t *templateReader) isRetained(resource value) bool {
	policy := t.symbols.evaluate(resource.fields["DeletionPolicy"])
	return known(policy) && strings.HasPrefix(policy.text, "Retain")
}

func (t *templateReader) read(logicalID, kind string) {
	raw := t.root.fields["Resources"].fields[logicalID]
	// Most scaling is for other services, and need not even be well formed.
	if namespace := raw.fields["Properties"].fields["ServiceNamespace"]; !scalesTables(namespace, value{}) {
		return
	}
	naming := t.restart()
	if slices.Contains(tableTypes, kind) {
		t.property(logicalID, "TableName")
		t.property(logicalID, "KeyspaceName")
		maps.Copy(t.naming, naming)
	}
	evaluated, declared, certain := t.record(logicalID)
	var found findings
	properties := field{evaluated, logicalID, &found}
	if !declared && kind == cfnPolicy &&
		scalesOthers(field{t.evaluate(raw.fields["Properties"]), logicalID, &found}) {
		delete(t.resources, logicalID)
	}
	if !declared || kind == cfnKeyspace {
		return
	}
	if !certain {
		found.unknown = []string{logicalID + ".Condition"}
	}
	if _, found := raw.fields["Fn::Transform"]; found {
		properties.noteUnknown()
	}
	var d *draft
	switch kind {
	case cfnTarget, cfnPolicy:
		if scalesOthers(properties) {
			delete(t.resources, logicalID)
			return
		}
		d = t.readScaling(logicalID, kind, properties)
	case cdkReplica:
		table, region := properties.get("TableName"), properties.get("Region")
		d = t.attach(logicalID, kind, scalable{service: analyzer.DynamoDB, table: table.text}, table)
		d.addReplicas([]field{region})
		if t.isRetained(raw) || properties.get("SkipReplicaDeletion").flag() {
			d.definition.retainedReplicas = append(d.definition.retainedReplicas, region.text)
		}
	default:
		d = t.readTable(logicalID, kind, properties)
		d.Retained, d.namedByDefault = t.isRetained(raw), len(naming.from(fromDefault)) > 0
		d.noteUnreadProperties(properties)
	}
	d.resources = append(d.resources, logicalID)
	d.unknown, d.err = append(d.unknown, found.unknown...), cmp.Or(d.err, found.err)
}

func scalingOf(properties field) (resourceID, scalableDimension field) {
	resourceID, scalableDimension = properties.get("ResourceId"), properties.get("ScalableDimension")
	if target := properties.get("ScalingTargetId"); !target.absent() {
		// A target's id is "resource id|dimension|namespace".
		parts := append(strings.Split(target.text, "|"), "")
		resourceID, scalableDimension = target, target
		resourceID.text = parts[0]
		if parts[1] != "" && !strings.Contains(parts[1], "\x00") {
			scalableDimension.value = scalar(parts[1])
		}
	}
	return resourceID, scalableDimension
}

// scalesOthers reports whether a target or a policy is surely for another service.
func scalesOthers(properties field) bool {
	_, scalableDimension := scalingOf(properties)
	// A policy whose target is imported still shows it by its kind.
	metric := properties.get("TargetTrackingScalingPolicyConfiguration", "PredefinedMetricSpecification").
		get("PredefinedMetricType")
	foreign := properties.get("PolicyType").text == "StepScaling" ||
		known(metric.value) && !strings.HasPrefix(metric.text, "DynamoDB") &&
			!strings.HasPrefix(metric.text, "Cassandra")
	return !scalesTables(properties.get("ServiceNamespace").value, scalableDimension.value) ||
		scalableDimension.unknown && foreign
}

func (t *templateReader) readScaling(logicalID, kind string, properties field) *draft {
	resourceID, scalableDimension := scalingOf(properties)
	s := parseScalable(resourceID.text, scalableDimension.text)
	checkScalable(s, resourceID, scalableDimension)
	d := t.attach(logicalID, kind, s, resourceID)
	if scalableDimension.unknown ||
		resourceID.unknown && s.index != "" && !slices.Contains(d.indexes.present, s.index) {
		resourceID.string()
		return d
	}
	at := dimension{d.Region, s.index, s.direction}
	e := d.edit(at)
	d.noteScaler(scaler{at, kind}, logicalID, len(properties.found.unknown) == 0)
	if kind == cfnPolicy {
		checkMetric(s, properties, asWritten)
		e.policy = readPolicy(properties.get("PolicyName").value, properties, asWritten)
		e.dropPolicy = e.dropPolicy && e.policy != nil
		return d
	}
	// A template that declares a target is taken to declare all that is attached to it. Otherwise
	// taking a policy or an action out of the template would look like no change.
	actions := properties.get("ScheduledActions")
	e.dropPolicy, e.dropSchedule = true, !actions.unknown
	e.target = readTarget(properties.get("MinCapacity"), properties.get("MaxCapacity"),
		properties.get("SuspendedState"), asWritten)
	for _, action := range actions.list() {
		e.actions = append(e.actions, readAction(action.get("ScheduledActionName"), action, asWritten, t.options.Now))
	}
	return d
}

// noteScaler rejects a second target or policy, unless a condition may leave only one.
func (d *draft) noteScaler(of scaler, logicalID string, certain bool) {
	if other := d.definition.scalers[of]; other != "" && certain && len(d.unknown) == 0 {
		d.Rejections = append(d.Rejections,
			fmt.Sprintf("%s and %s scale the same capacity, and AWS allows only one of them", other, logicalID))
	}
	if d.definition.scalers == nil {
		d.definition.scalers = map[scaler]string{}
	}
	d.definition.scalers[of] = logicalID
}

// dropRemovedTargets deregisters the deployed stack's scalable targets that the template no longer has.
func (t *templateReader) dropRemovedTargets() {
	for _, logicalID := range slices.Sorted(maps.Keys(t.options.PhysicalIDs)) {
		parts := strings.Split(t.options.PhysicalIDs[logicalID], "|")
		if len(parts) != 3 || !scalesTables(scalar(parts[2]), value{}) {
			continue
		}
		if s := parseScalable(parts[0], parts[1]); s.table != "" {
			d := t.attach(logicalID, cfnTarget, s, field{})
			if e := d.edit(dimension{d.Region, s.index, s.direction}); e.target == nil && len(d.unknown) == 0 {
				e.dropTarget = true
			}
		}
	}
}
