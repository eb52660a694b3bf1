package changeset

import "bytes"

// maxDiffEffort is about a second of comparing, for a whole change set. It counts steps and not time, so that the
// same change always gets the same report.
const maxDiffEffort = 200_000_000

// lineCounter counts added and removed lines as git diff --numstat does.
type lineCounter struct{ effort int }

func (c *lineCounter) count(before, after []byte) (added, removed int) {
	kept := 0
	if len(before) > 0 && len(after) > 0 {
		kept = c.common(before, after)
	}
	return countLines(after) - kept, countLines(before) - kept
}

func countLines(data []byte) int {
	n := bytes.Count(data, []byte("\n"))
	if len(data) > 0 && data[len(data)-1] != '\n' {
		n++
	}
	return n
}

// common returns how many lines the two texts keep in order. When the effort runs out, order is ignored.
func (c *lineCounter) common(before, after []byte) int {
	ids := map[string]int32{}
	var a, b []int32
	for line := range bytes.Lines(before) {
		id, known := ids[string(line)]
		if !known {
			id = int32(len(ids))
			ids[string(line)] = id
		}
		a = append(a, id)
	}
	// A line that only one side has cannot be kept. Dropping those makes most rewrites trivial.
	inAfter := make([]int, len(ids))
	for line := range bytes.Lines(after) {
		if id, known := ids[string(line)]; known {
			inAfter[id]++
			// The cap bounds memory on a huge file of repeated lines.
			if len(b) < 2*MaxBeforeBytes {
				b = append(b, id)
			}
		}
	}
	shared := a[:0]
	for _, id := range a {
		if inAfter[id] > 0 {
			shared = append(shared, id)
		}
	}
	if edits, ok := c.distance(shared, b); ok {
		return (len(shared) + len(b) - edits) / 2
	}
	kept := 0
	for _, id := range shared {
		inAfter[id]--
		if inAfter[id] >= 0 {
			kept++
		}
	}
	return kept
}

// distance returns the fewest insertions and deletions that turn a into b, by Myers' algorithm.
func (c *lineCounter) distance(a, b []int32) (edits int, ok bool) {
	most := min(len(a)+len(b), 10_000)
	// reach[middle+k] is how far into a the best path on diagonal k has come.
	reach, middle := make([]int, 2*most+3), most+1
	for d := 0; d <= most && c.effort > 0; d++ {
		for k := -d; k <= d && c.effort > 0; k += 2 {
			x := reach[middle+k+1]
			if k == d && d > 0 || k > -d && reach[middle+k-1] >= x {
				x = reach[middle+k-1] + 1
			}
			for c.effort--; x < len(a) && x-k < len(b) && a[x] == b[x-k]; c.effort-- {
				x++
			}
			if x >= len(a) && x-k >= len(b) {
				return d, true
			}
			reach[middle+k] = x
		}
	}
	return 0, false
}
