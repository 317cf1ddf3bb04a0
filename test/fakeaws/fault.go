package fakeaws

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// Kind is a way in which a call goes wrong.
type Kind string

// Faults of any call.
const (
	Denied           Kind = "denied"
	Throttled        Kind = "throttled"
	ServerError      Kind = "server error"
	ExpiredToken     Kind = "expired token"
	RegionNotEnabled Kind = "region not enabled"
	UnknownOperation Kind = "unknown operation"
	// Dropped closes the connection before the answer, and CutShort halfway through it.
	Dropped  Kind = "dropped"
	CutShort Kind = "cut short"
	// Hang holds the answer back until the caller gives up.
	Hang Kind = "hang"
)

// Faults of calls that page.
const (
	// EmptyPage answers with nothing but a fresh token for the same place.
	EmptyPage Kind = "empty page"
	// EndlessPages answers with the first page and a fresh token each time.
	EndlessPages Kind = "endless pages"
	// RepeatingToken answers with nothing but the same token each time.
	RepeatingToken Kind = "repeating token"
)

// Faults of the GetMetricData series that Fault.Series picks.
const (
	// PartialData gives half of a series and no token for the rest.
	PartialData   Kind = "PartialData"
	InternalError Kind = "InternalError"
	Forbidden     Kind = "Forbidden"
	// SeriesMissing leaves a series out of the answer.
	SeriesMissing Kind = "series missing"
	// SeriesEmpty calls a series complete but gives none of its points.
	SeriesEmpty Kind = "series empty"
	// SeriesNegative gives values that no rate can have.
	SeriesNegative Kind = "series negative"
)

// Fault spoils the calls that match it. An empty condition matches every call.
type Fault struct {
	Kind Kind
	// Action and Operation match as in Call: "cassandra:Select", "GetTable".
	Action, Operation string
	Account, Region   string
	// Mentions is text that the call's Input must hold, such as a table's name.
	Mentions string
	// Series matches the GetMetricData calls that have such a query.
	Series func(Query) bool
	// After lets so many matching calls pass first, and Times ends the fault after so many.
	After, Times int
	// Before runs ahead of the answer, for instance to delete a table in mid-scan.
	Before func()

	hits int
}

type injected struct {
	Fault
	seen int
}

// Inject adds a fault. A call meets the first one that matches it.
func (s *Server) Inject(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = append(s.faults, &injected{Fault: fault})
}

// Heal removes all faults.
func (s *Server) Heal() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.faults = nil
}

func (s *Server) faultFor(call *Call) Fault {
	queries := queriesOf(call)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	call.Queries = queries
	for _, fault := range s.faults {
		if !fault.matches(call) {
			continue
		}
		fault.seen++
		if fault.seen > fault.After && (fault.Times == 0 || fault.hits < fault.Times) {
			fault.hits++
			return fault.Fault
		}
	}
	return Fault{}
}

func (f Fault) matches(call *Call) bool {
	picked := f.Series == nil
	for _, query := range call.Queries {
		picked = picked || f.Series(query)
	}
	return picked && strings.Contains(call.Input, f.Mentions) &&
		cmp.Or(f.Action, call.Action) == call.Action && cmp.Or(f.Operation, call.Operation) == call.Operation &&
		cmp.Or(f.Account, call.Account) == call.Account && cmp.Or(f.Region, call.Region) == call.Region
}

func (k Kind) refusal(call *Call) *apiError {
	switch k {
	case Denied:
		code := "AccessDeniedException"
		switch call.Service {
		case "cloudwatch", "sts", "s3":
			code = "AccessDenied"
		case "sns":
			code = "AuthorizationError"
		}
		return &apiError{http.StatusForbidden, code, "No policy allows this call"}
	case Throttled:
		return &apiError{http.StatusBadRequest, "ThrottlingException", "Rate exceeded"}
	case ServerError:
		return &apiError{http.StatusInternalServerError, "InternalFailure", "Something went wrong"}
	case ExpiredToken:
		return &apiError{
			http.StatusForbidden, "ExpiredTokenException", "The security token included in the request is expired",
		}
	case RegionNotEnabled:
		return &apiError{
			http.StatusForbidden, "UnrecognizedClientException",
			"The security token included in the request is invalid",
		}
	case UnknownOperation:
		return &apiError{
			http.StatusNotFound, "UnknownOperationException",
			fmt.Sprintf("%s:%s is not served here", call.Service, call.Operation),
		}
	default:
		return nil
	}
}

func (s *Server) breakConnection(w http.ResponseWriter, r *http.Request, kind Kind) bool {
	if kind != Hang && kind != Dropped {
		return false
	}
	if kind == Hang {
		select {
		case <-r.Context().Done():
		case <-s.closing:
		}
	}
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = connection.Close()
	}
	return true
}
