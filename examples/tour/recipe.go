package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/plumbline/plumbline/recipe"
)

func resolveRecipe(_ context.Context, out io.Writer) error {
	heading(out, "recipe", "what does an EKS training cluster need, and is this one ready?")
	files, err := fs.Sub(samples, "samples/catalog")
	if err != nil {
		return err
	}
	catalog, err := recipe.Load(files, recipe.Options{})
	if err != nil {
		return err
	}
	result, err := catalog.Resolve(recipe.Query{Criteria: recipe.Criteria{Service: "eks", Intent: "training"}})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "  The overlays %s apply.\n", strings.Join(result.Recipe.Metadata.AppliedOverlays, " and "))
	fmt.Fprintf(out, "  Deploy %s.\n", strings.Join(result.Recipe.DeploymentOrder, ", then "))

	snapshot, err := load("snapshot.yaml", recipe.ParseSnapshot)
	if err != nil {
		return err
	}
	readiness, err := recipe.CheckReadiness(result, snapshot, recipe.ReadinessOptions{})
	if err != nil {
		return err
	}
	for _, check := range readiness.Checks {
		fmt.Fprintf(out, "  %-7s  %-18s  %s\n", check.Verdict, check.Name, check.Message)
	}
	fmt.Fprintf(out, "  Ready: %t\n", readiness.Ready)
	return nil
}
