package snapshot

import "strings"

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// covers reports whether set holds path, or one of its folders with a closing slash.
func covers(set map[string]bool, path string) bool {
	prefix := ""
	for part := range strings.SplitAfterSeq(path, "/") {
		if prefix += part; set[prefix] {
			return true
		}
	}
	return false
}
