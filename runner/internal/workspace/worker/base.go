package worker

import (
	"context"

	"github.com/surehand-dev/surehand/runner/changeset"
	"github.com/surehand-dev/surehand/runner/internal/workspace/snapshot"
)

// Listing has every path of the base, with the name of its object as Data.
func (c *Client) Listing(ctx context.Context) ([]changeset.Entry, error) {
	raw, err := callListing.invoke(ctx, c, none{}, callTime, maxListReply)
	return fromRaw(raw), err
}

// Blob reads an object of the Listing.
func (c *Client) Blob(ctx context.Context, object string) (snapshot.Blob, error) {
	return callBlob.invoke(ctx, c, object, callTime, maxListReply)
}
