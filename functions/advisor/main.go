// Command advisor is the scheduled Lambda function.
package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"
	"time"
	_ "time/tzdata" // Scheduled actions name time zones, and Lambda's image need not have their rules.

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/config"

	"tablefit/internal/advisor"
)

func main() {
	log := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	awsConfig, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Error("cannot load the AWS configuration", "error", err)
		os.Exit(1)
	}
	if memoryMB := lambdacontext.MemoryLimitInMB; memoryMB > 0 {
		debug.SetMemoryLimit(advisor.HeapLimit(memoryMB))
	}
	handler := advisor.Advisor{AWS: awsConfig, Environ: os.Environ(), Now: time.Now, Log: log, Console: os.Stderr}
	lambda.Start(handler.Handle)
}
