package fakedelivery

import (
	"crypto/sha256"
	"fmt"
	"html"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// Object is an object in S3.
type Object struct {
	Body        []byte
	ContentType string
}

// etag depends on the content alone, as S3's does.
func (o Object) etag() string {
	return fmt.Sprintf(`"%x"`, sha256.Sum256(o.Body))
}

// Objects returns every object, by "bucket/key".
func (f *Fake) Objects() map[string]Object {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return maps.Clone(f.objects)
}

// SetObject stores an object under "bucket/key" without recording a call.
func (f *Fake) SetObject(path string, body []byte) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.objects[path] = Object{Body: body}
}

var noSuchKey = refusal{http.StatusNotFound, "NoSuchKey", "The specified key does not exist."}

// s3 serves path-style requests, which the SDK makes to an endpoint that is an IP address.
func (f *Fake) s3(r request) operation {
	path := strings.TrimPrefix(r.URL.Path, "/")
	op := operation{refuse: func(w http.ResponseWriter, refused refusal) {
		w.WriteHeader(refused.status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", refused.code, html.EscapeString(refused.message))
	}}
	_, key, _ := strings.Cut(path, "/")
	switch {
	case key != "" && r.Method == http.MethodGet:
		op.call = Call{"s3:GetObject", path}
		op.run = func(w http.ResponseWriter) *refusal { return f.getObject(w, path) }
	case key != "" && r.Method == http.MethodPut:
		op.call = Call{"s3:PutObject", path}
		op.run = func(w http.ResponseWriter) *refusal { return f.putObject(w, r, path) }
	default:
		op.call = Call{"s3:" + r.Method, path}
		op.run = func(http.ResponseWriter) *refusal {
			return &refusal{http.StatusNotImplemented, "NotImplemented", "only GetObject and PutObject are served"}
		}
	}
	return op
}

func (f *Fake) getObject(w http.ResponseWriter, path string) *refusal {
	object, found := f.objects[path]
	if !found {
		// S3 admits that a key is missing only to a caller who may list the bucket.
		bucket, _, _ := strings.Cut(path, "/")
		f.calls = append(f.calls, Call{"s3:ListBucket", bucket})
		return &noSuchKey
	}
	w.Header().Set("ETag", object.etag())
	w.Header().Set("Content-Length", strconv.Itoa(len(object.Body)))
	_, _ = w.Write(object.Body)
	return nil
}

func (f *Fake) putObject(w http.ResponseWriter, r request, path string) *refusal {
	present, found := f.objects[path]
	match := r.Header.Get("If-Match")
	if match != "" && !found {
		return &noSuchKey
	}
	if (match != "" && match != present.etag()) || (found && r.Header.Get("If-None-Match") == "*") {
		return &refusal{http.StatusPreconditionFailed, "PreconditionFailed", "At least one of the pre-conditions you specified did not hold"}
	}
	f.objects[path] = Object{Body: r.body, ContentType: r.Header.Get("Content-Type")}
	w.Header().Set("ETag", f.objects[path].etag())
	return nil
}
