package lifecycle

import (
	"cmp"
	"math"
	"strings"
	"time"
)

// A dated is a subject with a time to sort it by. An absent time comes last.
type dated struct {
	second     int64
	nanosecond int
	subject    *Subject
}

func datedBy(at Optional[time.Time], s *Subject) dated {
	if !at.Present {
		return dated{second: math.MaxInt64, subject: s}
	}
	return dated{second: at.Value.Unix(), nanosecond: at.Value.Nanosecond(), subject: s}
}

func compareDated(a, b dated) int {
	if order := cmp.Or(cmp.Compare(a.second, b.second), cmp.Compare(a.nanosecond, b.nanosecond)); order != 0 {
		return order
	}
	return compareIDs(&a.subject.Object, &b.subject.Object)
}

func compareIDs(a, b *ObjectID) int {
	return cmp.Or(
		strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name), strings.Compare(a.Kind, b.Kind),
		strings.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.UID, b.UID))
}
