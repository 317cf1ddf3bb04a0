package state

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// ErrMissing means that nothing is stored under a key.
var ErrMissing = errors.New("there is no such object")

// Read returns an object that Create stored, or ErrMissing.
func (s *Store) Read(ctx context.Context, key string) ([]byte, error) {
	body, _, err := s.get(ctx, key)
	return body, err
}

// Create stores an object unless there is one, and returns the one that stands. So all
// who race for a key, or try again, go on with the same content.
func (s *Store) Create(ctx context.Context, key string, body []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		err := s.put(ctx, &s3.PutObjectInput{Key: &key, IfNoneMatch: new("*")}, body)
		switch {
		case hasCode(err, "PreconditionFailed"):
			return s.Read(ctx, key)
		case hasCode(err, "ConditionalRequestConflict") && attempt < writeAttempts:
			// The other write is still under way, so there may be nothing to read yet.
		default:
			return body, err
		}
	}
}
