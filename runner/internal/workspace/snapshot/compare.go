package snapshot

// Compare measures work that was there already against Place.Against. That work is commit in a disposable place, and
// otherwise the checkout as Begin found it.
func (r *Repo) Compare(commit string) (*Changes, error) {
	if !r.Disposable {
		return r.changesTo(r.origin.Start)
	}
	if commit != r.origin.Base {
		if err := r.ownStore().exportCommit(commit, r.Shadow); err != nil {
			return nil, err
		}
	}
	return r.changesTo(commit)
}
