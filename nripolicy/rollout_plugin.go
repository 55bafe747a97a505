package nripolicy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/document"
	"github.com/plumbline/plumbline/internal/nri/manifest"
	"github.com/plumbline/plumbline/internal/problem"
)

// A plugin is an NriPlugin with what it calls for, or why it cannot have it.
type plugin struct {
	object  manifest.Object
	desired []manifest.Object
	fault   *progress
}

type pluginSpec struct {
	PluginName     string            `json:"pluginName"`
	Image          string            `json:"image"`
	NodeSelector   map[string]string `json:"nodeSelector"`
	PluginConfigCR *struct {
		APIVersion string         `json:"apiVersion"`
		Kind       string         `json:"kind"`
		Name       string         `json:"name"`
		Namespace  string         `json:"namespace"`
		Spec       map[string]any `json:"spec"`
	} `json:"pluginConfigCR"`
}

// documentOf reads a stored object as if it were a file, less the positions.
func documentOf(object manifest.Object) (document.Document, error) {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return document.Document{}, problem.New(plumbline.Position{}, "the object is not JSON data", "pass it as the API server returned it")
	}
	return document.ReadOne("", data, document.Options{MaxBytes: maxFileBytes})
}

func readPlugin(object manifest.Object) (manifest.Plugin, error) {
	d, err := documentOf(object)
	var spec pluginSpec
	if err == nil {
		err = d.Get("spec").Decode(&spec, document.Rules{})
	}
	if err != nil {
		return manifest.Plugin{}, err
	}
	var problems problem.List
	require := func(path problem.Path, faults []string) {
		if len(faults) > 0 {
			problems.AddAt(problem.Path("spec").Join(path), "the value is not valid", faults[0])
		}
	}
	require("pluginName", append(validation.IsDNS1123Label(spec.PluginName), validation.IsDNS1123Label("nri-"+spec.PluginName)...))
	if spec.PluginName == manifest.ValidatorName {
		problems.AddAt("spec.pluginName", "this is the validator's name", "choose another")
	}
	if !isImage(spec.Image) {
		problems.AddAt("spec.image", "the image is missing or holds white space", "name the plugin's image")
	}
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		require(problem.Path("nodeSelector").Key(key), append(validation.IsQualifiedName(key), validation.IsValidLabelValue(spec.NodeSelector[key])...))
	}
	p := manifest.Plugin{Object: object.GetName(), Name: spec.PluginName, Image: spec.Image, NodeSelector: spec.NodeSelector}
	if config := spec.PluginConfigCR; config != nil {
		kind := schema.FromAPIVersionAndKind(config.APIVersion, config.Kind)
		if config.Kind == "" || !manifest.IsConfigKind(kind) {
			problems.AddAt("spec.pluginConfigCR", "the configuration is not a custom resource", "give the apiVersion and kind of the plugin's own CRD")
		}
		require("pluginConfigCR.name", validation.IsDNS1123Subdomain(config.Name))
		if config.Namespace != "" {
			require("pluginConfigCR.namespace", validation.IsDNS1123Label(config.Namespace))
		}
		p.Config = &unstructured.Unstructured{}
		p.Config.SetGroupVersionKind(kind)
		p.Config.SetNamespace(config.Namespace)
		p.Config.SetName(config.Name)
		if config.Spec != nil {
			p.Config.Object["spec"] = config.Spec
		}
	}
	return p, problems.Err()
}

func isImage(image string) bool { return image != "" && !strings.ContainsFunc(image, unicode.IsSpace) }

// readPlugins gives a contested name to the plugin that has it, else to the oldest.
func (r *rollout) readPlugins() []plugin {
	var plugins []plugin
	claims := map[manifest.Key]string{}
	for _, object := range live(r.cluster.Plugins) {
		p := plugin{object: object}
		if spec, err := readPlugin(object); err != nil {
			p.fault = invalid(err)
		} else {
			p.desired = r.site.Plugin(spec)
			p.fault = r.conflict(p.desired...)
		}
		for _, desired := range p.desired {
			if key := manifest.KeyOf(desired); r.stored[key] != nil && manifest.PluginOf(r.stored[key]) == object.GetName() {
				claims[key] = object.GetName()
			}
		}
		plugins = append(plugins, p)
	}
	for i := range plugins {
		r.claim(&plugins[i], claims)
	}
	return plugins
}

func (r *rollout) claim(p *plugin, claims map[manifest.Key]string) {
	name := p.object.GetName()
	for _, desired := range p.desired {
		if holder := claims[manifest.KeyOf(desired)]; p.fault == nil && holder != "" && holder != name {
			p.fault = &progress{PhaseDegraded, "NameTaken", manifest.KeyOf(desired).String() + " belongs to the NriPlugin " + holder}
		}
	}
	if p.fault != nil {
		p.desired = nil
	}
	for _, desired := range p.desired {
		claims[manifest.KeyOf(desired)] = name
	}
}

// storedFor returns the objects that were made for a plugin.
func (r *rollout) storedFor(p plugin) []manifest.Object {
	var objects []manifest.Object
	for _, stored := range r.stored {
		if manifest.IsOurs(stored) && manifest.PluginOf(stored) == p.object.GetName() {
			objects = append(objects, stored)
		}
	}
	return objects
}

// runPlugin deploys a plugin, unless it is at fault or there is an obstacle.
func (r *rollout) runPlugin(p plugin, obstacle *progress) {
	var previous PluginStatus
	readStatus(p.object, &previous)
	var pods manifest.Pods
	state := cmp.Or(p.fault, obstacle)
	if state != nil {
		r.keep(r.storedFor(p)...)
	}
	if p.fault == nil {
		r.keep(p.desired...)
		pods = manifest.PodsOf(r.stored[manifest.KeyOf(p.desired[len(p.desired)-1])])
	}
	if state == nil {
		pods.Settled = r.apply(p.desired...) && pods.Settled
		state = podProgress(pods, previous)
	}
	if state.phase == PhaseDeployingPlugin {
		r.askAgain()
	}
	status := PluginStatus{
		Phase: state.phase, ReadyNodes: pods.Ready, DesiredNodes: pods.Desired,
		Conditions: r.conditions(p.object, previous.Conditions, state, "workloads can start before the plugin is ready, and then run without its changes"),
	}
	recordChange(&r.result.Plugins, p.object, previous, status)
}

func podProgress(pods manifest.Pods, previous PluginStatus) *progress {
	const unready = "PodsUnready"
	count := fmt.Sprintf("the plugin is ready on %d of %d nodes", pods.Ready, pods.Desired)
	ready := meta.FindStatusCondition(previous.Conditions, conditionReady)
	switch {
	case pods.AllReady():
		return &progress{PhaseRunning, "Running", count}
	case pods.Settled && pods.Desired == 0:
		return &progress{PhasePending, "NoNodes", "no node matches the plugin's selector"}
	case pods.Settled && (previous.Phase == PhaseRunning || ready != nil && ready.Reason == unready):
		return &progress{PhaseDegraded, unready, count}
	}
	return &progress{PhaseDeployingPlugin, "Deploying", count}
}
