package githubtest

import (
	"fmt"
	"slices"
)

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func first[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

func must[T any, ID int | int64](found *T, what string, id ID) *T {
	if found == nil {
		panic(fmt.Sprintf("githubtest: there is no %s %d", what, id))
	}
	return found
}

// mapped gives nil for no items.
func mapped[T, U any](items []T, convert func(T) U) (list []U) {
	for _, item := range items {
		list = append(list, convert(item))
	}
	return list
}
