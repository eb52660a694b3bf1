package snapshot

func setOf(members []string) map[string]bool {
	set := make(map[string]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

// covers reports whether set has path, or one of its folders with a closing slash.
func covers(set map[string]bool, path string) bool {
	for at := range len(path) {
		if path[at] == '/' && set[path[:at+1]] {
			return true
		}
	}
	return set[path]
}
