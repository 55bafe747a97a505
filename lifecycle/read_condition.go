package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline/plumbline/internal/field"
	"github.com/plumbline/plumbline/internal/problem"
)

const conditionReady = "Ready"

type condition struct {
	status metav1.ConditionStatus
	reason string
	at     time.Time
}

// readCondition returns the zero condition if there is none of the type.
func readCondition(root field.Field, conditionType string) condition {
	var first Optional[condition]
	for _, item := range root.Get("status", "conditions").Items() {
		if item.Get("type").String() != conditionType {
			continue
		}
		c := condition{
			status: readChoice(item.Get("status"), metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown),
			reason: item.Get("reason").String(),
			at:     readTime(item.Get("lastTransitionTime")).Value,
		}
		if first.Present && c != first.Value {
			item.Report("this "+problem.Quote(conditionType)+" condition disagrees with an earlier one", "keep the one that is true of the object")
		}
		first = Some(c)
	}
	return first.Value
}
