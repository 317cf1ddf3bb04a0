package awssource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// iamPrefixes turns the SDK's name for a service into the one that a policy uses, unless that is its lower case.
var iamPrefixes = map[string]string{
	"Application Auto Scaling": "application-autoscaling", "Resource Groups Tagging API": "tag",
	"Config Service": "config",
}

// explain words an error for the owner. It leaves out request ids and attempt counts, so
// that one cause reads the same for every table that it struck.
func explain(err error, principal string) string {
	call := innermostCall(err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errOutOfTime.Error()
	case call == nil:
		return err.Error()
	}
	action := actionOf(call)
	if unserved(err) {
		return action + " is not served at this endpoint"
	}
	refusal, answered := errors.AsType[smithy.APIError](err)
	if !answered {
		if status := statusOf(err); status >= http.StatusBadRequest {
			return fmt.Sprintf("%s failed: %d %s", action, status, http.StatusText(status))
		}
		cause := call.Err
		if unsent, found := errors.AsType[*url.Error](err); found {
			cause = unsent.Err
		} else if unsent, found := errors.AsType[*smithyhttp.RequestSendError](err); found {
			cause = unsent.Err
		}
		return fmt.Sprintf("%s failed: %v", action, cause)
	}
	said := strings.TrimSuffix(refusal.ErrorMessage(), ".")
	switch {
	case denied(err):
		return fmt.Sprintf("%s was denied %s: %s", principal, action, said)
	case expired(err):
		return fmt.Sprintf("the credentials of %s expired before %s", principal, action)
	case hasCode(err, "UnrecognizedClientException", "InvalidClientTokenId"):
		return fmt.Sprintf("%s did not accept the credentials of %s; is the region enabled for the account?",
			action, principal)
	default:
		return fmt.Sprintf("%s failed: %s: %s", action, refusal.ErrorCode(), said)
	}
}

// actionOf names a call as a policy would.
func actionOf(call *smithy.OperationError) string {
	if call.ServiceID == "Keyspaces" {
		return "cassandra:Select (" + call.OperationName + ")"
	}
	return cmp.Or(iamPrefixes[call.ServiceID], strings.ToLower(call.ServiceID)) + ":" + call.OperationName
}

// innermostCall finds the call that failed, which may be the AssumeRole behind another.
func innermostCall(err error) *smithy.OperationError {
	call, found := errors.AsType[*smithy.OperationError](err)
	if !found {
		return nil
	}
	return cmp.Or(innermostCall(call.Err), call)
}

func hasCode(err error, codes ...string) bool {
	refusal, answered := errors.AsType[smithy.APIError](err)
	return answered && slices.Contains(codes, refusal.ErrorCode())
}

func denied(err error) bool {
	return hasCode(err, "AccessDenied", "AccessDeniedException", "UnauthorizedOperation")
}

func throttled(err error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool()
}

func expired(err error) bool {
	return hasCode(err, "ExpiredToken", "ExpiredTokenException")
}

func gone(err error) bool {
	return hasCode(err, "ResourceNotFoundException")
}

// statusOf is the HTTP status of a failed call, or zero if it got no answer.
func statusOf(err error) int {
	if answer, found := errors.AsType[*smithyhttp.ResponseError](err); found {
		return answer.HTTPStatusCode()
	}
	return 0
}

// unserved reports whether the endpoint answered that it does not know the call.
func unserved(err error) bool {
	status := statusOf(err)
	return hasCode(err, "UnknownOperationException", "UnknownOperation", "InvalidAction", "NotImplemented") ||
		status == http.StatusNotImplemented || status == http.StatusNotFound && !gone(err)
}

// refused reports whether asking again, now or in the next run, would get the same answer.
func refused(err error) bool {
	return denied(err) || unserved(err)
}

func unresolved(err error) bool {
	lookup, found := errors.AsType[*net.DNSError](err)
	return found && lookup.IsNotFound
}
