package state

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"tablefit/internal/delivery/history"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
)

// Sent is the document of what one topic has been told.
type Sent struct {
	versioned
	history.History
	// Subscribers are the ARNs of the subscriptions that have been told. Replace stores them as they
	// then are. They are nil only in a document that was written without them.
	Subscribers []string `json:"subscribers,omitzero"`
	// Groups are those that a topic for groups has carried. Replace stores them likewise.
	Groups []string `json:"groups,omitempty"`

	store     *Store
	key, etag string
}

// Sent reads what a topic has been told, or one group on it. It is kept under the topic's own
// name, so a topic that replaces another starts with nothing.
func (s *Store) Sent(ctx context.Context, topic arn.ARN, group string) (Sent, error) {
	key := path.Join("state/sent", topic.AccountID, topic.Region, topic.Resource, groupKey(group)) + ".json"
	sent, etag, err := load[Sent](ctx, s, key)
	if err != nil {
		return Sent{}, err
	}
	if etag == "" {
		sent.Subscribers = []string{}
	}
	sent.store, sent.key, sent.etag = s, key, etag
	return sent, nil
}

// groupKey is the same for every spelling of a group. A tag's value can hold slashes and outgrow
// a key, so its letters are there for people and a hash tells groups apart.
func groupKey(group string) string {
	if group == "" {
		return ""
	}
	group = strings.ToLower(group)
	return fmt.Sprintf("%.40s-%.8x", notInKey.ReplaceAllString(group, "_"), sha256.Sum256([]byte(group)))
}

var notInKey = regexp.MustCompile(`[^a-z0-9-]+`)

// Replace stores a new history, unless the stored one has changed since it was read.
func (s Sent) Replace(ctx context.Context, next history.History) error {
	s.Version, s.History = Version, next
	return save(ctx, s.store, s.key, s, s.etag)
}
