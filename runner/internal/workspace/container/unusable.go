package container

// Unusable means that no container can run Surehand here. Its Cause alone is for where the host is no way out.
type Unusable struct{ Cause error }

func (u Unusable) Error() string {
	return u.Cause.Error() + ", or run without a sandbox with --image host"
}

func (u Unusable) Unwrap() error { return u.Cause }
