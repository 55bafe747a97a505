package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// surplusHistory returns, for each subject beyond a history limit, the time at
// which newer ones displaced it, and zero for the others. It is nil without limits.
func surplusHistory(subjects []*Subject, defaults *Defaults, now time.Time, options *SweepOptions) []time.Time {
	if !options.KeepSucceeded.Present && !options.KeepFailed.Present {
		return nil
	}
	type history struct {
		owner   types.UID
		kind    string
		outcome Outcome
	}
	histories := map[history][]dated{}
	for i, s := range subjects {
		if options.keep(s.Outcome).Present && countsAsHistory(s, defaults, now) {
			key := history{s.Owner, s.Object.Kind, s.Outcome}
			histories[key] = append(histories[key], datedBy(Some(s.FinishedAt), i))
		}
	}
	surplus := make([]time.Time, len(subjects))
	for key, members := range histories {
		slices.SortFunc(members, func(a, b dated) int {
			if order := b.compareTime(a); order != 0 {
				return order
			}
			x, y := subjects[a.subject], subjects[b.subject]
			return cmp.Or(y.CreatedAt.Compare(x.CreatedAt), compareIDs(&y.Object, &x.Object))
		})
		keep := options.keep(key.outcome).Value
		for i := keep; i < len(members); i++ {
			newer := members[i-keep]
			surplus[members[i].subject] = time.Unix(newer.second, int64(newer.nanosecond))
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
