// Command regenerate rewrites the built-in price table from AWS's Price List API. Run it
// from the repository's root, with credentials that allow pricing:GetProducts.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/natefinch/atomic"

	"tablefit/internal/pricebook"
)

const tablePath = "internal/pricebook/builtin.csv"

func main() {
	if err := regenerate(context.Background(), os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "regenerate:", err)
		os.Exit(1)
	}
}

func regenerate(ctx context.Context, log io.Writer) error {
	if _, err := os.Stat(tablePath); err != nil {
		return fmt.Errorf("run this from the repository's root: %w", err)
	}
	awsConfig, err := config.LoadDefaultConfig(ctx)
	if err != nil {
		return fmt.Errorf("load the AWS configuration: %w", err)
	}
	table, notes, err := pricebook.Refresh(ctx, awsConfig)
	for _, note := range notes {
		fmt.Fprintln(log, note)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(tablePath, strings.NewReader(table))
}
