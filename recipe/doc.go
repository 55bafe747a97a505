// Package recipe resolves catalogs in the format of NVIDIA's AI Cluster Runtime
// (AICR). It tells which components, versions and Helm values a kind of cluster
// needs, where each of them came from, and whether a given cluster is ready.
//
//	catalog, err := recipe.Load(files, recipe.Options{})
//	...
//	result, err := catalog.Resolve(recipe.Query{
//		Criteria: recipe.Criteria{Service: "eks", Accelerator: "h100"},
//		Snapshot: before,
//	})
//	...
//	// Deploy result.Values in result.Recipe.DeploymentOrder, then:
//	readiness, err := recipe.CheckReadiness(result, after, recipe.ReadinessOptions{})
//
// [Catalog.Lint] checks a catalog, [Catalog.Advise] tries a snapshot against
// each value of a profile, and [ParseResult] reads a saved recipe.
//
// The package takes no snapshots, renders no charts and runs no checks in a
// cluster. Validation phases other than readiness are passed along unevaluated.
//
// # Rule sets
//
// The format changed over time, so there are two rule sets. [RulesR1] is tested
// against the recorded output of aicr v0.11.1. [RulesR2] adds mixins and
// profiles; it follows a reading of later aicr source, and has not been compared
// with the output of any release.
//
// # What a constraint can prove
//
// Only state that the deployment does not write can qualify a cluster for a
// profile value. A marker that the value's own workload leaves belongs in its
// readinessConstraints. It shows that some deployment got that far, which need
// not be the latest one unless the workload clears or versions the marker.
//
// # Limits
//
// A catalog may have 100,000 files, in folders 32 deep, of which 64 MiB are
// read. One file may hold 8 MiB and 200,000 values, and one recipe a million
// values, nested 100 deep. A profile may have 256 values, and an expression
// 256 terms.
//
// The format is that of https://github.com/NVIDIA/aicr, under the Apache
// License 2.0. This package shares no code with it.
package recipe
