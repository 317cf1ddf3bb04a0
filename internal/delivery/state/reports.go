package state

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

var consoles = map[string]string{
	"aws":        "console.aws.amazon.com",
	"aws-cn":     "console.amazonaws.cn",
	"aws-us-gov": "console.amazonaws-us-gov.com",
}

// Render writes one form of a report.
type Render func(io.Writer) error

// Location is where a report is stored: two s3:// addresses, and a link to the HTML object in the console.
type Location struct {
	JSON, HTML, Link string
}

// SaveReport stores a run's full report under reports/NAME/, and says where its readers
// find it. The link leads to the partition's console, not to a presigned URL, which would
// stop working with the function's credentials and until then open for anyone it reached.
func (s *Store) SaveReport(ctx context.Context, name, partition string, json, html Render) (Location, error) {
	jsonKey := "reports/" + name + "/report.json"
	// One after the other, so that memory never holds both.
	if err := s.putRendered(ctx, jsonKey, "application/json", json); err != nil {
		return Location{}, err
	}
	full, err := s.SavePage(ctx, name, "", partition, html)
	full.JSON = s.uri(jsonKey)
	return full, err
}

// SavePage stores the HTML of a run, or of one group in it. A group needs a page of its own, because the
// console opens an object at a new address, which would lose a filter that the link held.
func (s *Store) SavePage(ctx context.Context, name, group, partition string, html Render) (Location, error) {
	key := "reports/" + name + "/report.html"
	if group != "" {
		key = "reports/" + name + "/groups/" + groupKey(group) + "/report.html"
	}
	if err := s.putRendered(ctx, key, "text/html; charset=utf-8", html); err != nil {
		return Location{}, err
	}
	page := Location{HTML: s.uri(key)}
	if console, known := consoles[partition]; known {
		page.Link = "https://" + console + "/s3/object/" + url.PathEscape(s.bucket) + "?region=" + s.region +
			"&prefix=" + key
	}
	return page, nil
}

// putRendered does not wait for render once the context has ended. Many thousands of tables
// can take longer to render than a scan leaves, and their digest must still go out.
func (s *Store) putRendered(ctx context.Context, key, contentType string, render Render) error {
	var body bytes.Buffer
	rendered := make(chan error, 1)
	go func() { rendered <- render(&body) }()
	select {
	case <-ctx.Done():
		return fmt.Errorf("the time ran out before %s was written: %w", s.uri(key), ctx.Err())
	case err := <-rendered:
		if err != nil {
			return err
		}
	}
	return s.put(ctx, &s3.PutObjectInput{Key: &key, ContentType: &contentType}, body.Bytes())
}
