package changeset

import "bytes"

// Unresolved returns those of the marked paths, which have conflict markers in the base, that still have them after change.
func Unresolved(marked []string, change []Entry) (paths []string) {
	changed := make(map[string][]byte, len(change))
	for _, entry := range change {
		changed[entry.Path] = entry.Data
	}
	for _, path := range marked {
		if data, touched := changed[path]; !touched || hasMarker(data) {
			paths = append(paths, path)
		}
	}
	return paths
}

// hasMarker passes over a row of equals signs, which also underlines headings.
func hasMarker(data []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		sign, _, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
		if string(sign) == "<<<<<<<" || string(sign) == ">>>>>>>" {
			return true
		}
	}
	return false
}
