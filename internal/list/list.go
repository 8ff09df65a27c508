// Package list holds the operations on slices that package slices lacks. None
// changes its argument, and all keep the order of the items.
package list

import "slices"

// Map returns f of every item.
func Map[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// Filter returns the items to keep.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Groups gathers the items of equal key, in the order in which the keys first occur.
func Groups[T any, Key comparable](items []T, key func(T) Key) (groups [][]T) {
	index := map[Key]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}
