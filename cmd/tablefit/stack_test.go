package main

import (
	"fmt"
	"html"
	"net/http"

	"tablefit/test/fakeaws"
)

// shopStack answers for one stack, Shop, whose resource Orders is the table orders.
func shopStack(template string) http.HandlerFunc {
	results := map[string]string{
		"DescribeStacks": `<Stacks><member><StackName>Shop</StackName>
			<StackId>arn:aws:cloudformation:us-east-1:` + fakeaws.Account + `:stack/Shop/1</StackId>
			<Parameters><member><ParameterKey>Reads</ParameterKey>
			<ParameterValue>1500</ParameterValue></member></Parameters>
			</member></Stacks>`,
		"ListStackResources": `<StackResourceSummaries><member><LogicalResourceId>Orders</LogicalResourceId>
			<PhysicalResourceId>orders</PhysicalResourceId></member></StackResourceSummaries>`,
		"ListStacks":  "<StackSummaries><member><StackName>Shop</StackName></member></StackSummaries>",
		"GetTemplate": "<TemplateBody>" + html.EscapeString(template) + "</TemplateBody>",
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("StackName") != "Shop" && r.FormValue("Action") != "ListStacks" {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>ValidationError</Code>
				<Message>Stack with that id does not exist</Message></Error></ErrorResponse>`)
			return
		}
		action := r.FormValue("Action")
		fmt.Fprintf(w, "<%[1]sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, results[action])
	}
}
