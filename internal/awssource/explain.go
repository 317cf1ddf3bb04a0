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

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

const widenSelect = ". By default the stack grants it on the system keyspaces alone, because it also reads rows; " +
	"the template parameter KeyspacesSelectAllTables widens it"

// iamPrefixes turns the SDK's name for a service into the one that a policy uses.
var iamPrefixes = map[string]string{
	"DynamoDB": "dynamodb", "CloudWatch": "cloudwatch", "STS": "sts", "Organizations": "organizations",
	"Application Auto Scaling": "application-autoscaling", "Resource Groups Tagging API": "tag",
}

// explain words an error for the owner. It leaves out request ids and attempt counts, so
// that one cause reads the same for every table that it struck.
func explain(err error, principal string) string {
	call := innermostCall(err)
	action := "a call"
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return errOutOfTime.Error()
	case call == nil:
		return err.Error()
	case call.ServiceID == "Keyspaces":
		action = "cassandra:Select (" + call.OperationName + ")"
	case call.ServiceID != "":
		action = cmp.Or(iamPrefixes[call.ServiceID], call.ServiceID) + ":" + call.OperationName
	}
	refusal, answered := errors.AsType[smithy.APIError](err)
	if !answered {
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
	case denied(err) && call.ServiceID == "Keyspaces":
		return fmt.Sprintf("%s was denied %s: %s%s", principal, action, said, widenSelect)
	case denied(err):
		return fmt.Sprintf("%s was denied %s: %s", principal, action, said)
	case expired(err):
		return fmt.Sprintf("the credentials of %s expired before %s", principal, action)
	case hasCode(err, "UnrecognizedClientException", "InvalidClientTokenId"):
		return fmt.Sprintf("%s did not accept the credentials of %s; is the region enabled for the account?", action, principal)
	default:
		return fmt.Sprintf("%s failed: %s: %s", action, refusal.ErrorCode(), said)
	}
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

func expired(err error) bool {
	return hasCode(err, "ExpiredToken", "ExpiredTokenException")
}

func gone(err error) bool {
	return hasCode(err, "ResourceNotFoundException")
}

// noEndpoint reports whether a service has no address, or none that knows its calls.
func noEndpoint(err error) bool {
	if lookup, found := errors.AsType[*net.DNSError](err); found {
		return lookup.IsNotFound
	}
	answer, found := errors.AsType[*smithyhttp.ResponseError](err)
	return found && (answer.HTTPStatusCode() == http.StatusNotFound || answer.HTTPStatusCode() == http.StatusNotImplemented)
}
