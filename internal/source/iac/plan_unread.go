package iac

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Every attribute of a resource that is read is in one of these two lists, or else makes the table unknown.
// Some are harmless because the plan shows a change to them as a replacement.
var (
	harmlessAttributes = strings.Fields(`alarm_arns attribute client_side_timestamps comment default_time_to_live
		deletion_protection_enabled encryption_specification global_table_witness id import_table local_secondary_index
		point_in_time_recovery projection propagate_tags restore_backup_arn restore_date_time restore_source_name
		restore_source_table_arn restore_to_latest_time role_arn schema_definition server_side_encryption stream_arn
		stream_enabled stream_label stream_view_type tags tags_all timeouts ttl`)
	readAttributes = strings.Fields(`arn attribute_name attribute_type billing_mode capacity_specification
		consistency_mode disable_scale_in dynamic_scaling_in_suspended dynamic_scaling_out_suspended end_time
		global_secondary_index global_table_arn hash_key index_name key_schema key_type keyspace_name kms_key_arn
		max_capacity max_read_request_units max_write_request_units min_capacity name non_key_attributes
		on_demand_throughput policy_type predefined_metric_specification predefined_metric_type projection_type
		provisioned_throughput range_key read_capacity read_capacity_units read_units_per_second region region_name replica
		resource_id resource_label scalable_dimension scalable_target_action scale_in_cooldown scale_out_cooldown schedule
		scheduled_scaling_suspended service_namespace start_time suspended_state table_class table_class_override
		table_name target_tracking_scaling_policy_configuration target_value throughput_mode timezone warm_throughput
		write_capacity write_capacity_units write_units_per_second`)
)

// Every type that could touch a table is read, harmless, or one of the others here.
var (
	harmlessTypes = regexp.MustCompile(`^aws_dynamodb_(contributor_insights|kinesis_streaming_destination|` +
		`resource_policy|table_export|table_item|tag)$|^awscc_cassandra_type$`)
	tableFamily   = regexp.MustCompile(`_dynamodb_|^(aws_keyspaces|awscc_cassandra)_`)
	scalingFamily = regexp.MustCompile(`^aws(cc)?_(appautoscaling|applicationautoscaling|autoscalingplans)_`)
	stackFamily   = regexp.MustCompile(`^aws(cc)?_(\w*cloudformation_stack|servicecatalog_\w*provisioned_product)`)
	carriers      = []string{"aws_cloudcontrolapi_resource", "kubernetes_manifest", "kubectl_manifest"}

	// tableManifest matches the tables of AWS Controllers for Kubernetes and of Crossplane.
	tableManifest = regexp.MustCompile(`(dynamodb|keyspaces)\.(services\.k8s\.aws|aws\.)`)
)

const codeNotRead = " tablefit could not read its code: save the plan in the folder where it was made."

// Doubted is something that may change a table out of sight.
func Doubted(address, why string) Table {
	return Table{Address: address, Action: Update, Doubts: []string{why + byHand(address)}}
}

func byHand(address string) string {
	return " To let it through after a review by hand, add --accept " + address + "."
}

func withoutHarmless(v value) value {
	return v.rebuild(func(key string, child value) (string, value) {
		switch {
		// A null takes as much memory as a value.
		case slices.Contains(harmlessAttributes, key) || child.absent():
			return "", value{}
		case key == "" || slices.Contains(readAttributes, key):
			return key, withoutHarmless(child)
		default:
			return key, child
		}
	})
}

func (d *draft) noteUnreadAttributes(r *instance, c change) {
	before, after := map[string]string{}, map[string]string{}
	// What a new resource gets by default is how AWS makes any table.
	isDefault := func(key string, v value) bool {
		_, written := r.config.Expressions[key]
		return r.creates() && !written && (v.unknown || v.scalar && r.config.Expressions != nil)
	}
	var collect func(v value, into map[string]string)
	collect = func(v value, into map[string]string) {
		for _, item := range v.items {
			collect(item, into)
		}
		for key, child := range v.fields {
			switch {
			case slices.Contains(readAttributes, key):
				collect(child, into)
			case !same(child, value{}) && child.text != "false" && child.text != "0" && !isDefault(key, child):
				into[key] += child.fingerprint()
			}
		}
	}
	collect(c.before, before)
	collect(c.value, after)
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		if before[key] != after[key] {
			d.Doubts = append(d.Doubts, "tablefit does not know what "+key+" in "+r.Address+" does to the table."+
				byHand(d.Address))
		}
	}
}

// noteUnread doubts a change that could touch a table out of sight.
func (p *planReader) noteUnread(c resourceChange) {
	if c.Change.Actions.NoOp() || c.Change.Actions.Forget() {
		return
	}
	program, seen := p.whyProgramMatters(c)
	unread := Table{Address: c.Address, Action: Update, Warning: "The plan hides what it runs." + codeNotRead}
	if why := cmp.Or(p.whyUnread(c), program); why != "" {
		unread = Doubted(c.Address, why)
	} else if seen {
		return
	}
	p.drafts = append(p.drafts, &draft{Table: unread})
}

// whyUnread is a sentence on how a resource's own change could do that, or else empty.
func (p *planReader) whyUnread(c resourceChange) string {
	actions := c.Change.Actions
	switch {
	case c.Type == tfKeyspace && actions.Update():
		if before, after := c.sides(); same(before, after) {
			return ""
		}
		return "It changes a keyspace, and so may add or delete replicas of tables that the plan does not show."
	case slices.Contains(planTypes, c.Type) || harmlessTypes.MatchString(c.Type):
		return ""
	case !tableFamily.MatchString(c.Type) && !scalingFamily.MatchString(c.Type) && !stackFamily.MatchString(c.Type) &&
		!slices.Contains(carriers, c.Type):
		if changesCall(c) {
			return "It " + holdsCall + "."
		}
		return ""
	}
	before, after := c.sides()
	// A stack that exists has its template in the state, wherever that came from.
	if !after.absent() && stackFamily.MatchString(c.Type) && !same(before, after) &&
		!same(after.fields["template_url"], value{}) {
		after = value{unknown: true}
	}
	if actions.Update() && same(before, after) || !p.holdsTables(c.Type, before) && !p.holdsTables(c.Type, after) {
		return ""
	}
	return "It may change a table, and tablefit does not read resources of the type " + c.Type + "."
}

// changesCall reports whether a resource that holds a call on tables is made, edited or deleted.
func changesCall(c resourceChange) bool {
	if !mentionsService(c.Change.Before) && !mentionsService(c.Change.After) {
		return false
	}
	before, after := c.sides()
	untouched := c.Change.Actions.Update() && same(before, after)
	return !untouched && callsOnTables(lines(withoutProse(before), withoutProse(after)))
}

// holdsTables is false only if one side of a resource surely has no table and no table's scaling.
func (p *planReader) holdsTables(kind string, side value) bool {
	get := func(key string) value { return side.fields[key] }
	switch {
	case side.absent():
		return false
	case side.unknown || tableFamily.MatchString(kind):
		return true
	case scalingFamily.MatchString(kind):
		return get("scaling_instruction").items == nil && scalesTables(get("service_namespace"), get("scalable_dimension")) ||
			side.has(tableService.MatchString)
	case stackFamily.MatchString(kind):
		template, err := read(strings.NewReader(get("template_body").text), p.options)
		return err != nil || len(template.Tables)+len(template.Nested) > 0 ||
			tableLike.MatchString(get("template_body").text) && tableService.MatchString(get("template_body").text)
	case kind == carriers[0]:
		name, state := get("type_name"), get("desired_state")
		return name.unknown || strings.Contains(name.text, "::Stack") ||
			tableLike.MatchString(name.text) && (state.unknown || tableService.MatchString(name.text+state.text))
	default:
		return side.has(tableManifest.MatchString)
	}
}
