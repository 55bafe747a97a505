package nripolicy

import (
	"slices"

	"github.com/plumbline/plumbline"
)

// A Warning is about a policy that is valid but may not do what was meant.
type Warning struct {
	Reason Reason `json:"reason"`
	// Entry is the zero value in a warning about the whole policy.
	Entry   Origin `json:"entry,omitzero"`
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

// String returns "position: message; remedy".
func (w Warning) String() string {
	return (&plumbline.Problem{Position: w.Entry.Position, Message: w.Message, Remedy: w.Remedy}).Error()
}

// Warnings returns the policy's warnings, in the order of its entries.
func (p *Policy) Warnings() []Warning { return slices.Clone(p.orEmpty().warnings) }
