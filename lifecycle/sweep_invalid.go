package lifecycle

import (
	"reflect"
	"slices"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/problem"
)

// An Invalid is an object that [Sweep] left alone, with what is wrong with it.
type Invalid struct {
	Object ObjectID              `json:"object"`
	Err    *plumbline.InputError `json:"error"`
}

// separateInvalid lists each object once. Counted twice, one object could push
// another over a history limit; and of two states, neither is known to be current.
func separateInvalid(subjects []Subject) (valid []*Subject, invalid []Invalid) {
	first := make(map[string]*Subject, len(subjects))
	conflicting := map[*Subject]bool{}
	valid = make([]*Subject, 0, len(subjects))
	for i := range subjects {
		s := &subjects[i]
		key := s.Object.key()
		if earlier, repeated := first[key]; !repeated {
			first[key], valid = s, append(valid, s)
		} else if !reflect.DeepEqual(earlier, s) {
			conflicting[earlier], conflicting[s] = true, true
		}
	}

	for s := range conflicting {
		invalid = append(invalid, Invalid{Object: s.Object, Err: &plumbline.InputError{Problems: []plumbline.Problem{{
			Position: plumbline.Position{Path: "subject.object"},
			Message:  "the object is given more than once, in different states",
			Remedy:   "give each object once, with its own UID",
		}}}})
	}
	valid = slices.DeleteFunc(valid, func(s *Subject) bool {
		if conflicting[s] {
			return true
		}
		var problems problem.List
		if s.validate(&problems); problems.Len() > 0 {
			invalid = append(invalid, Invalid{Object: s.Object, Err: &plumbline.InputError{Problems: problem.Of(problems.Err())}})
		}
		return problems.Len() > 0
	})
	slices.SortFunc(invalid, func(a, b Invalid) int { return compareIDs(&a.Object, &b.Object) })
	return valid, slices.CompactFunc(invalid, func(a, b Invalid) bool { return a.Object == b.Object })
}

func (id *ObjectID) key() string {
	if id.UID != "" {
		return string(id.UID)
	}
	return "\x00" + id.APIVersion + "\x00" + id.Kind + "\x00" + id.Namespace + "\x00" + id.Name
}
