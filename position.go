package plumbline

import (
	"strconv"
	"strings"
)

// A Position locates a value. One that was read from a file has a File, Line
// and Column; one that was built in Go has only a Path.
type Position struct {
	File string `json:"file,omitempty"`
	// Line and Column count from 1, columns in characters. Zero means unknown.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	// Path leads to the value from the top of its document or argument, as in
	// spec.policies[0].mode or metadata.labels["example.com/team"].
	Path string `json:"path,omitempty"`
}

// String returns "file:line:column: path", leaving out whatever is unknown.
func (p Position) String() string {
	var place []string
	if p.File != "" {
		place = append(place, p.File)
	}
	if p.Line > 0 {
		place = append(place, strconv.Itoa(p.Line))
		if p.Column > 0 {
			place = append(place, strconv.Itoa(p.Column))
		}
	}
	return joinPresent(": ", strings.Join(place, ":"), p.Path)
}

func joinPresent(separator, first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + separator + second
}
