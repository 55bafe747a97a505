package document

import (
	"cmp"
	"fmt"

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
		t.problems.Add(t.at(entry.KeyLine, entry.KeyColumn),
			fmt.Sprintf("the key %s is already set on line %d", problem.Quote(entry.Key), line), "keep one of the two")
	}
}
