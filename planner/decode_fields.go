package planner

import (
	"slices"
	"strings"

	"github.com/plumbline/plumbline/internal/document"
	"github.com/plumbline/plumbline/internal/problem"
)

// readFields decodes and validates the body of a document. checkWriting, which
// may be nil, finds the faults that do not survive decoding.
func readFields[T any](r *estateReader, d document.Document, validate func(*T, validator), checkWriting func(*document.Node, validator)) *T {
	body := *d.Root
	body.Children = slices.DeleteFunc(slices.Clone(body.Children), func(n document.Node) bool {
		return n.Key == "kind" || n.Key == "schemaVersion"
	})
	d.Root = &body
	value := new(T)
	unreadable := d.Decode(value, document.Rules{RefuseNull: true})
	invalid := d.Locate(validated(func(v validator) {
		if checkWriting != nil {
			checkWriting(&body, v)
		}
		validate(value, v)
		refuseEmptyText(&body, v)
	}))
	r.problems.Merge(unreadable)
	// One problem a field is enough, and what could not be read is not also invalid.
	faulty := map[string]bool{}
	for _, p := range problem.Of(unreadable) {
		faulty[p.Position.Path] = true
	}
	misread := len(faulty) > 0
	for _, p := range problem.Of(invalid) {
		if !faulty[p.Position.Path] && (!misread || !isInside(p.Position.Path, faulty)) {
			r.problems.Add(p.Position, p.Message, p.Remedy)
			faulty[p.Position.Path] = true
		}
	}
	return value
}

func isInside(path string, parents map[string]bool) bool {
	for end := range len(path) {
		if (path[end] == '.' || path[end] == '[') && parents[path[:end]] {
			return true
		}
	}
	return false
}

// refuseEmptyText tells "" from an optional field that was left out, which the
// decoded value cannot.
func refuseEmptyText(n *document.Node, v validator) {
	if n.Kind == document.String {
		v.fail("", "the text is empty", "write a value, or leave the field out")
	}
	for i := range n.Children {
		switch child := &n.Children[i]; {
		case !holdsEmptyText(child):
		case n.Kind == document.List:
			refuseEmptyText(child, v.item("", i))
		default:
			refuseEmptyText(child, v.in(child.Key))
		}
	}
}

func holdsEmptyText(n *document.Node) bool {
	for i := range n.Children {
		if holdsEmptyText(&n.Children[i]) {
			return true
		}
	}
	return n.Kind == document.String && n.Text == ""
}

// checkWrittenZeros refuses a 0 in a file where in Go it stands for the default.
func checkWrittenZeros(parameters *document.Node, v validator) {
	for _, field := range []string{"maxContainers", "hoursPerMonth"} {
		if n := parameters.Get(field); n != nil && n.Float() == 0 {
			v.positive(field, 0)
		}
	}
}

// checkHourSpelling refuses the offsets and fractions that a time.Time accepts.
func checkHourSpelling(demand *document.Node, v validator) {
	const message = "the hour is not written as YYYY-MM-DDTHH:00:00Z"
	for _, field := range []string{"start", "end"} {
		if isMisspeltHour(demand.Get(field)) {
			v.fail(field, message, hourRemedy)
		}
	}
	for s, series := range itemsOf(demand.Get("series")) {
		for h, hour := range itemsOf(series.Get("hours")) {
			if isMisspeltHour(hour.Get("start")) {
				v.item("series", s).item("hours", h).fail("start", message, hourRemedy)
			}
		}
	}
}

func isMisspeltHour(n *document.Node) bool {
	return n != nil && (len(n.Text) != len("2026-01-02T15:00:00Z") || n.Text[10] != 'T' || !strings.HasSuffix(n.Text, ":00:00Z"))
}

func itemsOf(n *document.Node) []document.Node {
	if n == nil || n.Kind != document.List {
		return nil
	}
	return n.Children
}
