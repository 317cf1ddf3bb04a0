// Command slack is the Lambda function that posts digests to a Slack incoming webhook.
//
// Subscribe it to the JSON topic. Set exactly one of these to a name or an ARN:
//
//	TABLEFIT_SLACK_WEBHOOK_PARAMETER  a Parameter Store parameter; needs ssm:GetParameter
//	TABLEFIT_SLACK_WEBHOOK_SECRET     a Secrets Manager secret; needs secretsmanager:GetSecretValue
//
// A value encrypted with the owner's own KMS key also needs kms:Decrypt on that key.
//
// A digest that cannot be posted fails the invocation. SNS invokes asynchronously, so Lambda
// tries twice more and then hands the event to the function's on-failure destination, which
// should be a queue with an alarm. The function waits out Slack's Retry-After for as long as
// its own timeout allows; two minutes is enough.
package main

import (
	"context"
	"fmt"
	"net/http"
	"os"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"

	"tablefit/internal/slack"
)

// main sets up within the invocation, so that a wrong setting fails it with its own message
// and the digest reaches the dead-letter queue with that cause.
func main() {
	lambda.Start(func(ctx context.Context, event events.SNSEvent) error {
		awsConfig, err := config.LoadDefaultConfig(ctx)
		if err != nil {
			return fmt.Errorf("load the AWS configuration: %w", err)
		}
		function, err := slack.New(awsConfig, http.DefaultTransport, slack.Options{
			Parameter: os.Getenv(slack.ParameterVariable), Secret: os.Getenv(slack.SecretVariable),
		})
		if err != nil {
			return err
		}
		return function.Handle(ctx, event)
	})
}
