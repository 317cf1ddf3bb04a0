package awssource

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"tablefit/internal/config/owner"
)

// readTags joins the tags of all regions, because AWS does not replicate them and an
// owner may have tagged any one. Where they differ, the earlier copy's value holds, but
// neither of two tablefit: tags may be dropped.
//
// A table whose tags are missing is still read for its risks, unless tags choose the tables.
func (r *run) readTags(ctx context.Context, t *table) {
	for i := range slices.Backward(t.copies) {
		regional := &t.copies[i]
		if regional.failure != "" {
			continue
		}
		client := regional.client
		tags, err := client.catalog.tags(ctx, regional.ARN)
		switch {
		case err == nil && len(tags) > 0 && t.tags == nil:
			t.tags = maps.Clone(tags)
		case err == nil:
			if key := owner.Disagreement(tags, t.tags); key != "" {
				t.failure = fmt.Sprintf("its regions give the tag %q different values: keep one", key)
			}
			maps.Copy(t.tags, tags)
		case i == 0 && (gone(err) || denied(err)) && client.deleted(ctx, t.id.Name):
			t.skip = deletedReason
		case r.chosenByTags():
			t.failure = "tags choose the tables to scan, and its tags could not be read: " + client.explain(err)
		case unserved(err):
			// AWS serves the call everywhere, so this is an emulator that keeps no tags.
			client.note(fmt.Sprintf("%s is taken to have no tags: %s.", client, client.explain(err)))
		default:
			t.tagsFailure = client.explainRefusal(err)
		}
	}
}

func (s *Source) chosenByTags() bool {
	return len(s.settings.Filter.IncludeTags)+len(s.settings.Filter.ExcludeTags) > 0
}

// deleted asks the service itself, since a call for tags may report a lost table as a denial.
func (s *scopeClient) deleted(ctx context.Context, name string) bool {
	_, err := s.catalog.describe(ctx, name)
	return gone(err)
}
