package recipe

import (
	"errors"
	"strings"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/catalog/resolve"
)

// Resolve returns the recipe for a query, with each component's final values.
//
// If the query is sound but the answer is no, the error is a *[RefusalError].
// A fault in the query, the snapshot or the layers that the query reaches gives
// a *[plumbline.InputError].
func (c *Catalog) Resolve(query Query) (Result, error) {
	prepared, err := c.prepare(query)
	if err != nil {
		return Result{}, err
	}
	r, err := resolve.Resolve(c.model, prepared)
	if err != nil {
		return Result{}, exportError(err)
	}
	result := Result{
		Recipe: exportRecipe(r, prepared.Criteria, c.Rules()), Rules: c.Rules(), Origins: exportOrigins(r),
		Values: make(map[string]map[string]any, len(r.Components)),
	}
	for _, component := range r.Components {
		if !component.Omitted {
			result.Values[component.Name] = component.Values.Map()
		}
	}
	if query.Explain {
		result.Explanation = explain(r)
	}
	return result, nil
}

// A Reason is a stable code for why something happened. Later releases may add more.
type Reason string

// The reasons of a [Refusal].
const (
	// ReasonNotCovered means that no applied overlay is for one of the criteria.
	ReasonNotCovered Reason = "not-covered"
	// ReasonOSRequired means that the query needs an OS to get its whole recipe.
	ReasonOSRequired Reason = "os-required"
	// ReasonProfileExcluded means that the snapshot excludes the overlay that declares the profile.
	ReasonProfileExcluded Reason = "profile-excluded"
	// ReasonProfileConstraintFailed means that the snapshot fails a constraint of
	// the selected value, or lacks its reading.
	ReasonProfileConstraintFailed Reason = "profile-constraint-failed"
	// ReasonLocked means that the query would change something that the profile locks.
	ReasonLocked Reason = "locked"
	// ReasonAdvertiserConflict means that with the query's overrides, GPUs would
	// not have exactly one advertiser.
	ReasonAdvertiserConflict Reason = "advertiser-conflict"
)

// A Refusal is one reason why a query has no recipe.
type Refusal struct {
	Reason Reason `json:"reason"`
	// Position is in the catalog, or is a path in the query.
	Position plumbline.Position `json:"position,omitzero"`
	Message  string             `json:"message"`
	Remedy   string             `json:"remedy,omitempty"`
}

// A RefusalError reports a well-formed query that has no recipe.
type RefusalError struct {
	Refusals []Refusal `json:"refusals"`
}

// Error returns the refusals, one to a line.
func (e *RefusalError) Error() string {
	lines := make([]string, len(e.Refusals))
	for i, r := range e.Refusals {
		lines[i] = (&plumbline.Problem{Position: r.Position, Message: r.Message, Remedy: r.Remedy}).Error()
	}
	return strings.Join(lines, "\n")
}

func exportError(err error) error {
	var refusals resolve.Refusals
	if !errors.As(err, &refusals) {
		return err
	}
	return &RefusalError{convert(refusals, func(r resolve.Refusal) Refusal {
		return Refusal{Reason(r.Reason), r.Position, r.Message, r.Remedy}
	})}
}
