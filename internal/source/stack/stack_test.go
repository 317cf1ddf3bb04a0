package stack_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/source/iac"
	"tablefit/internal/source/stack"
)

// silence answers no request, and opens no connection.
type silence struct{}

func (silence) Do(request *http.Request) (*http.Response, error) {
	<-request.Context().Done()
	return nil, request.Context().Err()
}

func TestCallThatIsNeverAnsweredEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		comparer := stack.Comparer{AWS: aws.Config{
			Region: "us-east-1", HTTPClient: silence{}, BaseEndpoint: new("http://127.0.0.1"),
		}}
		template, start := stack.Template{File: stack.Empty("shop.yaml"), Stack: "Shop"}, time.Now()
		_, err := comparer.Tables(t.Context(), template, iac.Options{Region: "us-east-1"})
		// Three attempts of 15 seconds, and two pauses of at most 5, on the test's own clock.
		if waited := time.Since(start); err == nil || !strings.Contains(err.Error(), "no answer within 15s") ||
			waited > 55*time.Second {
			t.Errorf("after %v: %v", waited, err)
		}
	})
}
