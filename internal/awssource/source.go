// Package awssource observes live DynamoDB and Keyspaces tables through the AWS SDK.
package awssource

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/scan"
)

// Source is a scan.Source over AWS.
type Source struct {
	config  aws.Config
	options Options
}

// New returns a source that reads with the given credentials. It makes no call.
func New(config aws.Config, options Options) *Source {
	return &Source{config: config, options: options}
}

// Observe hands every table in scope to the sink.
func (s *Source) Observe(context.Context, scan.Sink) error {
	return errors.New("reading from AWS is not available yet")
}
