package problem

import (
	"strconv"
	"strings"
)

// A Path leads to a field, in the notation of [plumbline.Position]. The empty
// path is the whole document.
type Path string

// Key returns the path of a map's entry.
func (p Path) Key(key string) Path {
	switch {
	case key == "" || strings.ContainsFunc(key, needsQuotes):
		return p + Path("["+strconv.Quote(key)+"]")
	case p == "":
		return Path(key)
	}
	return p + "." + Path(key)
}

// Index returns the path of a list's item.
func (p Path) Index(i int) Path { return p + Path("["+strconv.Itoa(i)+"]") }

// Join returns the path of what lies at rest below p.
func (p Path) Join(rest Path) Path {
	if p == "" || rest == "" || rest[0] == '[' {
		return p + rest
	}
	return p + "." + rest
}

func needsQuotes(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

// A Step is one part of a path: a list index if IsIndex, else a map key.
type Step struct {
	Key     string
	Index   int
	IsIndex bool
}

// Steps splits the path. It stops at the first part that is not well formed.
func (p Path) Steps() []Step {
	var steps []Step
	for rest := string(p); rest != ""; {
		step, after, ok := cutStep(strings.TrimPrefix(rest, "."))
		if !ok {
			break
		}
		steps, rest = append(steps, step), after
	}
	return steps
}

func cutStep(path string) (step Step, rest string, ok bool) {
	inner, bracketed := strings.CutPrefix(path, "[")
	if !bracketed {
		end := strings.IndexAny(path+".", ".[")
		return Step{Key: path[:end]}, path[end:], end > 0
	}
	if quoted, err := strconv.QuotedPrefix(inner); err == nil {
		key, err := strconv.Unquote(quoted)
		rest, closed := strings.CutPrefix(inner[len(quoted):], "]")
		return Step{Key: key}, rest, closed && err == nil
	}
	digits, rest, closed := strings.Cut(inner, "]")
	index, err := strconv.Atoi(digits)
	return Step{Index: index, IsIndex: true}, rest, closed && err == nil && index >= 0
}
