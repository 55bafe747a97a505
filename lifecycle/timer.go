package lifecycle

import (
	"cmp"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A timer is one cause for an object to end. The zero value is not running.
type timer struct {
	at          Optional[time.Time]
	reason      Reason
	convention  Convention
	lifecycle   Lifecycle
	source      Source
	propagation metav1.DeletionPropagation
	// marks says that the expiry is recorded on the object before it is acted on.
	marks bool
}

// lifecycleTimer returns the timer of the subject's effective lifecycle.
func lifecycleTimer(s *Subject, defaults *Defaults, now time.Time) timer {
	t := timer{reason: ReasonUnscheduled, convention: s.Convention, marks: s.Convention.markReason() != ""}
	t.lifecycle, t.source = defaults.effective(s)
	t.propagation = t.lifecycle.Policy.propagation()

	switch ttl := t.lifecycle.TTLSecondsAfterFinished; {
	case !ttl.Present:
	case s.Held:
		t.reason = ReasonHeld
	case !s.FinishedAt.IsZero():
		t.advance(s.FinishedAt.Add(time.Duration(ttl.Value)*time.Second), ReasonTTL)
	case s.Marked && t.marks && (s.Lifecycle == nil || !s.Lifecycle.Deadline.Present):
		// The finish time is gone, but the mark proves that the TTL ran out. A
		// stated deadline overrules it, so that moving one forward always revives.
		t.advance(markTime(s, now), ReasonMarked)
	default:
		t.reason = ReasonNotFinished
	}
	if deadline := t.lifecycle.Deadline; deadline.Present && t.source == SourceDefaults {
		t.advance(deadline.Value, ReasonMaxLifetime)
	} else if deadline.Present {
		t.advance(deadline.Value, ReasonDeadline)
	}
	return t
}

// markTime is never after now, whatever the clock of the one who marked.
func markTime(s *Subject, now time.Time) time.Time {
	if s.MarkedAt.IsZero() || s.MarkedAt.After(now) {
		return now
	}
	return s.MarkedAt
}

// cleanupTimer returns the earliest of the subject's cleanups.
func cleanupTimer(s *Subject) timer {
	var first timer
	for _, cleanup := range s.Cleanups {
		if !cleanup.Deadline.Present {
			continue
		}
		t := timer{
			at:          Some(writable(cleanup.Deadline.Value)),
			reason:      ReasonDeadline,
			convention:  cleanup.Convention,
			source:      SourceObject,
			propagation: cmp.Or(cleanup.Propagation, metav1.DeletePropagationBackground),
		}
		t.lifecycle = Lifecycle{Deadline: t.at, Policy: PolicyDelete}
		tied := first.at.Present && t.at.Value.Equal(first.at.Value)
		if t.precedes(&first) || tied && cmp.Or(cmp.Compare(t.convention, first.convention), cmp.Compare(t.propagation, first.propagation)) < 0 {
			first = t
		}
	}
	return first
}

// retentionTimer returns the timer that deletes an object which expiry retains.
func retentionTimer(s *Subject, defaults *Defaults, expiry timer) timer {
	if !expiry.at.Present || !defaults.RetainFor.Present || !defaults.reach(s) {
		return timer{}
	}
	since := expiry.at.Value
	if expiry.reason == ReasonMarked {
		if since = s.MarkedAt; since.IsZero() {
			return timer{}
		}
	}
	expiry.at, expiry.reason = Some(writable(since.Add(defaults.RetainFor.Value))), ReasonRetention
	return expiry
}

// advance brings the timer forward to at, if that is earlier.
func (t *timer) advance(at time.Time, reason Reason) {
	if at = writable(at); !t.at.Present || at.Before(t.at.Value) {
		t.at, t.reason = Some(at), reason
	}
}

// precedes reports whether t runs out before other does.
func (t *timer) precedes(other *timer) bool {
	if !t.at.Present || !other.at.Present {
		return t.at.Present
	}
	order := t.at.Value.Compare(other.at.Value)
	return order < 0 || order == 0 && !t.convention.isCleanup() && other.convention.isCleanup()
}

func (t *timer) isDue(now time.Time) bool {
	return t.at.Present && (now.After(t.at.Value) || now.Equal(t.at.Value) && !t.convention.isCleanup())
}

// wait returns how long to sleep for the timer to be due.
func (t *timer) wait(now time.Time) time.Duration {
	left := t.at.Value.Sub(now)
	if t.convention.isCleanup() {
		return saturatingSum(left, time.Second)
	}
	return left
}

func (p Policy) propagation() metav1.DeletionPropagation {
	if p == PolicyDeleteForeground {
		return metav1.DeletePropagationForeground
	}
	return metav1.DeletePropagationBackground
}

// saturatingSum adds a duration that is not negative.
func saturatingSum(d, extra time.Duration) time.Duration {
	return min(d, math.MaxInt64-extra) + extra
}

// writable returns t in UTC, held to the years that RFC 3339 can spell.
func writable(t time.Time) time.Time {
	const firstSecond, lastSecond = -62167219200, 253402300799
	switch second := t.Unix(); {
	case second < firstSecond:
		return time.Unix(firstSecond, 0).UTC()
	case second > lastSecond:
		return time.Unix(lastSecond, int64(time.Second-1)).UTC()
	}
	return t.UTC()
}
