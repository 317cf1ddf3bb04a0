package news

import (
	"slices"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/report"
)

// extent is what a scan read and what it missed. A table that was missed, or read only in part,
// keeps its open advice, because nothing shows that the advice has ended.
type extent struct {
	listed, unlisted []report.Scope
	// unread are the tables with a failure, without their region, because a table's
	// replicas share its name and its advice.
	unread map[analyzer.TableID]bool
	isGone func(analyzer.TableID) bool
	// groups has the group of each table whose group is known.
	groups map[analyzer.TableID]string
}

func extentOf(r report.Report) extent {
	e := extent{
		listed: r.Scopes, isGone: r.Gone(), unread: map[analyzer.TableID]bool{},
		groups: map[analyzer.TableID]string{},
	}
	for i := range r.Tables {
		table := &r.Tables[i]
		if table.Group != report.UnknownGroup {
			e.groups[table.TableID] = table.Group
		}
	}
	for _, failure := range r.Errors {
		if failure.Name == "" {
			e.unlisted = append(e.unlisted, failure.Scope)
		} else {
			e.unread[inRegion(failure.Table(), "")] = true
		}
	}
	return e
}

// readInFull reports whether a table and all its replicas were read.
func (e extent) readInFull(table advice.Recommendation) bool {
	return table.Verdict != advice.Unknown && e.wasRead(table.TableID) &&
		!slices.ContainsFunc(table.Current.Replicas, func(replica analyzer.Replica) bool {
			return anyIncludes(e.unlisted, inRegion(table.TableID, replica.Region))
		})
}

// hasLeft reports whether a table is known to be in another group than this one, if this is one.
func (e extent) hasLeft(group string, id analyzer.TableID) bool {
	now, known := e.groups[id]
	return group != "" && known && now != group
}

// groupsBefore are the first few other groups whose changes have to come before a table's.
func (e extent) groupsBefore(table advice.Recommendation) (groups []string) {
	for _, id := range table.After {
		group := e.groups[*id]
		if group != "" && group != table.Group && len(groups) < maxExamples && !slices.Contains(groups, label(group)) {
			groups = append(groups, label(group))
		}
	}
	return groups
}

func (e extent) wasRead(id analyzer.TableID) bool {
	return anyIncludes(e.listed, id) && !anyIncludes(e.unlisted, id) && !e.unread[inRegion(id, "")]
}

func anyIncludes(scopes []report.Scope, id analyzer.TableID) bool {
	return slices.ContainsFunc(scopes, func(scope report.Scope) bool { return scope.Includes(id) })
}

func inRegion(id analyzer.TableID, region string) analyzer.TableID {
	id.Region = region
	return id
}
