package iac

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxText is longer than any name or setting. It stops functions from building huge texts.
const maxText = 4096

// placeholder is an unknown value with a text of its own, so that two uses of it still match.
func placeholder(name string) value {
	return value{text: "\x00" + name + "\x00", scalar: true, unknown: true}
}

// join is unknown if any part is.
func join(parts []value, separator string) value {
	var text strings.Builder
	unknown := false
	for i, part := range parts {
		if !part.scalar || text.Len() > maxText {
			return value{unknown: true}
		}
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(part.text)
		unknown = unknown || part.unknown
	}
	return value{text: text.String(), scalar: true, unknown: unknown}
}

// input is something that an evaluation took, or wanted, from outside the template.
type input struct {
	source source
	// text is the parameter's name, with its value if that is a default. For what is missing, it is the flag.
	text string
}

type source int

const (
	fromOwner source = iota
	fromDefault
	fromExport
	missing
)

type inputs map[input]bool

func (all inputs) from(source source) (texts []string) {
	for input := range all {
		if input.source == source {
			texts = append(texts, input.text)
		}
	}
	slices.Sort(texts)
	return texts
}

// evaluator works out a template's intrinsic functions. Whatever it cannot work out is unknown.
type evaluator struct {
	root    value
	options Options
	// symbolic relies on no default, and gives for what is then unknown a placeholder that tells how it is written.
	// So two results are the same only if they are for every value of the open parameters.
	symbolic bool
	budget   int
	memo     map[string]value
	inputs   inputs
	err      error
}

// restart forgets what has been worked out, so that the inputs of what follows are all seen.
func (e *evaluator) restart() inputs {
	e.memo, e.inputs = map[string]value{}, inputs{}
	return e.inputs
}

func (e *evaluator) lack(name, flag string) value {
	e.inputs[input{missing, flag}] = true
	return placeholder(name)
}

// written is the placeholder for a function of these operands.
func written(function string, operands ...value) value {
	digest := sha256.Sum256([]byte(ascii(spelled(operands...))))
	return placeholder(fmt.Sprintf("%s %x", function, digest[:12]))
}

// once remembers a result. A definition that needs itself is unknown.
func (e *evaluator) once(key string, compute func() value) value {
	if _, found := e.memo[key]; !found {
		e.memo[key] = value{unknown: true}
		e.memo[key] = compute()
	}
	return e.memo[key]
}

func (e *evaluator) evaluate(v value) value {
	if e.budget--; e.budget < 0 {
		return value{unknown: true}
	}
	switch {
	case v.items != nil:
		list := value{items: []value{}}
		for _, item := range v.items {
			if item = e.evaluate(item); !item.absent() {
				list.items = append(list.items, item)
			}
		}
		return list
	case v.fields != nil:
		object := value{fields: map[string]value{}}
		for key, item := range v.fields {
			if function := strings.HasPrefix(key, "Fn::"); function && len(v.fields) > 1 && !e.symbolic {
				return value{unknown: true}
			} else if len(v.fields) == 1 && (function || key == "Ref" || key == "Condition" && item.scalar) {
				result := dynamic(e.call(key, item))
				e.budget -= len(result.items) + len(result.text)/100
				if e.symbolic && result.unknown && !result.scalar {
					return e.unsettled(key, item)
				}
				return result
			}
			object.fields[key] = e.evaluate(item)
		}
		return object
	case e.symbolic && len(v.text) > maxText:
		return written("text", v)
	default:
		return dynamic(v)
	}
}

// unsettled stands for a call that has no result yet, with all that may decide one.
func (e *evaluator) unsettled(function string, raw value) value {
	operands := e.evaluate(raw)
	switch function {
	case "Fn::If":
		return written(function, e.condition(raw.at(0).text), operands.at(1), operands.at(2))
	case "Fn::FindInMap":
		return written(function, operands, narrow(e.root.fields["Mappings"], operands.items))
	default:
		return written(function, operands)
	}
}

// narrow keeps the entries of a mapping that some keys may lead to.
func narrow(mapping value, keys []value) value {
	if len(keys) == 0 || mapping.fields == nil {
		return mapping
	}
	kept := value{fields: map[string]value{}}
	for key, entry := range mapping.fields {
		if strings.HasPrefix(key, "Fn::") {
			kept.fields[key] = entry
		} else if !known(keys[0]) || key == keys[0].text {
			if entry = narrow(entry, keys[1:]); entry.fields == nil || len(entry.fields) > 0 {
				kept.fields[key] = entry
			}
		}
	}
	return kept
}

// dynamic makes text with a dynamic reference unknown.
func dynamic(v value) value {
	if len(v.text) > maxText {
		return value{unknown: true}
	}
	v.unknown = v.unknown || strings.Contains(v.text, "{{resolve:")
	return v
}

func (e *evaluator) call(function string, raw value) value {
	argument := func(i int) value { return e.evaluate(raw.at(i)) }
	switch function {
	case "Ref":
		if name := e.evaluate(raw); known(name) {
			return e.ref(name.text)
		}
	case "Fn::GetAtt":
		name := e.evaluate(raw)
		if name.items != nil {
			name = join(name.items, ".")
		}
		if known(name) {
			return e.attribute(name.text)
		}
	case "Fn::Sub":
		if raw.scalar {
			return e.substitute(raw, value{})
		}
		return e.substitute(raw.at(0), argument(1))
	case "Fn::Join":
		if separator, parts := argument(0), argument(1); known(separator) && parts.items != nil {
			return join(parts.items, separator.text)
		}
	case "Fn::Split":
		if separator, text := argument(0), argument(1); known(separator, text) {
			return split(text.text, separator.text, func(part string) string { return part })
		}
	case "Fn::Select":
		position := argument(0)
		if i, err := strconv.Atoi(position.text); err == nil && known(position) {
			if item := argument(1).at(i); !item.absent() {
				return item
			}
		}
	case "Fn::FindInMap":
		if name, first, second := argument(0), argument(1), argument(2); known(name, first, second) {
			found := e.root.fields["Mappings"].fields[name.text].fields[first.text].fields[second.text]
			if !found.absent() {
				key := strconv.Quote(name.text) + strconv.Quote(first.text) + second.text
				return e.once(key, func() value { return e.evaluate(found) })
			}
			if fallback, given := raw.at(3).fields["DefaultValue"]; given {
				return e.evaluate(fallback)
			}
		}
	case "Fn::If":
		if holds := e.condition(raw.at(0).text); known(holds) && holds.text == "true" {
			return argument(1)
		} else if known(holds) {
			return argument(2)
		}
	case "Condition":
		return e.condition(raw.text)
	case "Fn::Equals":
		if a, b := argument(0), argument(1); known(a, b) {
			return scalar(strconv.FormatBool(a.text == b.text))
		}
	case "Fn::Not":
		if holds := argument(0); known(holds) {
			return scalar(strconv.FormatBool(holds.text != "true"))
		}
	case "Fn::And", "Fn::Or":
		// One operand can settle the result, whatever the unknown ones are.
		settles, operands := function == "Fn::Or", e.evaluate(raw).items
		if slices.ContainsFunc(operands, func(v value) bool { return known(v) && (v.text == "true") == settles }) {
			return scalar(strconv.FormatBool(settles))
		}
		if len(operands) > 0 && known(operands...) {
			return scalar(strconv.FormatBool(!settles))
		}
	case "Fn::ImportValue":
		if name := e.evaluate(raw); name.scalar {
			return e.imported(name)
		}
	case "Fn::Length":
		if list := e.evaluate(raw); list.items != nil {
			return scalar(strconv.Itoa(len(list.items)))
		}
	case repeated:
		e.err = cmp.Or(e.err, repeatedKey(raw))
	}
	return value{unknown: true}
}

func (e *evaluator) imported(name value) value {
	open := "import " + strings.ReplaceAll(name.text, "/", " ")
	if name.unknown {
		return placeholder(open)
	}
	e.inputs[input{fromExport, name.text}] = true
	if text := cmp.Or(e.options.Parameters[name.text], e.options.Exports[name.text]); text != "" {
		return scalar(text)
	}
	return e.lack(open, "--parameter "+name.text+"=VALUE")
}

func known(values ...value) bool {
	return !slices.ContainsFunc(values, func(v value) bool { return !v.scalar || v.unknown })
}

func split(text, separator string, clean func(string) string) value {
	var list value
	for part := range strings.SplitSeq(text, separator) {
		list.items = append(list.items, dynamic(scalar(clean(part))))
	}
	return list
}

func (e *evaluator) condition(name string) value {
	return e.once("condition "+name, func() value { return e.evaluate(e.root.fields["Conditions"].fields[name]) })
}

var variable = regexp.MustCompile(`\$\{([^}]*)\}`)

func (e *evaluator) substitute(text, variables value) value {
	if !text.scalar || variables.unknown || len(text.text) > maxText {
		return value{unknown: true}
	}
	var parts []value
	end := 0
	for _, match := range variable.FindAllStringSubmatchIndex(text.text, -1) {
		name := strings.TrimSpace(text.text[match[2]:match[3]])
		part, given := variables.fields[name]
		switch {
		case given:
		case strings.HasPrefix(name, "!"):
			part = scalar("${" + name[1:] + "}")
		case strings.Contains(name, "."):
			part = e.attribute(name)
		default:
			part = e.ref(name)
		}
		parts, end = append(parts, scalar(text.text[end:match[0]]), part), match[1]
	}
	e.budget -= len(parts)
	return join(append(parts, scalar(text.text[end:])), "")
}

func (e *evaluator) ref(name string) value {
	return e.once("ref "+name, func() value {
		if name == "AWS::NoValue" {
			return value{}
		}
		if parameter, found := e.root.fields["Parameters"].fields[name]; found {
			return e.parameter(name, parameter)
		}
		switch e.root.fields["Resources"].fields[name].fields["Type"].text {
		case cfnTable, cfnGlobalTable, cfnSimpleTable, amplifyTable, amplifyImport:
			return e.nameOf(name, "TableName")
		case cfnKeyspace:
			return e.nameOf(name, "KeyspaceName")
		case cfnCassandraTable:
			return join([]value{e.nameOf(name, "KeyspaceName"), e.nameOf(name, "TableName")}, "|")
		case cfnTarget:
			resourceID := e.property(name, "ResourceId")
			if !resourceID.scalar {
				resourceID = placeholder(name)
			}
			return join([]value{resourceID, e.property(name, "ScalableDimension")}, "|")
		}
		if text := cmp.Or(e.pseudoParameter(name), e.options.PhysicalIDs[name]); text != "" {
			return scalar(text)
		}
		if flag := pseudoFlags[name]; flag != "" {
			return e.lack(name, flag)
		}
		return e.output(name, name)
	})
}

var pseudoFlags = map[string]string{
	"AWS::Region": "--region", "AWS::AccountId": "--account", "AWS::StackName": "--parameter AWS::StackName=NAME",
}

// output stands for what a resource gives once it is deployed. Some give another value when their properties change.
func (e *evaluator) output(logicalID, name string) value {
	resource := e.root.fields["Resources"].fields[logicalID]
	if kind := resource.fields["Type"].text; e.symbolic && (isCustom(kind) || isStack(kind) || kind == ssmParameter) {
		return e.once("output "+name, func() value { return written(name, e.evaluate(resource.fields["Properties"])) })
	}
	return placeholder(name)
}

func (e *evaluator) property(logicalID, name string) value {
	properties := e.root.fields["Resources"].fields[logicalID].fields["Properties"]
	isFunction := func(key string) bool { return strings.HasPrefix(key, "Fn::") || key == "Ref" }
	if raw, found := properties.fields[name]; found || !slices.ContainsFunc(properties.keys(), isFunction) {
		return e.evaluate(raw)
	}
	// A function can stand for all the properties.
	if whole := e.evaluate(properties); !whole.unknown {
		return whole.fields[name]
	}
	return value{unknown: true}
}

// nameOf is the name that the template gives a resource, or else the one that it was deployed with.
func (e *evaluator) nameOf(logicalID, property string) value {
	name, deployed := e.property(logicalID, property), e.options.PhysicalIDs[logicalID]
	// The physical id of a Keyspaces table is "keyspace|table".
	deployed = deployed[strings.LastIndex(deployed, "|")+1:]
	switch {
	case deployed != "" && (name.absent() || name.unknown && mayBe(name, deployed)):
		return scalar(deployed)
	case name.scalar:
		return name
	default:
		return placeholder(logicalID)
	}
}

var placeholders = regexp.MustCompile("\x00[^\x00]*\x00")

// mayBe reports whether a name that is partly known has the form of another.
func mayBe(name value, other string) bool {
	pattern := "^" + placeholders.ReplaceAllString(regexp.QuoteMeta(name.text), ".+") + "$"
	matches, err := regexp.MatchString(pattern, other)
	return err == nil && matches && strings.Trim(pattern, "^.+$") != ""
}

func (e *evaluator) parameter(name string, declared value) value {
	kind, fallback := declared.fields["Type"].text, declared.fields["Default"]
	text, given := e.options.Parameters[name]
	noEcho := field{value: declared.fields["NoEcho"], found: &findings{}}
	secret, stored := noEcho.flag() || noEcho.found.err != nil, strings.HasPrefix(kind, "AWS::SSM::Parameter::Value")
	switch parent, isPassed := e.options.passed[name]; {
	case !declared.fields[repeated].absent():
		return e.evaluate(declared)
	case !given && !fallback.fields[repeated].absent():
		return e.evaluate(fallback)
	case isPassed:
		maps.Copy(e.inputs, parent.inputs)
		result := parent.result
		if e.symbolic {
			result = parent.symbolic
		}
		if !known(result) || stored {
			return written(name, result)
		}
		text = result.text
	case given:
		e.inputs[input{fromOwner, name}] = true
	// A nested stack has no other source than its parent, so its defaults are certain.
	case e.options.passed != nil && fallback.scalar && !stored:
		text = fallback.text
	case e.symbolic || secret:
		return written(name, fallback)
	// The default of a Systems Manager parameter is where the value is kept, and not the value.
	case stored || !fallback.scalar:
		return e.lack(name, "--parameter "+name+"=VALUE")
	default:
		text = fallback.text
		e.inputs[input{fromDefault, name + "=" + text}] = true
	}
	switch {
	case secret:
		return written(name, scalar(text))
	case strings.Contains(kind, "List"):
		return split(text, ",", strings.TrimSpace)
	default:
		return scalar(text)
	}
}

func (e *evaluator) pseudoParameter(name string) string {
	switch region := e.options.Region; {
	case name == "AWS::Region":
		return region
	case name == "AWS::AccountId":
		return e.options.Account
	case name == "AWS::StackName":
		return e.options.StackName
	case name != "AWS::Partition" && name != "AWS::URLSuffix" || region == "":
		return ""
	case strings.HasPrefix(region, "cn-"):
		return map[string]string{"AWS::Partition": "aws-cn", "AWS::URLSuffix": "amazonaws.com.cn"}[name]
	case name == "AWS::URLSuffix":
		return "amazonaws.com"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	default:
		return "aws"
	}
}

// attribute knows a DynamoDB table's ARN, from which templates take its resource id, and a target's id.
func (e *evaluator) attribute(name string) value {
	logicalID, attribute, _ := strings.Cut(name, ".")
	switch kind := e.root.fields["Resources"].fields[logicalID].fields["Type"].text; {
	case attribute == "TableName" && isAmplify(kind):
		return e.ref(logicalID)
	case strings.TrimPrefix(attribute, "Table") == "Arn" && slices.Contains(tableTypes, kind):
		arn := "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/"
		return join([]value{e.substitute(scalar(arn), value{}), e.ref(logicalID)}, "")
	case attribute == "Id" && kind == cfnTarget:
		return e.ref(logicalID)
	default:
		return e.output(logicalID, name)
	}
}
