package lifecycle

// This file reads the conventions that give a date, or an age from creation.

import (
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline/plumbline/internal/field"
	"github.com/plumbline/plumbline/internal/problem"
)

var (
	karpenterAge = regexp.MustCompile(`^([0-9]+[smh])+$`)
	janitorAge   = regexp.MustCompile(`^[0-9]+[smhdw]$`)
	kyvernoAge   = regexp.MustCompile(`^([0-9]+[smhdw])+$`)
)

func readNodeClaim(root field.Field, s *Subject) {
	f := root.Get("spec", "expireAfter")
	switch text, ok := f.Text(); {
	case !ok, text == "Never":
	case !karpenterAge.MatchString(text):
		f.Report(problem.Quote(text)+" is not an age", "write Never, or whole hours, minutes and seconds like 720h or 1h30m")
	default:
		s.Lifecycle = &Lifecycle{Deadline: afterCreation(f, s, readAge(f)), Policy: PolicyDelete}
	}
}

func readJanitor(root field.Field, s *Subject) {
	annotations := root.Get("metadata", "annotations")
	ttl := annotations.Get("janitor/ttl")
	switch text, ok := ttl.Text(); {
	case !ok, text == "forever":
	case !janitorAge.MatchString(text):
		ttl.Report(problem.Quote(text)+" is not a TTL", "write forever, or one whole number with s, m, h, d or w, like 36h")
	default:
		// To kube-janitor, zero is never.
		if age := readAge(ttl); age > 0 {
			s.Cleanups = append(s.Cleanups, Cleanup{Convention: ConventionJanitor, Deadline: afterCreation(ttl, s, age)})
		}
	}

	expires := annotations.Get("janitor/expires")
	if text, ok := expires.Text(); ok {
		date, ok := parseDate(text, time.DateOnly, "2006-01-02T15:04", "2006-01-02T15:04:05Z")
		if !ok {
			expires.Report(problem.Quote(text)+" is not a date", "write it in UTC like 2026-01-02, 2026-01-02T15:04 or 2026-01-02T15:04:05Z")
		}
		s.Cleanups = append(s.Cleanups, Cleanup{Convention: ConventionJanitor, Deadline: Some(date)})
	}
}

func readKyverno(root field.Field, s *Subject) {
	ttl := root.Get("metadata", "labels", "cleanup.kyverno.io/ttl")
	if _, ok := ttl.Text(); !ok {
		return
	}
	s.Cleanups = append(s.Cleanups, Cleanup{
		Convention: ConventionKyverno,
		Deadline:   kyvernoDeadline(ttl, s),
		Propagation: readChoice(root.Get("metadata", "annotations", "cleanup.kyverno.io/propagation-policy"),
			metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan),
	})
}

// kyvernoDeadline allows a fraction only in a Go duration: beside days or weeks,
// Kyverno itself would drop the part before the point.
func kyvernoDeadline(ttl field.Field, s *Subject) Optional[time.Time] {
	text := ttl.String()
	if date, ok := parseDate(text, time.DateOnly, "2006-01-02T150405Z"); ok {
		return Some(date)
	}
	if kyvernoAge.MatchString(text) {
		return afterCreation(ttl, s, readAge(ttl))
	}
	if age, err := time.ParseDuration(text); err == nil && text[0] != '-' {
		return afterCreation(ttl, s, age)
	}
	ttl.Report(problem.Quote(text)+" is neither a duration nor a date",
		"write whole units like 1d12h, or a date in UTC like 2026-01-02 or 2026-01-02T150405Z")
	return Optional[time.Time]{}
}
