package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline/plumbline"
)

// maxGrowth bounds how many times over a chain of copies may repeat a value.
// Thirty copies that each take in the one before would fill any memory.
const maxGrowth = 512

// A copying is a replacement, or a copy or move in a JSON patch.
type copying struct {
	from place
	to   []place
	at   plumbline.Position
}

// A place is a field of the objects of one kind, or of any if kind is not plain.
type place struct {
	kind    string
	steps   []string
	appends bool // a write adds to the value that is there
}

// growth holds, for each place copied to, the most copies of any one original
// value that it can hold.
type growth struct {
	writes      []write
	ignoreKinds bool
}

type write struct {
	place
	copies int
}

// add records a copying, and reports whether growth is still within bounds.
func (g *growth) add(copied copying) bool {
	copies := g.copiesIn(copied.from)
	for _, to := range copied.to {
		each := copies
		if slices.ContainsFunc(to.steps, matchesMany) && len(copied.from.steps) < len(to.steps) && g.overlap(copied.from, to) {
			each *= 32 // a list goes into each of its own items
		}
		if each > maxGrowth {
			return false
		}
		g.record(to, each)
	}
	return true
}

// copiesIn adds up the writes inside a place, and takes the largest around it.
func (g *growth) copiesIn(from place) int {
	inside, around := 0, 1
	for _, earlier := range g.writes {
		switch {
		case !g.overlap(from, earlier.place):
		case len(earlier.steps) > len(from.steps) && slices.ContainsFunc(earlier.steps[len(from.steps):], matchesMany):
			inside += 4 * earlier.copies
		case len(earlier.steps) > len(from.steps) || earlier.appends || isInsertion(earlier.steps):
			inside += earlier.copies
		default:
			around = max(around, earlier.copies)
		}
		inside = min(inside, maxGrowth)
	}
	return inside + around
}

func (g *growth) record(to place, copies int) {
	for i := range g.writes {
		earlier := &g.writes[i]
		if earlier.kind != to.kind || earlier.appends != to.appends || !slices.Equal(earlier.steps, to.steps) {
			continue
		}
		if to.appends || isInsertion(to.steps) {
			copies = min(copies+earlier.copies, maxGrowth)
		}
		earlier.copies = max(earlier.copies, copies)
		return
	}
	g.writes = append(g.writes, write{to, copies})
}

// overlap reports whether one place may be, or lie inside, the other.
func (g *growth) overlap(a, b place) bool {
	for i := range min(len(a.steps), len(b.steps)) {
		if strings.TrimSpace(a.steps[i]) != strings.TrimSpace(b.steps[i]) && (!isListStep(a.steps[i]) || !isListStep(b.steps[i])) {
			return false
		}
	}
	return g.ignoreKinds || a.kind == b.kind || !isPlainName(a.kind) || !isPlainName(b.kind)
}

func matchesMany(step string) bool { return step == "*" || strings.HasPrefix(step, "[") }

func isListStep(step string) bool {
	step = strings.TrimSpace(step)
	_, err := strconv.Atoi(step)
	return err == nil || step == "-" || matchesMany(step)
}

func isInsertion(steps []string) bool {
	return len(steps) > 0 && isListStep(steps[len(steps)-1]) && !matchesMany(steps[len(steps)-1])
}
