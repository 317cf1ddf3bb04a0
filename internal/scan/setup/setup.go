// Package setup turns settings into the parts of a scan, so that the command line and the
// Lambda are wired alike.
package setup

import (
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"tablefit/internal/config"
	"tablefit/internal/pricebook"
	"tablefit/internal/scan"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

// PriceBook has the built-in prices, the owner's file and the discount. It never uses the network.
func PriceBook(settings config.Config) (*pricebook.Book, error) {
	return pricebook.Open(pricebook.Options{File: settings.PriceFile, DiscountPercent: settings.DiscountPercent})
}

// Options say how to advise. Live prices are asked for with the credentials in live,
// so a run that must stay offline passes nil. LateNotes says where they were not to be had.
func Options(ctx context.Context, settings config.Config, now time.Time, live *aws.Config) (scan.Options, error) {
	book, err := PriceBook(settings)
	if err != nil {
		return scan.Options{}, err
	}
	if live != nil && settings.LivePrices {
		book = book.WithLive(ctx, *live)
	}
	options := scan.Options{
		Request: recommender.Request{
			Thresholds: settings.Thresholds, Posture: settings.Posture, Zone: settings.Zone, Days: settings.Days,
		},
		Prices: book,
		Holdings: fleet.Holdings{
			Reserved: settings.Reservations, Unshared: !settings.ReservationSharing, NoFreeTier: !settings.FreeTier,
			StatedPlans: settings.SavingsPlans, Thresholds: settings.Thresholds,
		},
		Now: now, GroupBy: settings.GroupBy, Filter: settings.Filter, LateNotes: book.Notes,
	}
	if settings.Peak != (recommender.Peak{}) {
		options.Request.Peaks = []recommender.Peak{settings.Peak}
	}
	// A run would find the same fault, but only after all its metrics were fetched and paid for.
	if err := options.Holdings.Check(book); err != nil {
		return scan.Options{}, fmt.Errorf("reservations: %w", err)
	}
	return options, nil
}
