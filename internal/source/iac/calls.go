package iac

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// verbs are the operations that change a table or its scaling, in the spelling of any SDK or command line.
const verbs = `((create|update|delete|restore|import)[-_]?(global[-_]?)?table|(update|delete)[-_]?keyspace|` +
	`register[-_]?scalable[-_]?target|(put|delete)[-_]?(scaling[-_]?policy|scheduled[-_]?action))`

const holdsCall = "holds a call that changes a table or its scaling, which tablefit cannot follow"

var (
	// changesTable matches any mention of those, and the permissions that take them in.
	changesTable = regexp.MustCompile(`(?i)` + verbs + `|(dynamodb|cassandra):(\*|(create|update|delete)\*|create$|` +
		`alter|drop)|DynamoDBFullAccess|application-autoscaling:\*`)
	// tableCall matches only a call, and not a permission, a name or a filter on events. Its forms are those of
	// Step Functions and Scheduler, Systems Manager, the AWS CLI, the SDKs, and AWS's own runbooks.
	tableCall = regexp.MustCompile(`(?i)aws-sdk:(dynamodb|keyspaces|applicationautoscaling):(de)?` + verbs +
		`|\bApi\W+(de)?` + verbs + `|\b(dynamodb|keyspaces|application-autoscaling)\W+(--\S+ \S+\s+)*(de)?` +
		strings.ReplaceAll(verbs, "[-_]?", "-") + `|(\.|new )(de)?` + verbs + `(_?(from|to|replica|command)\w*)?\(` +
		`|\bcqlsh\b|\bAWS\w*-(ChangeDDB|(Delete|Restore)DynamoDbTable\b|EnableDynamoDbAutoscaling)`)
	// cliCall is any command of the AWS CLI for tables.
	cliCall = regexp.MustCompile(`aws\s.*\b(dynamodb|keyspaces)\s+[a-z]+`)
)

// mentionsService is many times faster than a regular expression, which counts on a whole plan.
func mentionsService(text []byte) bool {
	return slices.ContainsFunc([]string{"ynamo", "YNAMO", "assandra", "eyspaces", "ChangeDDB", "cqlsh"},
		func(part string) bool { return bytes.Contains(text, []byte(part)) })
}

// callsOnTables reports whether a resource of any type holds a call that changes a table.
func callsOnTables(resource value) bool {
	var text []byte
	resource.rebuild(func(key string, child value) (string, value) {
		if strings.EqualFold(key, "description") {
			return "", value{}
		}
		return key, child
	}).has(func(part string) bool {
		text = append(append(text, part...), ' ')
		return false
	})
	return mentionsService(text) && tableCall.Match(text)
}

// mayRunOnTables takes a command or the input of a function, whose program may be out of sight.
func mayRunOnTables(text []byte) bool {
	return mentionsService(text) && (tableCall.Match(text) || !cliCall.Match(text))
}
