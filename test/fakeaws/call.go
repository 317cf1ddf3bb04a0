package fakeaws

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"tablefit/human"
)

// Call is one request that the fake received.
type Call struct {
	// Service is the IAM prefix, and Operation the API's own name for the call.
	Service, Operation string
	// Action is the IAM action that the call needs, such as "cassandra:Select".
	Action          string
	Account, Region string
	// Principal is the ARN of the caller.
	Principal string
	// Input is the request as JSON, whatever it was on the wire. It is empty for S3.
	Input string
	// Queries and Points are what a GetMetricData page was asked for and counted.
	Queries []Query
	Points  int
	// Refused is the code of the error that the call was answered with, if any.
	Refused string

	accessKey string
}

// Query is one metric of a GetMetricData call.
type Query struct {
	Metric, Statistic string
	// Table is "keyspace.table" for Keyspaces.
	Table, Index string
	Period       time.Duration
	Start, End   time.Time
}

func newCall(r *http.Request, body []byte, wire protocol) *Call {
	call := &Call{}
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	if scope := strings.Split(credential, "/"); len(scope) > 4 {
		prefixes := map[string]string{"monitoring": "cloudwatch", "tagging": "tag"}
		call.accessKey, call.Region, call.Service = scope[0], scope[2], cmp.Or(prefixes[scope[3]], scope[3])
	}
	switch {
	case call.Service == "s3":
		call.Operation = s3Operation(r)
	case call.Service == "account":
		call.Operation, call.Input = human.Sentence(path.Base(r.URL.Path)), string(body)
	case wire == cborProtocol:
		call.Operation, call.Input = path.Base(r.URL.Path), cborToJSON(body)
	case call.Service == "savingsplans":
		call.Operation, call.Input = path.Base(r.URL.Path), string(body)
	case wire == jsonProtocol:
		_, call.Operation, _ = strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		call.Input = string(body)
	default:
		form, _ := url.ParseQuery(string(body))
		fields := map[string]string{}
		for key := range form {
			fields[key] = form.Get(key)
		}
		call.Operation, call.Input = form.Get("Action"), string(mustJSON(fields))
	}
	switch {
	case call.Service == "cassandra":
		call.Action = "cassandra:Select"
	case call.Operation != "GetCallerIdentity":
		call.Action = call.Service + ":" + call.Operation
	}
	return call
}

func s3Operation(r *http.Request) string {
	switch {
	case r.URL.Query().Has("list-type"):
		return "ListBucket"
	case r.Method == http.MethodPut:
		return "PutObject"
	case r.Method == http.MethodDelete:
		return "DeleteObject"
	default:
		return "GetObject"
	}
}

// request is a call on its way to an operation.
type request struct {
	*Call
	fault Fault
}

type operation func(request) (output any, refusal *apiError)

// typed adapts a handler of the SDK's own input and output types.
func typed[In, Out any](handle func(request, In) (Out, *apiError)) operation {
	return func(r request) (any, *apiError) {
		var input In
		if err := json.Unmarshal([]byte(cmp.Or(r.Input, "{}")), &input); err != nil {
			return nil, invalid(err.Error())
		}
		return handle(r, input)
	}
}

// page cuts one page from a list. The token is the offset of the next.
func page[T any](r request, items []T, token *string, size int) ([]T, *string) {
	from := min(offset(token), len(items))
	to := min(from+size, len(items))
	if next, stalled := r.stall(token); stalled {
		return nil, next
	}
	if r.fault.Kind == EndlessPages {
		return items[:min(size, len(items))], new("0~" + strconv.Itoa(r.fault.hits))
	}
	if to == len(items) {
		return items[from:], nil
	}
	return items[from:to], new(strconv.Itoa(to))
}

// stall gives the token of a page that a fault has emptied.
func (r request) stall(token *string) (next *string, stalled bool) {
	switch r.fault.Kind {
	case RepeatingToken:
		return new(strconv.Itoa(offset(token))), true
	case EmptyPage:
		return new(strconv.Itoa(offset(token)) + "~" + strconv.Itoa(r.fault.hits)), true
	default:
		return nil, false
	}
}

func offset(token *string) int {
	if token == nil {
		return 0
	}
	digits, _, _ := strings.Cut(*token, "~")
	from, _ := strconv.Atoi(digits)
	return from
}
