package route

import (
	"strings"

	"github.com/plumbline/plumbline/internal/writeback/object"
	"github.com/plumbline/plumbline/internal/writeback/proof"
)

// A spelling is a new value in which the rendered names of other objects are
// taken back to their original names, so that they follow a later prefix or hash.
// Only a build tells which of them kustomize treats as references.
type spelling struct {
	made  bool
	value any
	// guesses holds the paths in the value that were changed.
	guesses []object.Path
}

func (d *draft) spell(t *task) any {
	if !t.spelling.made {
		t.spelling = spelling{made: true, value: t.New}
		t.To.Walk(t.New, func(path object.Path, value any) {
			if original, ok := d.referent(path, value); ok {
				t.spelling.guesses = append(t.spelling.guesses, path[len(t.To):])
				t.spelling.value = replaced(t.spelling.value, path[len(t.To):], original)
			}
		})
	}
	return t.spelling.value
}

// referent returns the original name of the object that a field may refer to.
func (d *draft) referent(path object.Path, value any) (original string, ok bool) {
	name, isText := value.(string)
	key := strings.ToLower(path.Last())
	if !isText || !strings.HasSuffix(key, "name") && !strings.HasSuffix(path.Parent().Last(), "Names") || path.String() == "/metadata/name" {
		return "", false
	}
	if d.referents == nil {
		d.referents = map[string]string{}
		for _, entry := range d.build.Objects.Entries {
			if original := d.originalName(entry); original != entry.ID.Name {
				d.referents[entry.Key.Name] = original
			}
		}
	}
	original, ok = d.referents[object.Stem(name)]
	return original, ok && original != name
}

// replaced is [object.Path.With] for a value of any kind.
func replaced(outer any, path object.Path, value any) any {
	return append(object.Path{""}, path...).With(map[string]any{"": outer}, value)[""]
}

// retract takes back the guess that a finding is about, or all of them if it is
// not about one. It reports whether the route is worth another try.
func (s *spelling) retract(t *task, f proof.Finding) bool {
	for i, path := range s.guesses {
		if guess, _ := path.Get(s.value); f.Path.Within(t.To) && path.String() == f.Path[len(t.To):].String() {
			wanted, _ := path.Get(t.New)
			s.value, s.guesses = replaced(s.value, path, wanted), append(s.guesses[:i:i], s.guesses[i+1:]...)
			return object.Equal(guess, f.Change.New)
		}
	}
	retry := len(s.guesses) > 0
	s.value, s.guesses = t.New, nil
	return retry
}
