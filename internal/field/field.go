// Package field reads typed values out of an unstructured document, recording a
// problem for each one of the wrong type.
package field

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/plumbline/plumbline/internal/problem"
)

// A Field is a place in a document. Null is the same as absent.
type Field struct {
	Value    any
	Path     problem.Path
	problems *problem.List
}

// Root returns the top of a document, whose problems go to the list.
func Root(document map[string]any, problems *problem.List) Field {
	return Field{Value: document, problems: problems}
}

// Present reports whether the field has a value.
func (f Field) Present() bool { return f.Value != nil }

// Report records a problem at the field, unless it is there already.
func (f Field) Report(message, remedy string) {
	if !f.problems.Has(f.Path, message) {
		f.problems.AddAt(f.Path, message, remedy)
	}
}

// Get follows keys down through maps.
func (f Field) Get(keys ...string) Field {
	for _, key := range keys {
		f.Value, f.Path = f.Map()[key], f.Path.Key(key)
	}
	return f
}

// Map returns a map, or nil.
func (f Field) Map() map[string]any {
	if labels, ok := f.Value.(map[string]string); ok {
		widened := make(map[string]any, len(labels))
		for key, value := range labels {
			widened[key] = value
		}
		return widened
	}
	entries, _ := as[map[string]any](f, "a map", "write a map")
	return entries
}

// Keys returns the keys of a map, sorted.
func (f Field) Keys() []string { return slices.Sorted(maps.Keys(f.Map())) }

// Items returns the items of a list.
func (f Field) Items() []Field {
	values, _ := as[[]any](f, "a list", "write a list")
	items := make([]Field, len(values))
	for i, value := range values {
		items[i] = Field{Value: value, Path: f.Path.Index(i), problems: f.problems}
	}
	return items
}

// Text returns a string, and whether there is one.
func (f Field) Text() (string, bool) { return as[string](f, "text", "write it in quotes") }

// String returns a string, or "".
func (f Field) String() string {
	text, _ := f.Text()
	return text
}

// Bool returns a boolean, and whether there is one.
func (f Field) Bool() (value, ok bool) {
	return as[bool](f, "true or false", "write true or false without quotes")
}

// Count returns a whole number from 0 to the largest int32, and whether there is one.
func (f Field) Count() (int32, bool) {
	if !f.Present() {
		return 0, false
	}
	number, ok := toNumber(f.Value)
	switch {
	case !ok:
		f.Report("expected a whole number but found "+describe(f.Value), "write a whole number without quotes")
	case number != math.Trunc(number):
		f.Report("the number is not whole", "write a whole number")
	case number < 0 || number > math.MaxInt32:
		f.Report("the number is out of range", fmt.Sprintf("use 0 to %d", math.MaxInt32))
	default:
		return int32(number), true
	}
	return 0, false
}

func toNumber(value any) (float64, bool) {
	switch value := value.(type) {
	case int:
		return float64(value), true
	case int32:
		return float64(value), true
	case int64:
		return float64(value), true
	case float64:
		return value, true
	case json.Number:
		number, err := value.Float64()
		return number, err == nil
	}
	return 0, false
}

func as[T any](f Field, wanted, remedy string) (T, bool) {
	value, ok := f.Value.(T)
	if !ok && f.Present() {
		f.Report("expected "+wanted+" but found "+describe(f.Value), remedy)
	}
	return value, ok
}

func describe(value any) string {
	if _, ok := toNumber(value); ok {
		return "a number"
	}
	switch value.(type) {
	case string:
		return "text"
	case bool:
		return "true or false"
	case []any:
		return "a list"
	case map[string]any:
		return "a map"
	}
	return fmt.Sprintf("a Go %T", value)
}
