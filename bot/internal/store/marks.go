package store

import "context"

// Once reports whether this delivery is the first to ask for the name, as often as it asks. Prune forgets old names.
func (s *Store) Once(ctx context.Context, name, delivery string) (first bool, err error) {
	err = s.db.QueryRowContext(ctx, `
		INSERT INTO surehand_marks (name, delivery, marked_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING delivery = $2`, storable(name), delivery, now()).Scan(&first)
	return first, err
}
