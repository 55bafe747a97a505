// Package nearest finds the known name that a misspelt one was meant to be.
package nearest

import (
	"strconv"
	"strings"
)

// Of returns the candidate fewest edits away from name, ignoring case, or ""
// if there are none. Ties go to the smaller candidate, so order is irrelevant.
func Of[S ~string](name S, candidates []S) S {
	var best S
	bestDistance := -1
	typed := folded(string(name))
	for _, candidate := range candidates {
		d := distance(typed, folded(string(candidate)))
		if bestDistance < 0 || d < bestDistance || d == bestDistance && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Remedy words the remedy for an unknown name. It suggests the nearest
// candidate, and lists them all when they are few.
func Remedy[S ~string](name S, candidates []S) string {
	const mostListed = 8
	if len(candidates) == 0 {
		return "remove it"
	}
	suggestion := "did you mean " + strconv.Quote(string(Of(name, candidates))) + "?"
	if len(candidates) == 1 || len(candidates) > mostListed {
		return suggestion
	}
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = strconv.Quote(string(candidate))
	}
	return suggestion + " The choices are " + strings.Join(names, ", ")
}

// folded also cuts the name short, since distance is quadratic.
func folded(name string) []rune {
	const longest = 256
	return []rune(strings.ToLower(name[:min(len(name), longest)]))
}

// distance counts insertions, deletions, substitutions and adjacent swaps.
func distance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range current {
		current[j] = j
	}
	for i := range a {
		older, previous, current = previous, current, older
		current[0] = i + 1
		for j := range b {
			substitution := previous[j]
			if a[i] != b[j] {
				substitution++
			}
			current[j+1] = min(substitution, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
	}
	return current[len(b)]
}
