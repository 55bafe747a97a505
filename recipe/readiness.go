package recipe

import (
	"cmp"
	"fmt"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/constraint"
	"github.com/plumbline/plumbline/internal/problem"
)

// ReadinessOptions adjust [CheckReadiness].
type ReadinessOptions struct {
	// GPUNodeLabel is as in [Query]. A recipe does not record it, so give it again.
	GPUNodeLabel string `json:"gpuNodeLabel,omitempty"`
}

// Readiness says whether a cluster meets a recipe's constraints.
type Readiness struct {
	Ready   bool   `json:"ready"`
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	// Checks has the recipe's constraints and then its readiness constraints.
	Checks []Check `json:"checks,omitempty"`
}

// The reasons of a [Readiness] or a [ValueAdvice].
const (
	// ReasonSatisfied means that every constraint passes.
	ReasonSatisfied Reason = "satisfied"
	// ReasonUnsatisfied means that some constraint does not.
	ReasonUnsatisfied Reason = "unsatisfied"
	// ReasonNoSnapshot means that there was nothing to evaluate them on.
	ReasonNoSnapshot Reason = "no-snapshot"
)

// A Verdict is the answer for one constraint. Only [VerdictPass] is a yes.
type Verdict string

// The verdicts.
const (
	VerdictPass Verdict = "pass"
	VerdictFail Verdict = "fail"
	// VerdictMissing means that the snapshot lacks the reading.
	VerdictMissing Verdict = "missing"
	// VerdictInvalid means that the constraint's name does not identify one reading.
	VerdictInvalid Verdict = "invalid"
	// VerdictError means that the expression or the reading could not be evaluated.
	VerdictError Verdict = "error"
)

// A Check is a constraint with its verdict.
type Check struct {
	Name string `json:"name"`
	// ReadinessOnly marks a readiness constraint, which generation never evaluates.
	ReadinessOnly bool   `json:"readinessOnly,omitempty"`
	Expected      string `json:"expected"`
	// Actual is the reading, or for a set of nodes a count with those that do not match.
	Actual  string  `json:"actual"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	Origin  Origin  `json:"origin"`
	// Evidence is the place in the snapshot, if a fault there caused [VerdictError].
	Evidence plumbline.Position `json:"evidence,omitzero"`
	// Remediation and Severity are the constraint's own.
	Remediation string `json:"remediation,omitempty"`
	Severity    string `json:"severity,omitempty"`
	// Remedy says how to make an invalid or unevaluable constraint answerable.
	Remedy string `json:"remedy,omitempty"`
}

// CheckReadiness evaluates every constraint and readiness constraint of a
// recipe. Under either rule set the cluster is ready only if there is a snapshot
// and all of them pass, whatever their severity.
//
// Not being ready is no error. That is a *[plumbline.InputError], for a result
// that holds no recipe or for bad options.
func CheckReadiness(result Result, snapshot *Snapshot, options ReadinessOptions) (Readiness, error) {
	var problems problem.List
	problems.Merge(result.Recipe.check("recipe"))
	result.Rules.check(&problems)
	evaluator := newEvaluator(snapshot, result.rules(), options.GPUNodeLabel, &problems)
	if err := problems.Err(); err != nil {
		return Readiness{}, err
	}
	var readiness Readiness
	evaluate := func(constraints []Constraint, origins map[string]Origin, list problem.Path, readinessOnly bool) {
		for i, c := range constraints {
			outcome := constraint.Outcome{Verdict: constraint.Missing, Message: "there is no snapshot"}
			if snapshot != nil {
				outcome = evaluator.Evaluate(c.Name, c.Value)
			}
			inRecipe := Origin{Layer: LayerRecipe, Position: plumbline.Position{Path: string(list.Index(i))}}
			check := newCheck(c, cmp.Or(origins[c.Name], inRecipe), outcome)
			check.ReadinessOnly = readinessOnly
			readiness.Checks = append(readiness.Checks, check)
		}
	}
	evaluate(result.Recipe.Constraints, result.Origins.Constraints, "recipe.constraints", false)
	evaluate(result.Recipe.readiness(), result.Origins.Readiness, "recipe.validation.readiness.constraints", true)
	readiness.Reason, readiness.Message = summarize(readiness.Checks)
	if snapshot == nil {
		readiness.Reason, readiness.Message = ReasonNoSnapshot, "there is no snapshot"
	}
	readiness.Ready = readiness.Reason == ReasonSatisfied
	return readiness, nil
}

func newCheck(c Constraint, origin Origin, outcome constraint.Outcome) Check {
	return Check{
		Name: c.Name, Expected: c.Value, Remediation: c.Remediation, Severity: c.Severity, Origin: origin,
		Actual: outcome.Actual, Verdict: Verdict(outcome.Verdict), Message: outcome.Message, Evidence: outcome.Evidence, Remedy: outcome.Remedy,
	}
}

func summarize(checks []Check) (Reason, string) {
	if len(checks) == 0 {
		return ReasonSatisfied, "there are no constraints to pass"
	}
	passed := 0
	for _, check := range checks {
		if check.Verdict == VerdictPass {
			passed++
		}
	}
	message := fmt.Sprintf("%d of %d constraints pass", passed, len(checks))
	if passed < len(checks) {
		return ReasonUnsatisfied, message
	}
	return ReasonSatisfied, message
}
