package store

import (
	"context"
	"strings"
)

// Release takes back a delivery's claim to a key, so that a request which started nothing uses up no cap.
func (s *Store) Release(ctx context.Context, d Delivery, key string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM surehand_claims WHERE repository = $1 AND key = $2 AND delivery = $3`,
		strings.ToLower(d.Repository), storable(key), d.ID)
	return err
}
