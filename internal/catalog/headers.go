package catalog

import "github.com/plumbline/plumbline/internal/constraint"

// The values of apiVersion.
const (
	HeaderR1             = "aicr.nvidia.com/v1alpha1"
	headerEarlier        = "aicr.run/v1alpha2"
	headerEarlierProfile = "aicr.run/v1alpha3"
	headerLaterProfile   = "aicr.run/v1beta2"
	headerLaterResult    = "aicr.run/v1"
)

func isProfileHeader(header string) bool {
	return header == headerEarlierProfile || header == headerLaterProfile
}

// ResultHeaders returns each apiVersion that a recipe can have.
func ResultHeaders() []string {
	return []string{HeaderR1, headerEarlier, headerEarlierProfile, headerLaterResult, headerLaterProfile}
}

// RulesOf returns the rule set that an apiVersion stands for.
func RulesOf(header string) constraint.Rules {
	if header == HeaderR1 {
		return constraint.R1
	}
	return constraint.R2
}

// ResultHeader returns the apiVersion of a recipe without a profile. Only R1
// writes the oldest one, so that a recipe alone tells its rule set.
func (c *Catalog) ResultHeader() string {
	if c.Rules == constraint.R1 {
		return HeaderR1
	}
	switch c.Base.APIVersion {
	case HeaderR1, headerEarlier, headerEarlierProfile:
		return headerEarlier
	}
	return headerLaterResult
}
