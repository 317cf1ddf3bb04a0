// Package state keeps in S3 what must outlive a run: what each topic was last sent, the
// lease that lets one run deliver at a time, and the full reports. It also holds the objects
// that the invocations of one run pass to each other.
package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

// Version is the format of the documents under state/. Adding a field does not raise it.
const Version = 1

const (
	// callTimeout keeps a hung S3 from using up the time that SNS needs.
	callTimeout = 10 * time.Second
	// slowestUpload, in bytes a second, adds to it for the report of a whole organisation.
	slowestUpload = 5 << 20
	// writeAttempts bounds the rounds when writes collide.
	writeAttempts = 3
)

var errConflict = errors.New("another run changed it meanwhile")

// Store is one bucket.
type Store struct {
	client         *s3.Client
	bucket, region string
}

// New returns the store in a bucket, which lies in the configuration's region.
func New(config aws.Config, bucket string) *Store {
	client := s3.NewFromConfig(config, func(options *s3.Options) {
		// A local stand-in for S3 has no host name for each bucket.
		options.UsePathStyle = options.BaseEndpoint != nil
		options.DisableLogOutputChecksumValidationSkipped = true
	})
	return &Store{client: client, bucket: bucket, region: config.Region}
}

func (s *Store) uri(key string) string {
	return "s3://" + s.bucket + "/" + key
}

// versioned begins every stored document.
type versioned struct {
	Version int `json:"version"`
}

// load reads a document and its ETag. Only a missing object gives the zero document, with
// no ETag: one that cannot be understood is an error, so that nobody writes over it.
func load[T any](ctx context.Context, s *Store, key string) (document T, etag string, err error) {
	body, etag, err := s.get(ctx, key)
	if errors.Is(err, ErrMissing) {
		return document, "", nil
	}
	if err != nil {
		return document, "", err
	}
	var header versioned
	err = json.Unmarshal(body, &header)
	switch {
	case err == nil && header.Version > Version:
		return document, "", fmt.Errorf("%s has format version %d, and this release reads up to %d: "+
			"upgrade tablefit, or delete the object to start afresh",
			s.uri(key), header.Version, Version)
	case err == nil && header.Version < 1:
		err = errors.New("it names no format version")
	case err == nil:
		err = json.Unmarshal(body, &document)
	}
	if err != nil {
		return document, "", fmt.Errorf("%s is damaged (%w): restore it, or delete it to start afresh", s.uri(key), err)
	}
	return document, etag, nil
}

// save writes a document only if the object still has this ETag, or is missing for "".
func save[T any](ctx context.Context, s *Store, key string, document T, etag string) error {
	body, err := json.Marshal(document)
	if err != nil {
		return fmt.Errorf("encode %s: %w", s.uri(key), err)
	}
	input := &s3.PutObjectInput{Key: &key, ContentType: aws.String("application/json")}
	if etag == "" {
		input.IfNoneMatch = aws.String("*")
	} else {
		input.IfMatch = &etag
	}
	err = s.put(ctx, input, body)
	if !hasCode(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey") {
		return err
	}
	// When a reply is lost, the SDK's retry conflicts with its own first attempt.
	if stored, _, err := s.get(ctx, key); err == nil && bytes.Equal(stored, body) {
		return nil
	}
	return fmt.Errorf("write %s: %w", s.uri(key), errConflict)
}

func (s *Store) get(ctx context.Context, key string) (body []byte, etag string, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	output, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: &key})
	if err == nil {
		body, err = io.ReadAll(output.Body)
		err = errors.Join(err, output.Body.Close())
	} else if hasCode(err, "NoSuchKey") {
		err = ErrMissing
	}
	if err != nil {
		return nil, "", fmt.Errorf("s3:GetObject on %s: %w", s.uri(key), err)
	}
	return body, aws.ToString(output.ETag), nil
}

func (s *Store) put(ctx context.Context, input *s3.PutObjectInput, body []byte) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout+time.Duration(len(body)/slowestUpload)*time.Second)
	defer cancel()
	input.Bucket, input.Body = &s.bucket, bytes.NewReader(body)
	if _, err := s.client.PutObject(ctx, input); err != nil {
		return fmt.Errorf("s3:PutObject on %s: %w", s.uri(*input.Key), err)
	}
	return nil
}

func hasCode(err error, codes ...string) bool {
	apiError, ok := errors.AsType[smithy.APIError](err)
	return ok && slices.Contains(codes, apiError.ErrorCode())
}
