package controllers_test

import (
	"os/exec"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/plumbline/plumbline/examples/controllers/internal/testcluster"
	"github.com/plumbline/plumbline/helmvalues"
	"github.com/plumbline/plumbline/internal/testenv"
	"github.com/plumbline/plumbline/planner"
)

// The chart's other tests are in helmvalues. This one needs an API server.
func TestTheApplierMeetsTheRestrictedPodSecurityLevel(t *testing.T) {
	plan, err := planner.ParseLayout("plan", testenv.ReadFile(t, "../overlay/testdata/plan.yaml"))
	testenv.Must(t, err)
	result, err := helmvalues.Overlay(plan, helmvalues.OverlayOptions{Applier: true})
	testenv.Must(t, err)
	overlay, err := result.Values.YAML()
	testenv.Must(t, err)
	helm := exec.Command(testenv.Program(t, "helm"), "template", "sie", "../chart", "-f", testenv.WriteFile(t, t.TempDir(), "overlay.yaml", overlay),
		"--set", "placementApplier.apply=true,placementApplier.clientToken.existingSecretName=client",
		"--set", "gateway.auth.mode=static,gateway.auth.adminTokenSecretName=admin,gateway.auth.adminTokenSecretKey=token")
	helm.Env = []string{"HOME=" + t.TempDir()}
	rendered, err := helm.Output()
	testenv.Must(t, err)

	cluster := testcluster.Start(t)
	cluster.Install(t, testcluster.Objects(t, []byte("{apiVersion: v1, kind: Namespace, metadata: {name: sie, labels: {pod-security.kubernetes.io/enforce: restricted}}}"))...)
	for _, object := range testcluster.Objects(t, rendered) {
		object.SetNamespace("sie")
		cluster.Install(t, object)
	}
	var deployment appsv1.Deployment
	testenv.Must(t, cluster.Get(t.Context(), client.ObjectKey{Namespace: "sie", Name: "sie-applier"}, &deployment))
	pod := &corev1.Pod{Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.Name = "sie", "applier"
	testenv.Must(t, cluster.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))
	if *pod.Spec.AutomountServiceAccountToken || !*pod.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem ||
		len(pod.Spec.Volumes[1].Projected.Sources) != 2 || deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		t.Errorf("rendered\n%s", rendered)
	}

	pod.Spec.SecurityContext = nil
	if err := cluster.Create(t.Context(), pod, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "violates PodSecurity") {
		t.Errorf("the level is not being enforced: %v", err)
	}
}
