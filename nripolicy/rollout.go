package nripolicy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumbline/plumbline/internal/nri/manifest"
	"github.com/plumbline/plumbline/internal/problem"
)

// A Cluster is what an operator has observed.
type Cluster struct {
	// Plugins and Policies are all the NriPlugin and NriMutationPolicy objects.
	Plugins  []*unstructured.Unstructured `json:"plugins,omitempty"`
	Policies []*unstructured.Unstructured `json:"policies,omitempty"`
	// Objects are those of the kinds that [Cluster.Kinds] names, whoever made
	// them. ServiceAccounts and ConfigMaps are needed from the validator's
	// namespace only. The policy in force is read from among them.
	Objects []*unstructured.Unstructured `json:"objects,omitempty"`
	// MachineConfigOperator and SecurityContextConstraints say whether the
	// cluster serves those OpenShift APIs.
	MachineConfigOperator      bool `json:"machineConfigOperator,omitempty"`
	SecurityContextConstraints bool `json:"securityContextConstraints,omitempty"`
	// ForeignPlugins keeps NRI enabled for plugins that Objects do not show. Any
	// pod or workload there that mounts the NRI socket has the same effect.
	ForeignPlugins bool `json:"foreignPlugins,omitempty"`
}

// Kinds returns the kinds that Objects must cover. Objects can name further
// kinds, so list and ask again until there are no new ones.
func (c Cluster) Kinds() []schema.GroupVersionKind {
	var configs []schema.GroupVersionKind
	for _, object := range live(c.Plugins) {
		if plugin, err := readPlugin(object); err == nil && plugin.Config != nil {
			configs = append(configs, plugin.Config.GroupVersionKind())
		}
	}
	for _, object := range live(c.Objects) {
		if kind, recorded := manifest.ConfigKindOf(object); recorded {
			configs = append(configs, kind)
		}
	}
	slices.SortFunc(configs, func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) })
	return append(manifest.Kinds(c.MachineConfigOperator, c.SecurityContextConstraints), slices.Compact(configs)...)
}

// RolloutOptions say how to run the validator. Both fields are required.
type RolloutOptions struct {
	// Image is built from examples/nri-plugin, or takes the same flags.
	Image string `json:"image"`
	// Namespace holds the validator and the plugins. It must exist, and admit
	// privileged pods.
	Namespace string `json:"namespace"`
}

// A RolloutResult is the work that brings a cluster one step on. When all of it
// is done, observe the cluster and ask again; at rest it is empty.
type RolloutResult struct {
	// Delete comes first, in order. Each object has only its identity, with the
	// UID and resource version to use as preconditions.
	Delete []*unstructured.Unstructured `json:"delete,omitempty"`
	// Apply comes next, in order, and suits server-side apply. One that replaces a
	// stored object carries its resource version.
	Apply []*unstructured.Unstructured `json:"apply,omitempty"`
	// Plugins and Policies hold the statuses that have changed, by object name.
	Plugins  map[string]PluginStatus `json:"plugins,omitempty"`
	Policies map[string]PolicyStatus `json:"policies,omitempty"`
	// Wait, unless zero, is when to ask again even if no change is seen.
	Wait time.Duration `json:"wait,omitempty"`
}

// Rollout is the decision of an operator that runs NRI plugins under a policy.
// It enables NRI where OpenShift manages the nodes, then runs the validator and
// each plugin as DaemonSets.
//
// It changes and deletes only objects that carry its label. A plugin or policy
// object that is invalid gets a Degraded status, and what runs on its behalf is
// left as it is. The error, a *[plumbline.InputError], is for the other arguments.
//
// A validator that is a pod cannot be required by the runtime, which would then
// refuse to start it. So containers go unchecked while it is down, and may start
// before a plugin does. [FileDelivery] has neither gap for the validator.
func Rollout(cluster Cluster, now time.Time, options RolloutOptions) (RolloutResult, error) {
	if err := options.validate(now); err != nil {
		return RolloutResult{}, err
	}
	r := rollout{
		cluster: cluster, now: now, image: options.Image,
		site:   manifest.Site{Namespace: options.Namespace, Constraints: cluster.SecurityContextConstraints},
		stored: map[manifest.Key]manifest.Object{}, wanted: map[manifest.Key]bool{},
	}
	for _, object := range cluster.Objects {
		if object != nil {
			r.stored[manifest.KeyOf(object)] = object
		}
	}
	plugins := r.readPlugins()
	nodes := r.enableNRI(plugins)
	policies := r.readPolicies()
	validator := r.runValidator(policies, plugins, nodes)
	for _, plugin := range plugins {
		r.runPlugin(plugin, cmp.Or(nodes, validator.blocksPlugins))
	}
	for _, policy := range policies {
		r.reportPolicy(policy, validator)
	}
	r.deleteUnwanted()
	return r.result, nil
}

func (o RolloutOptions) validate(now time.Time) error {
	var problems problem.List
	if !isImage(o.Image) {
		problems.AddAt("options.image", "the validator's image is missing or holds white space", "name an image built from examples/nri-plugin")
	}
	if len(validation.IsDNS1123Label(o.Namespace)) > 0 {
		problems.AddAt("options.namespace", problem.Quote(o.Namespace)+" is not a namespace", "name the one that the validator is to run in")
	}
	if now.IsZero() {
		problems.AddAt("now", "the time is unset", "pass the present time")
	}
	return problems.Err()
}

// live leaves out objects that are being deleted, and sorts the rest oldest first.
func live(objects []manifest.Object) []manifest.Object {
	objects = slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return o == nil || o.GetDeletionTimestamp() != nil })
	slices.SortFunc(objects, func(a, b manifest.Object) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), strings.Compare(a.GetName(), b.GetName()))
	})
	return objects
}
