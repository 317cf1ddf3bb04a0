package iac

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// verbs are the operations that change a table or its scaling, in the spelling of any SDK or command line.
const verbs = `((create|update|delete|restore|import)[-_]?(global[-_]?)?table|(update|delete)[-_]?keyspace|` +
	`(de)?register[-_]?scalable[-_]?target|(put|delete)[-_]?(scaling[-_]?policy|scheduled[-_]?action))`

const holdsCall = "holds a call that changes a table or its scaling, which tablefit cannot follow"

var (
	// changesTable matches any mention of those, and the permissions that take them in.
	changesTable = regexp.MustCompile(`(?im)` + verbs + `|(dynamodb|cassandra):(\*|(create|update|delete)\*|create$|` +
		`alter|drop)|application-autoscaling:\*|^Action\n\*|DynamoDB(FullAccess|Reconfigure|Restore)|` +
		`(Administrator|PowerUser|KeyspacesFull)Access`)
	// tableCall matches only a call, and not a permission, a name or a filter on events.
	tableCall = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`(aws-sdk:(dynamodb|keyspaces|applicationautoscaling):|:dynamodb:action/|\bApi\W+)` + verbs,
		`\b(dynamodb|keyspaces|application-autoscaling)[\s"',]+(--\S+\s+\S+\s+)*` + strings.ReplaceAll(verbs, "[-_]?", "-"),
		`(\.|new )` + verbs + `(_?(from|to|replica|command)\w*)?\(|\.Table\([^)]*\)\.(update|delete)\(|\bcqlsh\b`,
		`\bAWS\w*-(ChangeDDB|(Delete|Restore)DynamoDbTable\b|EnableDynamoDbAutoscaling)`,
	}, "|"))
	// local is a command for DynamoDB Local.
	local = regexp.MustCompile(`[^\n;&]*--endpoint-url\W+http://(localhost|127\.0\.0\.1)[^\n;&]*`)
	// prose are the keys of what is only shown to people.
	prose = regexp.MustCompile(`(?i)description$|^dashboard_?body$|^tags$`)
)

// mentionsService is many times faster than a regular expression, which counts on a whole plan.
func mentionsService(text []byte) bool {
	return slices.ContainsFunc([]string{"ynamo", "YNAMO", "assandra", "eyspaces", "ChangeDDB", "cqlsh"},
		func(part string) bool { return bytes.Contains(text, []byte(part)) })
}

func withoutProse(v value) value {
	return v.rebuild(func(key string, child value) (string, value) {
		if prose.MatchString(key) {
			return "", value{}
		}
		return key, child
	})
}

// lines has a line for each key and each text of some values.
func lines(values ...value) string {
	var text strings.Builder
	value{items: values}.has(func(part string) bool {
		text.WriteString(part + "\n")
		return false
	})
	return text.String()
}

// callsOnTables reports whether a program or a definition holds a call that changes a table.
func callsOnTables(text string) bool {
	joined := strings.NewReplacer("\\\n", " ", "\\\r\n", " ")
	return mentionsService([]byte(text)) && tableCall.MatchString(local.ReplaceAllString(joined.Replace(text), ""))
}
