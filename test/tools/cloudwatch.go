package tools

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go/encoding/cbor"
)

const cloudWatchService = "GraniteServiceVersion20100801"

// cloudWatch takes the CBOR that the Go client speaks, and asks moto in JSON.
type cloudWatch struct {
	moto string
}

func (c cloudWatch) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	output, err := c.answer(r)
	if err != nil {
		// A client error, so that the SDK reports it without retrying.
		writeCBOR(w, http.StatusBadRequest, cbor.Map{"__type": cbor.String("MotoError"), "message": cbor.String(err.Error())})
		return
	}
	writeCBOR(w, http.StatusOK, output)
}

func (c cloudWatch) answer(r *http.Request) (cbor.Map, error) {
	input, err := readCBOR(r)
	if err != nil {
		return nil, err
	}
	if r.PathValue("operation") == "GetMetricData" {
		return c.getMetricData(r, input)
	}
	return c.call(r, input)
}

// getMetricData asks for a few hundred periods at a time and joins the answers. moto's time
// grows with the square of the range: 14 days of minutes take it half a minute in one call.
func (c cloudWatch) getMetricData(r *http.Request, input cbor.Map) (cbor.Map, error) {
	start, err := cbor.AsTime(input["StartTime"])
	if err != nil {
		return nil, fmt.Errorf("StartTime: %w", err)
	}
	end, err := cbor.AsTime(input["EndTime"])
	if err != nil {
		return nil, fmt.Errorf("EndTime: %w", err)
	}
	window := windowSeconds(input)
	var starts []int64
	for from := start.Unix(); from < end.Unix(); from += window {
		starts = append(starts, from)
	}
	if input["ScanBy"] != cbor.String("TimestampAscending") {
		slices.Reverse(starts)
	}

	var joined cbor.List
	for _, from := range starts {
		input["StartTime"], input["EndTime"] = cbor.Uint(from), cbor.Uint(min(from+window, end.Unix()))
		output, err := c.call(r, input)
		if err != nil {
			return nil, err
		}
		results := list(output, "MetricDataResults")
		if joined == nil {
			joined = results
			continue
		}
		for i, result := range results {
			for _, field := range []string{"Timestamps", "Values"} {
				joined[i].(cbor.Map)[field] = append(list(joined[i], field), list(result, field)...)
			}
		}
	}
	return cbor.Map{"MetricDataResults": joined}, nil
}

// windowSeconds is a whole number of periods for each of a request's queries.
func windowSeconds(input cbor.Map) int64 {
	const periods = 360
	shortest := cbor.Uint(3600)
	for _, query := range list(input, "MetricDataQueries") {
		if period, ok := member(member(query, "MetricStat"), "Period").(cbor.Uint); ok {
			shortest = min(shortest, period)
		}
	}
	return periods * int64(shortest)
}

func (c cloudWatch) call(original *http.Request, input cbor.Map) (cbor.Map, error) {
	body, err := json.Marshal(toJSON(input))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(original.Context(), http.MethodPost, c.moto, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// moto reads the service and region from the signature, and does not verify it.
	request.Header.Set("Authorization", original.Header.Get("Authorization"))
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", cloudWatchService+"."+original.PathValue("operation"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("moto answered %s: %s", response.Status, body)
	}
	output := map[string]any{}
	if len(body) > 0 {
		if err := json.Unmarshal(body, &output); err != nil {
			return nil, fmt.Errorf("read moto's answer: %w", err)
		}
	}
	return toCBOR("", output).(cbor.Map), nil
}

func member(value cbor.Value, name string) cbor.Value {
	fields, _ := value.(cbor.Map)
	return fields[name]
}

func list(value cbor.Value, name string) cbor.List {
	items, _ := member(value, name).(cbor.List)
	return items
}

func readCBOR(r *http.Request) (cbor.Map, error) {
	reader := r.Body
	if r.Header.Get("Content-Encoding") == "gzip" {
		var err error
		if reader, err = gzip.NewReader(r.Body); err != nil {
			return nil, err
		}
	}
	body, err := io.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	value, err := cbor.Decode(body)
	if err != nil {
		return nil, err
	}
	return value.(cbor.Map), nil
}

func writeCBOR(w http.ResponseWriter, status int, value cbor.Value) {
	w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
	w.Header().Set("Content-Type", "application/cbor")
	w.WriteHeader(status)
	_, _ = w.Write(cbor.Encode(value)) // The client reports a broken connection.
}

// toJSON unwraps times, which both protocols give in seconds since 1970.
func toJSON(value cbor.Value) any {
	switch value := value.(type) {
	case cbor.Map:
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = toJSON(field)
		}
		return fields
	case cbor.List:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = toJSON(item)
		}
		return items
	case *cbor.Tag:
		return toJSON(value.Value)
	default:
		return value
	}
}

// toCBOR knows a time by its field's name, as JSON does not mark one.
func toCBOR(name string, value any) cbor.Value {
	switch value := value.(type) {
	case map[string]any:
		fields := make(cbor.Map, len(value))
		for name, field := range value {
			fields[name] = toCBOR(name, field)
		}
		return fields
	case []any:
		items := make(cbor.List, len(value))
		for i, item := range value {
			items[i] = toCBOR(name, item)
		}
		return items
	case float64:
		if strings.HasPrefix(name, "Timestamp") {
			const epochTime = 1
			return &cbor.Tag{ID: epochTime, Value: cbor.Float64(value)}
		}
		return cbor.Float64(value)
	case string:
		return cbor.String(value)
	case bool:
		return cbor.Bool(value)
	default:
		return &cbor.Nil{}
	}
}
