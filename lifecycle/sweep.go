package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/plumbline/plumbline/internal/problem"
)

// SweepOptions adjust [Sweep]. With the zero value, each object gets the
// decision of [CheckExpiration].
type SweepOptions struct {
	// MaxDeletions caps the deletes and releases of one pass. It must be positive.
	MaxDeletions Optional[int] `json:"maxDeletions,omitzero"`
	// Spread delays each object by a fixed part of this duration, drawn from its
	// UID, so that objects which expire together are not handled together.
	Spread time.Duration `json:"spread,omitempty"`
	// KeepSucceeded and KeepFailed delete all but that many of the objects of one
	// owner and kind with that outcome, keeping those that finished last. Objects
	// that are running, held, terminating, due for deletion anyway or under
	// [PolicyRetain] are neither counted nor deleted.
	KeepSucceeded Optional[int] `json:"keepSucceeded,omitzero"`
	KeepFailed    Optional[int] `json:"keepFailed,omitzero"`
	// Forecast, unless nil, asks what these defaults would change. It has no
	// effect on what is due.
	Forecast *Defaults `json:"forecast,omitempty"`
}

// A SweepResult is one pass over a set of objects.
type SweepResult struct {
	// Due holds what to act on now, oldest expiry first: marks, releases, deletes
	// and marks to clear. Sweep again once that is done.
	Due []Step `json:"due,omitempty"`
	// Deferred counts the deletes and releases that MaxDeletions held back.
	Deferred int `json:"deferred,omitempty"`
	// Wait is how long until more falls due: a second if anything was deferred,
	// and absent if nothing is scheduled.
	Wait Optional[time.Duration] `json:"wait,omitzero"`
	// Forecast holds each object that SweepOptions.Forecast would delete at
	// another time, soonest first and those that it would spare last.
	Forecast []Change `json:"forecast,omitempty"`
	// Invalid holds the objects that could not be decided, in order of name.
	Invalid []Invalid `json:"invalid,omitempty"`
}

// A Step is a decision to carry out on an object.
type Step struct {
	Object   ObjectID `json:"object"`
	Decision Decision `json:"decision"`
}

// Sweep decides for a set of objects at the time now. Their order is irrelevant.
//
// An invalid subject is listed in the result and affects no other. The error, a
// *[plumbline.InputError], is for the remaining arguments.
func Sweep(subjects []Subject, defaults Defaults, now time.Time, options SweepOptions) (SweepResult, error) {
	var problems problem.List
	defaults.validate("defaults", &problems)
	validateNow(now, &problems)
	options.validate(&problems)
	if err := problems.Err(); err != nil {
		return SweepResult{}, err
	}

	var result SweepResult
	valid, invalid := separateInvalid(subjects)
	surplus := surplusHistory(valid, &defaults, now, &options)
	decideOne := func(s *Subject) Decision {
		outside := cleanupTimer(s)
		if displacedAt, ok := surplus[s]; ok {
			if history := historyTimer(s, displacedAt); history.precedes(&outside) {
				outside = history
			}
		}
		decision, dueAt := decide(s, &defaults, outside, now)
		return delayed(decision, dueAt, spreadOf(s.Object, options.Spread), now)
	}

	// Decisions are large, so they are sorted by proxy and made again in order.
	var due []dated
	for _, s := range valid {
		decision := decideOne(s)
		if decision.Action == ActionWait {
			result.wakeWithin(decision.Wait)
		}
		if decision.ClearMark || decision.Action != ActionWait && decision.Action != ActionNone {
			due = append(due, datedBy(decision.ExpiresAt, s))
		}
	}
	slices.SortFunc(due, compareDated)
	result.Due = slices.Grow(result.Due, len(due))
	deletions := 0
	for _, next := range due {
		decision := decideOne(next.subject)
		if decision.Action == ActionDelete || decision.Action == ActionRelease {
			if deletions++; options.MaxDeletions.Present && deletions > options.MaxDeletions.Value {
				result.Deferred++
				result.wakeWithin(time.Second)
				continue
			}
		}
		result.Due = append(result.Due, Step{Object: next.subject.Object, Decision: decision})
	}
	result.Invalid = invalid
	if options.Forecast != nil {
		result.Forecast = forecast(valid, &defaults, options.Forecast, now)
	}
	return result, nil
}

func (o *SweepOptions) validate(problems *problem.List) {
	validateAtLeast("options.maxDeletions", o.MaxDeletions, 1, problems)
	validateAtLeast("options.spread", Some(o.Spread), 0, problems)
	validateAtLeast("options.keepSucceeded", o.KeepSucceeded, 0, problems)
	validateAtLeast("options.keepFailed", o.KeepFailed, 0, problems)
	if o.Forecast != nil {
		o.Forecast.validate("options.forecast", problems)
	}
}

func (r *SweepResult) wakeWithin(wait time.Duration) {
	if !r.Wait.Present || wait < r.Wait.Value {
		r.Wait = Some(wait)
	}
}

func spreadOf(id ObjectID, spread time.Duration) time.Duration {
	if spread == 0 {
		return 0
	}
	digest := sha256.Sum256([]byte(cmp.Or(string(id.UID), id.Name)))
	return time.Duration(binary.BigEndian.Uint64(digest[:]) % uint64(spread))
}

// delayed puts off a decision whose timer runs out at dueAt.
func delayed(d Decision, dueAt time.Time, delay time.Duration, now time.Time) Decision {
	if d.Action == ActionWait {
		d.Wait = saturatingSum(d.Wait, delay)
	} else if left := dueAt.Add(delay).Sub(now); d.Action != ActionNone && left > 0 {
		return Decision{Action: ActionWait, Wait: left}
	}
	return d
}
