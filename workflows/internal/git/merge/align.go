package merge

import "slices"

const (
	gone = -1
	// maxEdits bounds the memory of one comparison to about 32 MB. Lines that only one text has do not count.
	maxEdits = 4000
)

// kept tells for each line of before which line of after it is, where all shortest diffs agree on that. Others are gone.
// go-git's diff will not do: it gives one diff of many, and only a clock bounds it.
func (m *merger) kept(before, after []string) []int {
	positions := slices.Repeat([]int{gone}, len(before))
	if m.steps > maxSteps {
		return positions
	}
	ids := map[string]int{}
	for _, line := range before {
		ids[line] = 0
	}
	var a, b []numbered
	for at, line := range after {
		if id, shared := ids[line]; shared {
			if id == 0 {
				id, ids[line] = at+1, at+1
			}
			b = append(b, numbered{id, at})
		}
	}
	for at, line := range before {
		if id := ids[line]; id != 0 {
			a = append(a, numbered{id, at})
		}
	}
	search := search{a: a, b: b}
	if !search.run(&m.steps) {
		return positions
	}
	early, late := search.path(true), search.path(false)
	for x, y := range early {
		if y != gone && y == late[x] {
			positions[a[x].at] = b[y].at
		}
	}
	return positions
}

// numbered is a line that both texts have. Equal lines have the same id.
type numbered struct{ id, at int }

// search is Myers' search for the fewest edits from a to b.
type search struct {
	a, b []numbered
	// rounds[d] holds, for the diagonals x-y = -d, -d+2 ... d, how far into a one can come with d edits.
	rounds [][]int32
}

func (s *search) reach(edits, diagonal int) int {
	if edits < 0 || diagonal < -edits || diagonal > edits {
		return -1
	}
	return int(s.rounds[edits][(diagonal+edits)/2])
}

// run reports whether it reached the end within the limits.
func (s *search) run(steps *int) bool {
	for edits := 0; edits <= maxEdits; edits++ {
		round := make([]int32, edits+1)
		for i := range round {
			diagonal := 2*i - edits
			x := max(s.reach(edits-1, diagonal+1), s.reach(edits-1, diagonal-1)+1)
			for *steps++; x < len(s.a) && x-diagonal < len(s.b) && s.a[x].id == s.b[x-diagonal].id; *steps++ {
				x++
			}
			if x >= len(s.a) && x-diagonal >= len(s.b) {
				return true
			}
			round[i] = int32(x)
			if *steps > maxSteps {
				return false
			}
		}
		s.rounds = append(s.rounds, round)
	}
	return false
}

// path walks back along one of the two outermost shortest diffs, between which all others lie.
// It tells for each line of a which line of b it is.
func (s *search) path(deleteFirst bool) []int {
	matches := slices.Repeat([]int{gone}, len(s.a))
	for x, y, edits := len(s.a), len(s.b), len(s.rounds); x > 0 && y > 0; {
		canDelete, canInsert := s.reach(edits-1, x-y-1) >= x-1, s.reach(edits-1, x-y+1) >= x
		same := s.a[x-1].id == s.b[y-1].id
		switch {
		case canDelete && (deleteFirst || !canInsert && !same):
			x, edits = x-1, edits-1
		case canInsert && (!deleteFirst || !same):
			y, edits = y-1, edits-1
		default:
			x, y = x-1, y-1
			matches[x] = y
		}
	}
	return matches
}
