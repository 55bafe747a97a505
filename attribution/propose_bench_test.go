package attribution_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/plumbline/plumbline/attribution"
	"github.com/plumbline/plumbline/internal/testenv"
)

// proposeWorkloads returns a Deployment and a Service for each of count applications.
func proposeWorkloads(count int) string {
	const workload = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
spec:
  minReadySeconds: 1
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      containers:
      - name: app
        image: example.com/NAME:1.0
        ports:
        - {name: http, containerPort: 8080}
        resources:
          requests: {cpu: 100m, memory: 64Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
spec:
  selector: {app: NAME}
  ports:
  - {name: http, port: 80, targetPort: http}
`
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(workload, "NAME", fmt.Sprint("app", i)))
	}
	return out.String()
}

func proposeTimed(b *testing.B, tree fs.FS, root string, count int, pointer string, value func(int) any) {
	wishes := make([]attribution.Wish, count)
	for i := range wishes {
		wishes[i] = attribution.Wish{Action: attribution.ActionSet, ID: wishID(fmt.Sprint("Deployment.apps/shop/app", i)), Path: pointer, Value: value(i)}
	}
	propose := func() attribution.Proposal {
		proposal, err := attribution.Propose(b.Context(), tree, root, wishes, attribution.ProposeOptions{})
		if err != nil || len(proposal.Steps) != count {
			b.Fatalf("got %d steps and %v, want %d", len(proposal.Steps), err, count)
		}
		return proposal
	}
	// Kustomize loads its schema on first use.
	edited := attribution.Options{Files: propose().Files()}
	b.Run("plumbline", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			propose()
		}
	})
	b.Run("one-build-of-the-result", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := attribution.Render(b.Context(), tree, root, edited); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// One wish, in a tree on disk whose roots each hold two objects, or ten.
func BenchmarkProposeAmongRoots(b *testing.B) {
	for _, workloads := range []int{1, 5} {
		for _, roots := range []int{1, 100} {
			b.Run(fmt.Sprintf("objects=%d/roots=%d", 2*workloads, roots), func(b *testing.B) {
				dir := b.TempDir()
				for i := range roots {
					testenv.WriteFile(b, dir, fmt.Sprintf("team%d/kustomization.yaml", i), []byte("namespace: shop\nresources: [apps.yaml]\n"))
					testenv.WriteFile(b, dir, fmt.Sprintf("team%d/apps.yaml", i), []byte(proposeWorkloads(workloads)))
				}
				proposeTimed(b, os.DirFS(dir), "team0", 1, "/spec/minReadySeconds", func(int) any { return 41 })
			})
		}
	}
}

// A root of 200 objects, whose base is its own or is shared with another root.
func BenchmarkProposeBatch(b *testing.B) {
	for _, base := range []string{"own", "shared"} {
		files := map[string]string{
			"base/kustomization.yaml": "resources: [apps.yaml]\n", "base/apps.yaml": proposeWorkloads(100),
			"prod/kustomization.yaml": "namespace: shop\nresources: [../base]\n",
		}
		if base == "shared" {
			files["dev/kustomization.yaml"] = "resources: [../base]\n"
		}
		for _, count := range []int{1, 100} {
			b.Run(fmt.Sprintf("base=%s/wishes=%d", base, count), func(b *testing.B) {
				proposeTimed(b, proposeTree(files), "prod", count, verifyImage, func(i int) any { return fmt.Sprintf("example.com/app%d:2.0", i) })
			})
		}
	}
}
