package githubtest

import (
	"fmt"
	"strconv"
	"strings"
)

// page renders the page of items that the call asks for, and links to the others.
func page[T any](c call, items []T, render func(T) object) []object {
	query := c.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	if size < 1 {
		size = 30
	}
	size = min(size, 100)
	last := max(1, (len(items)+size-1)/size)
	current, _ := strconv.Atoi(query.Get("page"))
	current = min(max(current, 1), last+1)

	var links []string
	link := func(number int, rel string) {
		query.Set("page", strconv.Itoa(number))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", c.origin, c.URL.EscapedPath(), query.Encode(), rel))
	}
	if current < last {
		link(current+1, "next")
		link(last, "last")
	}
	if current > 1 {
		link(current-1, "prev")
		link(1, "first")
	}
	if links != nil {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	rendered := []object{}
	for _, item := range items[min((current-1)*size, len(items)):min(current*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	return rendered
}
