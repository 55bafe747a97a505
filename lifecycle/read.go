package lifecycle

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumbline/plumbline/internal/field"
	"github.com/plumbline/plumbline/internal/problem"
)

// Read describes an object by those of the given conventions that fit it. At
// least one must be given. An object that none fits never expires.
//
// Its error is a *[plumbline.InputError]. The subject then names the object, as
// far as that could be read, and holds nothing that could make it expire.
func Read(object *unstructured.Unstructured, conventions ...Convention) (Subject, error) {
	var problems problem.List
	validateConventions(conventions, &problems)
	if object == nil {
		problems.AddAt("object", "the object is nil", "pass the object to read")
		return Subject{}, problems.Err()
	}
	root := field.Root(object.Object, &problems)
	s := readMetadata(root)
	if convention, read := readerOf(s.Object); slices.Contains(conventions, convention) && read != nil {
		s.Convention = convention
		read(root, &s)
	}
	if slices.Contains(conventions, ConventionJanitor) {
		readJanitor(root, &s)
	}
	if slices.Contains(conventions, ConventionKyverno) {
		readKyverno(root, &s)
	}
	if err := problems.Err(); err != nil {
		return Subject{Object: s.Object}, err
	}
	return s, nil
}

func validateConventions(conventions []Convention, problems *problem.List) {
	if len(conventions) == 0 || slices.Contains(conventions, "") {
		problems.AddAt("conventions", "a convention is missing", "name those that apply, or pass Conventions()")
	}
	for i, convention := range conventions {
		validateChoice(problem.Path("conventions").Index(i), convention, problems, Conventions()...)
	}
}

func readerOf(id ObjectID) (Convention, func(field.Field, *Subject)) {
	switch schema.FromAPIVersionAndKind(id.APIVersion, id.Kind).GroupKind().String() {
	case "SandboxClaim.extensions.agents.x-k8s.io":
		return ConventionSandboxClaim, readSandboxClaim
	case "Sandbox.agents.x-k8s.io":
		return ConventionSandbox, readSandbox
	case "Job.batch":
		return ConventionJob, readJob
	case "Workflow.argoproj.io":
		return ConventionArgo, readWorkflow
	case "PipelineRun.tekton.dev", "TaskRun.tekton.dev":
		return ConventionTekton, readTektonRun
	case "NodeClaim.karpenter.sh":
		return ConventionKarpenter, readNodeClaim
	}
	return "", nil
}

func readMetadata(root field.Field) Subject {
	metadata := root.Get("metadata")
	return Subject{
		Object: ObjectID{
			APIVersion: requiredText(root.Get("apiVersion")),
			Kind:       requiredText(root.Get("kind")),
			Namespace:  metadata.Get("namespace").String(),
			Name:       requiredText(metadata.Get("name")),
			UID:        types.UID(metadata.Get("uid").String()),
		},
		ResourceVersion: metadata.Get("resourceVersion").String(),
		Owner:           types.UID(controllerOf(root).Get("uid").String()),
		CreatedAt:       readTime(metadata.Get("creationTimestamp")).Value,
		Terminating:     readTime(metadata.Get("deletionTimestamp")).Present,
	}
}

// controllerOf returns the owner reference that is a controller, or an absent field.
func controllerOf(root field.Field) field.Field {
	for _, owner := range root.Get("metadata", "ownerReferences").Items() {
		if controls, _ := owner.Get("controller").Bool(); controls {
			return owner
		}
	}
	return field.Field{}
}

func requiredText(f field.Field) string {
	if !f.Present() || f.Value == "" {
		f.Report("the field is required", "give the whole object, as kubectl get prints it")
	}
	return f.String()
}
