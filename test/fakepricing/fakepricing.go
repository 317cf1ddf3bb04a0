// Package fakepricing answers the Price List API's GetProducts, for tests that run the real
// SDK client. Its catalogue has the awkward shapes of the real one.
package fakepricing

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	// Target is the X-Amz-Target header of the one call that the fake answers.
	Target = "AWSPriceListService.GetProducts"
	// Action is the IAM action that the call needs.
	Action = "pricing:GetProducts"

	// pageSize is below what clients ask for, as AWS's may be, so that every region pages.
	pageSize = 10
)

// Server is an http.Handler. Set its fields before it serves.
type Server struct {
	Products []Product
	// Denied makes every call fail as it does without the IAM action.
	Denied bool

	mutex sync.Mutex
	calls []Call
}

// Call is one request that the fake received.
type Call struct {
	ServiceCode string
	// SigningRegion is the region of the endpoint that the client meant to call.
	SigningRegion string
}

// New returns a fake that lists both services in each region, at us-east-1's prices.
func New(regions ...string) *Server {
	server := &Server{}
	for _, region := range regions {
		server.Products = slices.Concat(server.Products, DynamoDB(region, 1), Keyspaces(region, 1))
	}
	return server
}

// Calls lists the requests so far.
func (s *Server) Calls() []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.calls)
}

type filter struct{ Type, Field, Value string }

type answer struct {
	PriceList []string
	NextToken string `json:",omitempty"`
	Error     string `json:"__type,omitempty"`
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page := s.answer(r)
	w.Header().Set("Content-Type", "application/x-amz-json-1.1")
	if page.Error != "" {
		w.WriteHeader(http.StatusBadRequest)
	}
	// A failed write means that the client has gone.
	_ = json.NewEncoder(w).Encode(page)
}

func (s *Server) answer(r *http.Request) answer {
	var request struct {
		ServiceCode, NextToken string
		Filters                []filter
	}
	if r.Header.Get("X-Amz-Target") != Target || json.NewDecoder(r.Body).Decode(&request) != nil {
		return answer{Error: "UnknownOperationException"}
	}
	call := Call{ServiceCode: request.ServiceCode}
	// The header holds Credential=KEY/DATE/REGION/SERVICE/aws4_request.
	if scope := strings.Split(r.Header.Get("Authorization"), "/"); len(scope) > 2 {
		call.SigningRegion = scope[2]
	}
	s.mutex.Lock()
	s.calls = append(s.calls, call)
	s.mutex.Unlock()
	if s.Denied {
		return answer{Error: "AccessDeniedException"}
	}

	matching := slices.DeleteFunc(slices.Clone(s.Products), func(p Product) bool {
		return p.ServiceCode != request.ServiceCode || slices.ContainsFunc(request.Filters, func(f filter) bool {
			return f.Type != "TERM_MATCH" || p.Product.Attributes[f.Field] != f.Value
		})
	})
	first, err := strconv.Atoi("0" + request.NextToken)
	if err != nil || first > len(matching) {
		return answer{Error: "InvalidNextTokenException"}
	}
	var page answer
	if len(matching) > first+pageSize {
		matching, page.NextToken = matching[:first+pageSize], strconv.Itoa(first+pageSize)
	}
	for _, product := range matching[first:] {
		document, err := json.Marshal(product)
		if err != nil {
			return answer{Error: "InternalErrorException"}
		}
		page.PriceList = append(page.PriceList, string(document))
	}
	return page
}
