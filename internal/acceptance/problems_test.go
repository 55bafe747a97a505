package acceptance

import (
	"errors"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/lifecycle"
	"github.com/plumbline/plumbline/nripolicy"
	"github.com/plumbline/plumbline/recipe"
)

func errorOf[T any](_ T, err error) error { return err }

// resolveWith puts one file into a catalog that is otherwise sound.
func resolveWith(name, content string) error {
	files := fstest.MapFS{
		"registry.yaml":      {Data: []byte("components: []")},
		"overlays/base.yaml": {Data: []byte("{kind: RecipeMetadata, apiVersion: aicr.nvidia.com/v1alpha1, spec: {componentRefs: [{name: a, valuesFile: components/a/own.yaml}]}}")},

		"components/a/own.yaml": {},
	}
	files[name] = &fstest.MapFile{Data: []byte(content)}
	catalog, err := recipe.Load(files, recipe.Options{})
	if err != nil {
		return err
	}
	return errorOf(catalog.Resolve(recipe.Query{}))
}

// Each file repeats a key on its second line, and has another fault on its third.
func TestARepeatedKeyHidesNoOtherProblem(t *testing.T) {
	const job = "apiVersion: batch/v1\napiVersion: batch/v1\nspec: {ttlSecondsAfterFinished: -1}\nkind: Job\nmetadata: {name: a}"
	const overlay = "kind: RecipeMetadata\nkind: RecipeMetadata\nspec: {constraints: 1}\napiVersion: aicr.nvidia.com/v1alpha1\nmetadata: {name: a}"
	for reader, err := range map[string]error{
		"objects":  errorOf(lifecycle.Parse("f", []byte(job), lifecycle.ConventionJob)),
		"policy":   errorOf(nripolicy.Parse("f", []byte("mode: Strict\nmode: Strict\npolicies: 1"))),
		"request":  errorOf(nripolicy.ParseRequest("f", []byte("pod: {}\npod: {}\nadjusts: {}"))),
		"snapshot": errorOf(recipe.ParseSnapshot("f", []byte("kind: Snapshot\nkind: Snapshot\nmeasurements: 1"))),
		"recipe":   errorOf(recipe.ParseResult("f", []byte("kind: RecipeResult\nkind: RecipeResult\napiVersion: v0"))),
		"base":     resolveWith("overlays/base.yaml", overlay),
		"overlay":  resolveWith("overlays/a.yaml", overlay),
		"registry": resolveWith("registry.yaml", "a: 1\na: 1\ncomponents: 1"),
		"values":   resolveWith("components/a/values.yaml", "a: 1\na: 1\nb: .inf"),
	} {
		var lines []int
		if input := (*plumbline.InputError)(nil); errors.As(err, &input) {
			for _, p := range input.Problems {
				lines = append(lines, p.Position.Line)
			}
		}
		if !slices.Equal(lines, []int{2, 3}) {
			t.Errorf("%s: got %v, want problems on lines 2 and 3", reader, err)
		}
	}
}
