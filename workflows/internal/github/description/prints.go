package description

import "slices"

// byPrints marks the most lines that stand in the order of the report's, so that a person's line which reads like one
// of ours is still theirs. Outside markers, a few such lines make no report.
func byPrints(lines, written []string, marked bool) []bool {
	var places []int
	var found []string
	for i, line := range lines {
		if sum := printOf(line); !blank(line) && slices.Contains(written, sum) {
			places, found = append(places, i), append(found, sum)
		}
	}
	// longest[i][j] is the length of the longest sequence that found[i:] and written[j:] share.
	longest := make([][]uint16, len(found)+1)
	for i := len(found); i >= 0; i-- {
		longest[i] = make([]uint16, len(written)+1)
		for j := len(written) - 1; j >= 0 && i < len(found); j-- {
			if found[i] == written[j] {
				longest[i][j] = longest[i+1][j+1] + 1
			} else {
				longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			}
		}
	}
	ours := make([]bool, len(lines))
	if !marked && !slices.Contains(found, written[0]) && int(longest[0][0])*2 < len(written) {
		return ours
	}
	for i, j := 0, 0; i < len(found) && j < len(written); {
		switch {
		case found[i] == written[j]:
			ours[places[i]] = true
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return ours
}
