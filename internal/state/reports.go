package state

import (
	"context"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"tablefit/internal/digest"
)

var consoles = map[string]string{
	"aws":        "console.aws.amazon.com",
	"aws-cn":     "console.amazonaws.cn",
	"aws-us-gov": "console.amazonaws-us-gov.com",
}

// SaveReport stores a run's full report under reports/NAME/, and says where its readers
// find it. The link leads to the partition's console, not to a presigned URL, which would
// stop working with the function's credentials and until then open for anyone it reached.
func (s *Store) SaveReport(ctx context.Context, name, partition string, json, html []byte) (digest.FullReport, error) {
	jsonKey, htmlKey := "reports/"+name+"/report.json", "reports/"+name+"/report.html"
	if err := s.put(ctx, &s3.PutObjectInput{Key: &jsonKey, ContentType: new("application/json")}, json); err != nil {
		return digest.FullReport{}, err
	}
	if err := s.put(ctx, &s3.PutObjectInput{Key: &htmlKey, ContentType: new("text/html; charset=utf-8")}, html); err != nil {
		return digest.FullReport{}, err
	}
	full := digest.FullReport{JSON: s.uri(jsonKey), HTML: s.uri(htmlKey)}
	if console, known := consoles[partition]; known {
		full.Link = "https://" + console + "/s3/object/" + url.PathEscape(s.bucket) + "?region=" + s.region + "&prefix=" + htmlKey
	}
	return full, nil
}
