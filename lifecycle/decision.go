package lifecycle

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A Decision is the next step for one object, and why. Take the step, then ask
// again about the object as the API server returned it.
type Decision struct {
	Action  Action `json:"action"`
	Reason  Reason `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
	// Convention is the one that the action follows.
	Convention Convention `json:"convention,omitempty"`

	Expired bool `json:"expired"`
	// ExpiresAt is absent while no timer runs. Remaining is the time until then,
	// and zero once it has come.
	ExpiresAt Optional[time.Time] `json:"expiresAt,omitzero"`
	Remaining time.Duration       `json:"remaining,omitempty"`
	// DeletesAt is when the object itself is to go. For a retained object that is
	// later than ExpiresAt, or absent.
	DeletesAt Optional[time.Time] `json:"deletesAt,omitzero"`

	// Lifecycle is the one in force, which came from Source. It is for display:
	// storing it in the object would make a default permanent.
	Lifecycle Lifecycle `json:"lifecycle,omitzero"`
	Source    Source    `json:"source,omitempty"`

	// ClearMark says that a marked object is no longer expired. Remove the mark,
	// whatever the action.
	ClearMark bool `json:"clearMark,omitempty"`
	// Wait is set for [ActionWait], and is always positive.
	Wait time.Duration `json:"wait,omitempty"`
	// Mark is set for [ActionMark]. Store it as it is, time included, in place of
	// any condition of its type, and keep the other conditions.
	Mark metav1.Condition `json:"mark,omitzero"`
	// Delete is set for [ActionDelete].
	Delete Deletion `json:"delete,omitzero"`
}

// An Action is what a controller should do now.
type Action string

// The actions, in the order in which an object meets them.
const (
	ActionNone    Action = "none"    // nothing, until the object changes
	ActionWait    Action = "wait"    // ask again after Decision.Wait
	ActionMark    Action = "mark"    // record the expiry in the object's status
	ActionRelease Action = "release" // delete what this UID controls, and keep the object
	ActionDelete  Action = "delete"  // delete the object
)

// A Source is where a lifecycle came from.
type Source string

// The sources of a lifecycle.
const (
	SourceNone     Source = ""         // there is no lifecycle
	SourceObject   Source = "object"   // the object's fields, labels or annotations
	SourceDefaults Source = "defaults" // the caller's Defaults
	SourceHistory  Source = "history"  // a history limit of Sweep
)

// A Deletion says how to delete an object.
type Deletion struct {
	Propagation     metav1.DeletionPropagation `json:"propagation"`
	UID             types.UID                  `json:"uid"`
	ResourceVersion string                     `json:"resourceVersion"`
}

// Options returns the options for the delete call. Their preconditions make it
// fail if the object was replaced, or changed in any way, since the decision.
// It fails too if the subject lacked a UID or resource version.
func (d Deletion) Options() metav1.DeleteOptions {
	return metav1.DeleteOptions{
		PropagationPolicy: &d.Propagation,
		Preconditions:     &metav1.Preconditions{UID: &d.UID, ResourceVersion: &d.ResourceVersion},
	}
}
