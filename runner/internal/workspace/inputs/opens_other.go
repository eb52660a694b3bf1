//go:build !linux

package inputs

// watchOpens sees nothing here. Containers are Linux.
func watchOpens(string, []string) (stop func() (opened map[string]bool, whole bool)) {
	return func() (map[string]bool, bool) { return nil, false }
}
