package filesource

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tablefit/analyzer"
	"tablefit/internal/source/awstable"
	"tablefit/internal/source/plausible"
)

// described is the table that the files of settings describe, or the zero value if none does.
func (r *reader) described() (analyzer.Observation, error) {
	var observation analyzer.Observation
	if len(r.tables) == 0 {
		if !r.scaling.isEmpty() {
			return observation, errors.New("auto scaling settings do not tell a table's mode and indexes: " +
				"add the output of describe-table or get-table")
		}
		return observation, nil
	}
	own, err := r.chooseDescription()
	if err != nil {
		return observation, err
	}
	observation.Traffic = own.traffic("", "")
	var replicas []awstable.Replica
	for _, peer := range own.Peers {
		if peer.Region == cmp.Or(own.Region, r.options.Region) {
			continue
		}
		replica, failure := r.replicaOf(own, peer.Region)
		replicas = append(replicas, awstable.Replica{Region: peer.Region, Description: replica.Description})
		observation.Traffic = append(observation.Traffic, replica.traffic(peer.Region, failure)...)
	}
	observation.Table = awstable.Assemble(own.TableID, own.Description, replicas)
	if err := own.check(observation.Table.Settings); err != nil {
		return observation, err
	}
	if err := r.addScaling(&observation); err != nil {
		return observation, err
	}
	return observation, own.check(observation.Table.Settings)
}

func (t savedTable) check(settings analyzer.Settings) error {
	if err := plausible.Settings(settings); err != nil {
		return fmt.Errorf("the settings of the table in %s cannot be right, since %w: save them again", t.file, err)
	}
	return nil
}

// chooseDescription takes the first region of a global table, unless --region names another.
func (r *reader) chooseDescription() (savedTable, error) {
	tables := slices.Clone(r.tables)
	if names := distinct(tables, func(t savedTable) string { return t.Name }); len(names) > 1 {
		if !slices.Contains(names, r.options.Name) {
			return savedTable{}, fmt.Errorf("the files describe several tables, %s: choose one with --name",
				quoteAll(names))
		}
		tables = slices.DeleteFunc(tables, func(t savedTable) bool { return t.Name != r.options.Name })
	}
	if i := slices.IndexFunc(tables, func(t savedTable) bool { return t.Region == r.options.Region }); i >= 0 {
		return tables[i], nil
	}
	if len(tables) > 1 && (len(tables[0].Peers) == 0 || r.options.Region != "") {
		regions := distinct(tables, func(t savedTable) string { return t.Region })
		return savedTable{}, fmt.Errorf("the files describe %s in several regions, %s: choose one with --region",
			quote(tables[0].Name), quoteAll(regions))
	}
	return tables[0], nil
}

// replicaOf gives a replica that no file describes its table's settings, and a failure:
// its class and read capacity may be its own.
func (r *reader) replicaOf(own savedTable, region string) (replica savedTable, failure string) {
	i := slices.IndexFunc(r.tables, func(t savedTable) bool {
		return t.Name == own.Name && t.Region == region
	})
	switch {
	case i < 0:
		own.Description = own.SettingsOnly()
		return own, "no file describes this replica: add its description from " +
			region + ", and its metrics with the region in their labels"
	case r.tables[i].Mode != own.Mode:
		return own, "the replica's capacity mode differs from its table's: describe both again"
	}
	return r.tables[i], ""
}

// traffic lists the parts that one region has, without their metrics.
func (t savedTable) traffic(replica, failure string) []analyzer.Traffic {
	if t.Status != "" {
		failure = cmp.Or(failure, t.Obstacle())
	}
	var parts []analyzer.Traffic
	for _, index := range t.IndexNames() {
		parts = append(parts, analyzer.Traffic{
			Part: analyzer.Part{Replica: replica, Index: index}, SizeBytes: max(t.Sizes[index], 0), Failure: failure,
		})
	}
	return parts
}

// addScaling leaves an on-demand table alone: targets outlive the switch, but are not its settings.
func (r *reader) addScaling(observation *analyzer.Observation) error {
	if observation.Table.Settings.Mode == analyzer.OnDemand {
		return nil
	}
	scaled := false
	for i := range observation.Traffic {
		traffic := &observation.Traffic[i]
		if err := r.applyScaling(&observation.Table, traffic); err != nil {
			return err
		}
		throughput := observation.Table.Settings.Of(traffic.Part)
		scaled = scaled || throughput.Read.Registered || throughput.Write.Registered
	}
	switch {
	case !scaled:
		r.note("The files hold no auto scaling for this table, so its capacity is taken as fixed. If it has some, " +
			"add the output of describe-scalable-targets and describe-scaling-policies.")
	case r.scaling.ScheduledActions == nil:
		r.note("The table is taken to have no scheduled actions. If it has some, " +
			"add the output of describe-scheduled-actions.")
	}
	return nil
}
