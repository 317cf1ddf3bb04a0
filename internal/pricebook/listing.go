package pricebook

import (
	"fmt"

	"tablefit/analyzer"
)

// Listing is the live rates of one service and region, as a snapshot stores them.
type Listing struct {
	Service analyzer.Service `json:"service"`
	Region  string           `json:"region"`
	Date    string           `json:"date"`
	// Rates are named as the columns of a prices file.
	Rates map[column]float64 `json:"rates"`
}

// Listing returns the live rates that the book uses there, if it uses any.
func (b *Book) Listing(service analyzer.Service, region string) (Listing, bool) {
	live := b.live.row(market{service, region})
	return Listing{Service: service, Region: region, Date: live.date, Rates: live.rates}, len(live.rates) > 0
}

// Restore has the book use a listing as if it had just been fetched.
func (b *Book) Restore(listing Listing) error {
	where := market{listing.Service, listing.Region}
	for name, rate := range listing.Rates {
		if err := checkPlausible(name, rate); err != nil {
			return fmt.Errorf("the prices of %s: %w", where, err)
		}
	}
	b.live.mutex.Lock()
	defer b.live.mutex.Unlock()
	b.live.rows[where] = row{source: liveSource, date: listing.Date, rates: listing.Rates}
	return nil
}
