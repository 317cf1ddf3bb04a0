package report

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"tablefit/advice"
)

func TestJSONByTableIsWhatEncodingTheWholeGives(t *testing.T) {
	t.Parallel()
	lookalike := "\n  \"tables\": ["
	for count := range 4 {
		whole := Report{Group: lookalike, Groups: []Group{{}}, Notes: []string{lookalike}}
		whole.Tables = make([]advice.Recommendation, count)
		for i := range whole.Tables {
			whole.Tables[i].Name = strings.Repeat("<a>", i)
		}
		want, err := json.MarshalIndent(whole, "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		if err := whole.WriteJSON(&got); err != nil || got.String() != string(want)+"\n" {
			t.Errorf("%d tables: error %v, got\n%s\nwant\n%s", count, err, &got, want)
		}
	}
}

func TestJSONReportsAFailedWrite(t *testing.T) {
	t.Parallel()
	reader, writer := io.Pipe()
	_ = reader.Close()
	whole := Report{Tables: make([]advice.Recommendation, 100)}
	if err := whole.WriteJSON(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the pipe's error", err)
	}
}
