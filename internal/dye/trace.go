// Package dye finds the source of each scalar that kustomize renders.
package dye

import (
	"context"

	"github.com/plumbline/plumbline/internal/kustomize"
)

// Trace builds a plan and gives the sources of its scalars.
func Trace(ctx context.Context, plan *kustomize.Plan) ([]Object, error) {
	built, err := plan.Build(ctx)
	objects := make([]Object, len(built))
	for i, object := range built {
		objects[i].Object = object
	}
	return objects, err
}
