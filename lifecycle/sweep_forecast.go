package lifecycle

import (
	"slices"
	"time"
)

// A Change is the effect of other defaults on when an object is deleted. An
// absent time is never, as things stand: an object that has yet to finish has
// no time under a TTL.
type Change struct {
	Object ObjectID            `json:"object"`
	From   Optional[time.Time] `json:"from,omitzero"`
	// To may be in the past: the object would then go at once.
	To Optional[time.Time] `json:"to,omitzero"`
	// Decision is what the other defaults would decide now.
	Decision Decision `json:"decision"`
}

func forecast(subjects []*Subject, current, proposed *Defaults, now time.Time) []Change {
	var changes []Change
	for _, s := range subjects {
		from, _ := decide(s, current, cleanupTimer(s), now)
		to, _ := decide(s, proposed, cleanupTimer(s), now)
		if from.DeletesAt != to.DeletesAt && !s.Terminating {
			changes = append(changes, Change{Object: s.Object, From: from.DeletesAt, To: to.DeletesAt, Decision: to})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		switch {
		case a.To == b.To:
			return compareIDs(&a.Object, &b.Object)
		case !b.To.Present, a.To.Present && a.To.Value.Before(b.To.Value):
			return -1
		}
		return 1
	})
	return changes
}
