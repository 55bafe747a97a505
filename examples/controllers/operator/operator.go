package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/plumbline/plumbline/nripolicy"
)

const (
	name = "nri-operator"
	// resync mends drift in the kinds that are not watched.
	resync = 5 * time.Minute
)

var (
	pluginKind    = schema.FromAPIVersionAndKind("nri.openshift.io/v1alpha1", "NriPlugin")
	policyKind    = schema.FromAPIVersionAndKind("nri.openshift.io/v1alpha1", "NriMutationPolicy")
	daemonSetKind = schema.FromAPIVersionAndKind("apps/v1", "DaemonSet")
)

type operator struct {
	client         client.Client
	options        nripolicy.RolloutOptions
	foreignPlugins bool
}

func (o *operator) register(manager ctrl.Manager) error {
	o.client = manager.GetClient()
	// There is one decision for the whole cluster, and so one key in the queue.
	wholeCluster := handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} })
	builder := ctrl.NewControllerManagedBy(manager).Named(name).WithOptions(controller.Options{SkipNameValidation: new(true)})
	for _, kind := range []schema.GroupVersionKind{pluginKind, policyKind, daemonSetKind} {
		watched := &metav1.PartialObjectMetadata{}
		watched.SetGroupVersionKind(kind)
		builder = builder.WatchesMetadata(watched, wholeCluster)
	}
	return builder.Complete(o)
}

func (o *operator) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	cluster, err := o.observe(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	result, err := nripolicy.Rollout(cluster, time.Now(), o.options)
	if err != nil {
		return ctrl.Result{}, err
	}
	for _, object := range result.Delete {
		preconditions := client.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}
		if err := client.IgnoreNotFound(o.client.Delete(ctx, object, preconditions)); err != nil {
			return ctrl.Result{}, err
		}
	}
	// One plugin's missing CRD must not hold up the others, or the statuses.
	var failures []error
	for _, object := range result.Apply {
		failures = append(failures, o.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(name), client.ForceOwnership))
	}
	failures = append(failures, writeStatuses(ctx, o.client, cluster.Plugins, result.Plugins), writeStatuses(ctx, o.client, cluster.Policies, result.Policies))
	if err := errors.Join(failures...); err != nil {
		return ctrl.Result{}, err
	}
	if len(result.Delete)+len(result.Apply) > 0 {
		result.Wait = time.Second
	}
	return ctrl.Result{RequeueAfter: cmp.Or(result.Wait, resync)}, nil
}

// observe reads from the API server, where the client sends unstructured objects.
func (o *operator) observe(ctx context.Context) (nripolicy.Cluster, error) {
	var failures []error
	list := func(kind schema.GroupVersionKind) (objects []*unstructured.Unstructured, served bool) {
		var found unstructured.UnstructuredList
		found.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		var scope client.InNamespace
		if kind.Group == "" {
			scope = client.InNamespace(o.options.Namespace)
		}
		err := o.client.List(ctx, &found, scope)
		if meta.IsNoMatchError(err) {
			return nil, false
		}
		failures = append(failures, err)
		for i := range found.Items {
			objects = append(objects, &found.Items[i])
		}
		return objects, true
	}

	// Assume OpenShift until its kinds turn out not to be served.
	cluster := nripolicy.Cluster{MachineConfigOperator: true, SecurityContextConstraints: true, ForeignPlugins: o.foreignPlugins}
	cluster.Plugins, _ = list(pluginKind)
	cluster.Policies, _ = list(policyKind)
	served := map[string]bool{}
	var listed []schema.GroupVersionKind
	for range 2 { // the first round can reveal further kinds
		for _, kind := range cluster.Kinds() {
			if !slices.Contains(listed, kind) {
				objects, ok := list(kind)
				cluster.Objects, listed, served[kind.Group] = append(cluster.Objects, objects...), append(listed, kind), ok
			}
		}
	}
	cluster.MachineConfigOperator, cluster.SecurityContextConstraints = served["machineconfiguration.openshift.io"], served["security.openshift.io"]
	return cluster, errors.Join(failures...)
}

func writeStatuses[S nripolicy.PluginStatus | nripolicy.PolicyStatus](ctx context.Context, c client.Client, objects []*unstructured.Unstructured, statuses map[string]S) error {
	var failures []error
	for _, object := range objects {
		if status, changed := statuses[object.GetName()]; changed {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&status)
			if object.Object["status"] = fields; err == nil {
				err = c.Status().Update(ctx, object)
			}
			failures = append(failures, client.IgnoreNotFound(err))
		}
	}
	return errors.Join(failures...)
}
