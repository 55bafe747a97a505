package document

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// A shape lists a struct's fields by their names in a document.
type shape struct {
	fields          map[string][]int
	names, required []string
}

func (d *decoder) shapeOf(t reflect.Type) *shape {
	s, known := d.shapes[t]
	if !known {
		s = &shape{fields: map[string][]int{}}
		s.add(t, nil)
		d.shapes[t] = s
	}
	return s
}

func (s *shape) add(t reflect.Type, outer []int) {
	for i := range t.NumField() {
		field := t.Field(i)
		index := append(slices.Clone(outer), i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct:
			s.add(field.Type, index)
		case field.IsExported() && name != "-":
			s.addField(cmp.Or(name, field.Name), index, field.Tag.Get("document") == "required")
		}
	}
}

// addField lets an outer field hide an embedded one, as encoding/json does.
func (s *shape) addField(name string, index []int, required bool) {
	other, taken := s.fields[name]
	if !taken {
		s.names = append(s.names, name)
	}
	if !taken || len(index) < len(other) {
		s.fields[name] = index
	}
	if required && !slices.Contains(s.required, name) {
		s.required = append(s.required, name)
	}
}
