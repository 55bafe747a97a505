package attribution_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/plumbline/plumbline/attribution"
)

func ExampleBlame_findWhereAnImageIsPinned() {
	tree := fstest.MapFS{
		"base/kustomization.yaml": {Data: []byte("resources: [pod.yaml]")},
		"base/pod.yaml": {Data: []byte(`apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: web:v1`)},
		// The overlay repeats the base's tag, so editing the base would do nothing.
		"production/kustomization.yaml": {Data: []byte(`resources: [../base]
images:
- name: web
  newTag: v1`)},
	}
	report, err := attribution.Blame(context.Background(), tree, "production", attribution.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	fields, err := report.Objects[0].Find("/spec/containers/0/image")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, source := range fields[0].Sources {
		fmt.Println(source.Position, source.Mechanism)
	}
	// Output:
	// base/pod.yaml:7:12 resource
	// production/kustomization.yaml:4:11 image
}

func ExampleRender_previewAnEdit() {
	tree := fstest.MapFS{
		"kustomization.yaml": {Data: []byte("resources: [account.yaml]")},
		"account.yaml":       {Data: []byte("{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}")},
	}
	edited := attribution.Options{Files: map[string][]byte{
		"kustomization.yaml": []byte("resources: [account.yaml]\nnamePrefix: test-"),
	}}
	rendering, err := attribution.Render(context.Background(), tree, ".", edited)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(rendering.Objects[0].GetName(), rendering.Files)
	// Output: test-web [account.yaml kustomization.yaml]
}

func ExampleRoots_seeWhatReadsAFile() {
	tree := fstest.MapFS{
		"base/kustomization.yaml":       {Data: []byte("resources: [web.yaml]")},
		"base/web.yaml":                 {},
		"staging/kustomization.yaml":    {Data: []byte("resources: [../base]")},
		"production/kustomization.yaml": {Data: []byte("resources: [../base]")},
	}
	roots, err := attribution.Roots(context.Background(), tree, attribution.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, root := range roots {
		fmt.Println(root.Dir, root.Files)
	}
	// Output:
	// production [base/kustomization.yaml base/web.yaml production/kustomization.yaml]
	// staging [base/kustomization.yaml base/web.yaml staging/kustomization.yaml]
}
