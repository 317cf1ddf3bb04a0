package pricebook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"tablefit/analyzer"
)

// Refresh returns the text of a new built-in table, from the Price List API. A region whose
// listing is absent or unusable keeps its present row and date, and is named in notes.
func Refresh(ctx context.Context, config aws.Config) (table string, notes []string, err error) {
	client, err := newClient(config, retry.DefaultMaxBackoff)
	if err != nil {
		return "", nil, err
	}
	rows := maps.Clone(builtinRows())
	listed := map[market][]product{}
	for where := range rows {
		listed[where] = nil
	}
	for _, service := range []analyzer.Service{analyzer.DynamoDB, analyzer.Keyspaces} {
		products, err := listProducts(ctx, client, market{service: service})
		if err != nil {
			return "", nil, err
		}
		for _, product := range products {
			if where := (market{service, product.Product.Attributes.RegionCode}); analyzer.IsRegion(where.region) {
				listed[where] = append(listed[where], product)
			}
		}
	}
	for _, where := range sortedMarkets(listed) {
		fresh, err := rowOf(where, listed[where])
		if _, missing := resolve([]row{fresh}, analyzer.Standard, 1); err == nil && len(missing) > 0 {
			err = lacking(missing...)
		}
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s is left as it was, because %v.", where, err))
			continue
		}
		rows[where] = fresh
	}
	if len(notes) == len(listed) {
		return "", notes, errors.New("the Price List had usable prices for no region")
	}
	return formatTable(rows), notes, nil
}

// formatTable needs no quoting: its cells are numbers, dates and checked codes.
func formatTable(rows map[market]row) string {
	var text strings.Builder
	text.WriteString(string(serviceColumn + "," + regionColumn + "," + dateColumn))
	for _, name := range awsColumns() {
		text.WriteString("," + string(name))
	}
	for _, where := range sortedMarkets(rows) {
		fmt.Fprintf(&text, "\n%s,%s,%s", where.service, where.region, rows[where].date)
		for _, name := range awsColumns() {
			text.WriteString(",")
			if rate, listed := rows[where].rates[name]; listed {
				text.WriteString(formatRate(rate))
			}
		}
	}
	return text.String() + "\n"
}
