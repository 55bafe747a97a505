package document

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/problem"
)

// A tally holds the checks that the YAML and JSON parsers share.
type tally struct {
	file              string
	values, maxValues int
	// stopped is set once a limit is passed; the parser then unwinds.
	stopped  bool
	problems problem.List
	// repeats are reported last, when the paths to them can be found.
	repeats []repeat
}

type repeat struct {
	key                     string
	line, column, firstLine int32
}

func newTally(file string, options Options) *tally {
	return &tally{file: file, maxValues: cmp.Or(options.MaxValues, MaxValues)}
}

func (t *tally) at(line, column int32) plumbline.Position {
	return plumbline.Position{File: t.file, Line: int(line), Column: int(column)}
}

// admit counts values that reach the given depth, and reports whether parsing may go on.
func (t *tally) admit(values, depth int, line, column int32) bool {
	t.values += values
	switch {
	case t.stopped:
	case depth > MaxDepth:
		t.stop(line, column, fmt.Sprintf("values are nested more than %d deep", MaxDepth), "flatten the document")
	case t.values > t.maxValues:
		t.stop(line, column, fmt.Sprintf("the file holds more than %d values, counting each use of an alias in full", t.maxValues),
			"split the file, or use fewer aliases")
	}
	return !t.stopped
}

func (t *tally) stop(line, column int32, message, remedy string) {
	t.stopped = true
	t.problems.Add(t.at(line, column), message, remedy)
}

func (t *tally) refuseRepeatedKeys(entries []Node) {
	first := make(map[string]int32, len(entries))
	for i := range entries {
		entry := &entries[i]
		line, repeated := first[entry.Key]
		if !repeated {
			first[entry.Key] = entry.KeyLine
			continue
		}
		t.repeats = append(t.repeats, repeat{entry.Key, entry.KeyLine, entry.KeyColumn, line})
	}
}

// finish returns all the problems of a file that parsed to the roots.
func (t *tally) finish(roots []Node) error {
	paths := map[[2]int32]problem.Path{}
	for _, r := range t.repeats {
		paths[[2]int32{r.line, r.column}] = ""
	}
	var find func(Document)
	find = func(d Document) {
		if path, wanted := paths[[2]int32{d.Root.KeyLine, d.Root.KeyColumn}]; wanted && path == "" {
			paths[[2]int32{d.Root.KeyLine, d.Root.KeyColumn}] = d.Path
		}
		for _, child := range d.Children() {
			find(child)
		}
	}
	for i := 0; i < len(roots) && len(t.repeats) > 0 && !t.stopped; i++ {
		find(Document{Root: &roots[i]})
	}
	slices.SortFunc(t.repeats, func(a, b repeat) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column)) })
	for _, r := range t.repeats {
		at := t.at(r.line, r.column)
		at.Path = string(paths[[2]int32{r.line, r.column}])
		t.problems.Add(at, fmt.Sprintf("the key %s is already set on line %d", problem.Quote(r.key), r.firstLine), "keep one of the two")
	}
	return t.problems.Err()
}
