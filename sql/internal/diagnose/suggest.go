package diagnose

import (
	"slices"
	"strings"
)

const (
	maxSuggestions = 3
	// maxNameBytes bounds the quadratic cost of comparing two names.
	maxNameBytes = 128
	// minPartBytes is the shortest name that is suggested for being the end of another.
	minPartBytes = 3
)

// Suggest returns a hint that names the candidates nearest to a misspelt name, or "".
func Suggest(name string, candidates []string) string {
	near := Nearest(name, candidates)
	if len(near) == 0 {
		return ""
	}
	return `did you mean "` + strings.Join(near, `" or "`) + `"?`
}

// Nearest returns the few candidates that are closest to name, if any is close enough to be meant.
func Nearest(name string, candidates []string) []string {
	if len(name) > maxNameBytes {
		return nil
	}
	name = strings.ToLower(name)
	allowed := max(1, len(name)/3)
	best := allowed
	var near []string
	for _, candidate := range candidates {
		if len(candidate) > maxNameBytes {
			continue
		}
		lower := strings.ToLower(candidate)
		d := distance(name, lower)
		if len(name) >= minPartBytes && strings.HasSuffix(lower, "_"+name) {
			d = min(d, allowed)
		}
		switch {
		case d >= len(name): // nothing in common
		case d < best:
			best, near = d, append(near[:0], candidate)
		case d == best && len(near) < maxSuggestions && !slices.Contains(near, candidate):
			near = append(near, candidate)
		}
	}
	return near
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	var older, previous, row [maxNameBytes*2 + 1]int // lower case may take more bytes
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous = previous, row
		row[0] = i
		for j := 1; j <= len(b); j++ {
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			row[j] = min(change, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
