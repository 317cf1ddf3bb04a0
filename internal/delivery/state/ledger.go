package state

import (
	"context"

	"tablefit/internal/followup"
)

const ledgerKey = "state/results.json"

// Followed is the ledger, as read from the store.
type Followed struct {
	versioned
	followup.Ledger

	store *Store
	etag  string
}

// Followed reads the ledger. Its ScannedAt is zero if there is none yet.
func (s *Store) Followed(ctx context.Context) (Followed, error) {
	followed, etag, err := load[Followed](ctx, s, ledgerKey)
	followed.store, followed.etag = s, etag
	return followed, err
}

// Replace stores a new ledger, unless the stored one has changed since it was read.
func (f Followed) Replace(ctx context.Context, next followup.Ledger) error {
	return save(ctx, f.store, ledgerKey, Followed{versioned: versioned{Version}, Ledger: next}, f.etag)
}
