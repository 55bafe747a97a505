package lifecycle

// This file reads the kinds that run to completion and then keep for a TTL.

import (
	"math"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline/plumbline/internal/field"
	"github.com/plumbline/plumbline/internal/problem"
)

func (s *Subject) keepFor(ttl Optional[int32]) {
	if ttl.Present {
		s.Lifecycle = &Lifecycle{TTLSecondsAfterFinished: ttl, Policy: s.Convention.usualPolicy()}
	}
}

func readJob(root field.Field, s *Subject) {
	s.keepFor(readSeconds(root.Get("spec", "ttlSecondsAfterFinished")))
	switch complete, failed := readCondition(root, "Complete"), readCondition(root, "Failed"); {
	case complete.status == metav1.ConditionTrue && failed.status == metav1.ConditionTrue:
		root.Get("status", "conditions").Report("the Job is both Complete and Failed", "keep the condition that is true of it")
	case complete.status == metav1.ConditionTrue:
		s.FinishedAt, s.Outcome = complete.at, OutcomeSucceeded
	case failed.status == metav1.ConditionTrue:
		s.FinishedAt, s.Outcome = failed.at, OutcomeFailed
	}
}

func readWorkflow(root field.Field, s *Subject) {
	strategy := root.Get("spec", "ttlStrategy")
	if !strategy.Present() {
		strategy = root.Get("status", "storedWorkflowTemplateSpec", "ttlStrategy")
	}
	afterSuccess := readSeconds(strategy.Get("secondsAfterSuccess"))
	afterFailure := readSeconds(strategy.Get("secondsAfterFailure"))
	s.keepFor(readSeconds(strategy.Get("secondsAfterCompletion")))

	labels := root.Get("metadata", "labels")
	completed := labels.Get("workflows.argoproj.io/completed").String() == "true"
	finishedAt := readTime(root.Get("status", "finishedAt")).Value
	switch phase := root.Get("status", "phase"); readChoice(phase, "Pending", "Running", "Succeeded", "Failed", "Error") {
	case "Succeeded":
		s.keepFor(afterSuccess)
		s.Outcome = OutcomeSucceeded
	case "Failed":
		s.keepFor(afterFailure)
		s.Outcome = OutcomeFailed
	case "Error":
		s.Outcome = OutcomeFailed
	case "Pending", "Running":
		if completed && !finishedAt.IsZero() {
			phase.Report("the workflow is labelled as completed but has not ended", "correct its phase or its label")
		}
	}
	if completed {
		s.FinishedAt = finishedAt
		s.Held = labels.Get("workflows.argoproj.io/workflow-archiving-status").String() == "Pending"
	}
}

func readTektonRun(root field.Field, s *Subject) {
	const never = -1
	annotation := root.Get("metadata", "annotations", "pruner.tekton.dev/ttlSecondsAfterFinished")
	if text, ok := annotation.Text(); ok {
		seconds, err := strconv.ParseInt(text, 10, 32)
		if err != nil || seconds < never {
			annotation.Report(problem.Quote(text)+" is not a TTL", "write seconds from 0 to "+strconv.Itoa(math.MaxInt32)+", or -1 for never")
		}
		s.keepFor(Optional[int32]{Value: int32(seconds), Present: seconds != never})
	}

	completion := root.Get("status", "completionTime")
	s.FinishedAt = readTime(completion).Value
	switch readCondition(root, "Succeeded").status {
	case metav1.ConditionTrue:
		s.Outcome = OutcomeSucceeded
	case metav1.ConditionFalse:
		s.Outcome = OutcomeFailed
	case metav1.ConditionUnknown:
		if !s.FinishedAt.IsZero() {
			completion.Report("the run has a completion time but is still running", "correct the time or its Succeeded condition")
		}
	}
	// A pipeline passes its annotations on to its tasks, and needs their results until it ends.
	s.Held = !s.FinishedAt.IsZero() && controllerOf(root).Get("kind").String() == "PipelineRun"
}
