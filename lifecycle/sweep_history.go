package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// surplusHistory returns the subjects beyond a history limit, each with the
// time at which newer ones displaced it.
func surplusHistory(subjects []*Subject, defaults *Defaults, now time.Time, options *SweepOptions) map[*Subject]time.Time {
	type history struct {
		owner   types.UID
		kind    string
		outcome Outcome
	}
	histories := map[history][]*Subject{}
	for _, s := range subjects {
		if options.keep(s.Outcome).Present && countsAsHistory(s, defaults, now) {
			key := history{s.Owner, s.Object.Kind, s.Outcome}
			histories[key] = append(histories[key], s)
		}
	}
	surplus := map[*Subject]time.Time{}
	for key, members := range histories {
		slices.SortFunc(members, func(a, b *Subject) int {
			return cmp.Or(b.FinishedAt.Compare(a.FinishedAt), b.CreatedAt.Compare(a.CreatedAt), compareIDs(&b.Object, &a.Object))
		})
		keep := options.keep(key.outcome).Value
		for i := keep; i < len(members); i++ {
			surplus[members[i]] = members[i-keep].FinishedAt
		}
	}
	return surplus
}

func (o *SweepOptions) keep(outcome Outcome) Optional[int] {
	switch outcome {
	case OutcomeSucceeded:
		return o.KeepSucceeded
	case OutcomeFailed:
		return o.KeepFailed
	default:
		return Optional[int]{}
	}
}

func countsAsHistory(s *Subject, defaults *Defaults, now time.Time) bool {
	if s.Owner == "" || s.FinishedAt.IsZero() || s.FinishedAt.After(now) || s.Held || s.Terminating {
		return false
	}
	own, cleanup := lifecycleTimer(s, defaults, now), cleanupTimer(s)
	return own.lifecycle.Policy != PolicyRetain && !own.isDue(now) && !cleanup.isDue(now)
}

func historyTimer(s *Subject, displacedAt time.Time) timer {
	policy := PolicyDelete
	if s.Convention.usualPolicy() == PolicyDeleteForeground || s.Lifecycle != nil && s.Lifecycle.Policy == PolicyDeleteForeground {
		policy = PolicyDeleteForeground
	}
	at := Some(writable(displacedAt))
	return timer{
		at: at, reason: ReasonHistoryLimit, convention: s.Convention, source: SourceHistory,
		lifecycle: Lifecycle{Deadline: at, Policy: policy}, propagation: policy.propagation(),
		marks: s.Convention.markReason() != "",
	}
}
