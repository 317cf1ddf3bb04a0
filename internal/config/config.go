// Package config is the one registry of settings behind command-line flags, TABLEFIT_*
// environment variables and Lambda events. It holds every default and every check of a value.
//
// A new setting is a field of Config and an entry in registry.go. A new threshold is a field
// and an entry in recommender/thresholds.go. Flags, help and the manual follow from those.
package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"tablefit/advice"
	"tablefit/analyzer"
	"tablefit/internal/config/owner"
	"tablefit/recommender"
	"tablefit/recommender/fleet"
)

// Source says which tables to read, and how much of their metrics.
type Source struct {
	Filter   owner.Filter
	Services []analyzer.Service

	Days, LookBackDays int
	QuotaPercent       float64

	// Regions and Accounts are empty for those of the credentials. Regions may be AllRegions alone.
	Regions, Accounts    []string
	Organization         bool
	RoleName, ExternalID string
}

// AllRegions stands for every region that an account has enabled.
const AllRegions = "all"

// InAllRegions reports whether AWS has to be asked for the regions.
func (s Source) InAllRegions() bool {
	return slices.Contains(s.Regions, AllRegions)
}

// Config holds a value for every setting.
type Config struct {
	Source

	// GroupBy is account, region, the key of a tag, or empty.
	GroupBy string

	PriceFile       string
	LivePrices      bool
	DiscountPercent float64

	Reservations                 []fleet.Reservation
	SavingsPlans                 []advice.OwnedPlan
	ReservationSharing, FreeTier bool

	// Zone is nil if no time zone was given.
	Zone       *time.Location
	Peak       recommender.Peak
	Posture    advice.Posture
	Thresholds recommender.Thresholds
}

// Default returns every setting at its default.
func Default() Config {
	var c Config
	for _, setting := range Settings() {
		if err := setting.Set(&c, ""); err != nil {
			panic(fmt.Sprintf("the default of %s is not valid: %v", setting.Name, err))
		}
	}
	return c
}

// Equal reports whether two configurations mean the same, however they were spelled.
func (c Config) Equal(other Config) bool {
	return reflect.DeepEqual(c, other)
}

// Check refuses settings that are each valid but contradict one another.
func (c Config) Check() error {
	return owner.CheckPeak(c.Peak)
}

// CheckFleet refuses settings that suit one table but not a scan of many. Prewarming costs
// money and cannot be undone, so one table's launch must not be advised for every other.
func (c Config) CheckFleet() error {
	if (c.Peak.Rate.Read > 0 || c.Peak.Rate.Write > 0) && !c.Filter.Chooses() {
		return errors.New("peak-read and peak-write would apply to every table: " +
			"choose the tables with table, include or include-tags, or scale each table's own peak with peak-multiple")
	}
	return nil
}
