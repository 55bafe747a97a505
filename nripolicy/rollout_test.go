package nripolicy_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/plumbline/plumbline/internal/testenv"
	"github.com/plumbline/plumbline/nripolicy"
)

type object = *unstructured.Unstructured

var (
	noon           = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	rolloutOptions = nripolicy.RolloutOptions{Image: "example.com/allow-mutations:1", Namespace: "nri"}
)

// A standIn plays the API server, the DaemonSet controller and the Machine Config Operator.
type standIn struct {
	nripolicy.Cluster
	t   testenv.Failer
	now time.Time
	// ready is how many of a DaemonSet's two pods become ready.
	ready int64
	// phases lists each object's phases as they were written.
	phases map[string][]string
}

func newStandIn(t testenv.Failer, openShift bool) *standIn {
	return &standIn{
		Cluster: nripolicy.Cluster{MachineConfigOperator: openShift, SecurityContextConstraints: openShift},
		t:       t, now: noon, ready: 2, phases: map[string][]string{},
	}
}

func (s *standIn) parse(format string, args ...any) object {
	o := &unstructured.Unstructured{}
	if err := o.UnmarshalJSON(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))(s.t)); err != nil {
		s.t.Fatalf("%v", err)
	}
	return o
}

func nameOf(o object) string { return o.GetKind() + "/" + o.GetName() }

func without(objects []object, name string) []object {
	return slices.DeleteFunc(objects, func(o object) bool { return nameOf(o) == name })
}

func find(objects []object, name string) object {
	if i := slices.IndexFunc(objects, func(o object) bool { return nameOf(o) == name }); i >= 0 {
		return objects[i]
	}
	return nil
}

func put(objects *[]object, o object) {
	if old := find(*objects, nameOf(o)); old != nil && o.Object["status"] == nil {
		o.Object["status"] = old.Object["status"]
		o.SetGeneration(old.GetGeneration())
	}
	o.SetGeneration(o.GetGeneration() + 1)
	*objects = append(without(*objects, nameOf(o)), o)
}

func (s *standIn) plugin(name, spec string) {
	put(&s.Plugins, s.parse("{kind: NriPlugin, metadata: {name: %s}, spec: {%s}}", name, spec))
}

func (s *standIn) policy(name, allowed string) {
	put(&s.Policies, s.parse("{kind: NriMutationPolicy, metadata: {name: %s}, spec: {policies: [{namespaceSelector: {matchNames: [%[1]s]}, mode: Strict, allowedMutations: [%s]}]}}", name, allowed))
}

// step does what one call asks, and reports whether it asked for anything.
func (s *standIn) step() bool {
	s.now = s.now.Add(time.Minute)
	before := string(must(json.Marshal(s.Cluster))(s.t))
	result := must(nripolicy.Rollout(s.Cluster, s.now, rolloutOptions))(s.t)
	reversed := s.Cluster
	for _, list := range []*[]object{&reversed.Plugins, &reversed.Policies, &reversed.Objects} {
		*list = slices.Clone(*list)
		slices.Reverse(*list)
	}
	if diff := cmp.Diff(result, must(nripolicy.Rollout(reversed, s.now, rolloutOptions))(s.t)); diff != "" || before != string(must(json.Marshal(s.Cluster))(s.t)) {
		s.t.Fatalf("the input was changed, or its order matters: %s", diff)
	}
	for _, o := range slices.Concat(result.Delete, result.Apply) {
		if stored := find(s.Objects, nameOf(o)); stored != nil && stored.GetLabels()["foreign"] != "" {
			s.t.Fatalf("%s is not ours to touch", nameOf(o))
		}
	}
	for _, o := range result.Delete {
		s.Objects = without(s.Objects, nameOf(o))
	}
	for _, o := range result.Apply {
		put(&s.Objects, o.DeepCopy())
	}
	for name, status := range result.Plugins {
		s.record(find(s.Plugins, "NriPlugin/"+name), must(json.Marshal(status))(s.t), status.Phase, status.Conditions[0].Reason)
	}
	for name, status := range result.Policies {
		s.record(find(s.Policies, "NriMutationPolicy/"+name), must(json.Marshal(status))(s.t), status.Phase, status.Conditions[0].Reason)
	}
	return len(result.Delete)+len(result.Apply)+len(result.Plugins)+len(result.Policies) > 0
}

func (s *standIn) record(o object, status []byte, phase nripolicy.Phase, reason string) {
	o.Object["status"] = s.parse(`{"kind": "Status", "status": %s}`, status).Object["status"]
	s.phases[o.GetName()] = slices.Compact(append(s.phases[o.GetName()], string(phase)+":"+reason))
}

// settle steps until nothing is asked, then lets the other controllers catch up, and so on.
func (s *standIn) settle() {
	for range 3 {
		for steps := 0; s.step(); steps++ {
			if steps > 10 {
				s.t.Fatalf("no fixpoint: %v", s.phases)
			}
		}
		for _, o := range s.Objects {
			if o.GetKind() == "DaemonSet" {
				o.Object["status"] = map[string]any{
					"observedGeneration": o.GetGeneration(), "desiredNumberScheduled": int64(2), "updatedNumberScheduled": int64(2), "numberReady": s.ready,
				}
			}
		}
		if s.MachineConfigOperator && find(s.Objects, "MachineConfig/99-nri-enable") != nil {
			s.pool("Updated", "{name: 99-nri-enable}")
		} else if s.MachineConfigOperator {
			s.pool("Updated", "")
		}
	}
}

func (s *standIn) pool(condition, sources string) {
	put(&s.Objects, s.parse(`{apiVersion: machineconfiguration.openshift.io/v1, kind: MachineConfigPool, metadata: {name: worker, labels: {foreign: x}},
		spec: {configuration: {source: [%s]}}, status: {configuration: {source: [%[1]s]}, conditions: [{type: %s, status: "True"}]}}`, sources, condition))
}

func (s *standIn) ours() []string {
	var names []string
	for _, o := range s.Objects {
		if o.GetLabels()["foreign"] == "" {
			names = append(names, nameOf(o))
		}
	}
	return slices.Sorted(slices.Values(names))
}

// expect settles, and compares the phases that each object has passed through since the last call.
func (s *standIn) expect(want map[string]string) {
	s.t.Helper()
	s.settle()
	got := map[string]string{}
	for name, phases := range s.phases {
		got[name] = strings.Join(phases, " ")
	}
	if clear(s.phases); !maps.Equal(want, got) {
		s.t.Fatalf("%s", cmp.Diff(want, got))
	}
}

func (s *standIn) policyInForce() string {
	text, _, _ := unstructured.NestedString(find(s.Objects, "ConfigMap/nri-allow-mutations").Object, "data", "config.yaml")
	return fmt.Sprint(must(nripolicy.Parse("config.yaml", []byte(text)))(s.t).Entries())
}

const (
	tuner    = "pluginName: tuner, image: example.com/tuner:1, nodeSelector: {gpu: 'true'}"
	config   = ", pluginConfigCR: {apiVersion: config.example.com/v1, kind: TunerPolicy, name: default, namespace: nri, spec: {cores: 2}}"
	deployed = "DeployingPlugin:Deploying Running:Running"
	enforced = "Degraded:ValidatorNotReady Active:Enforced"
)

func TestDeterminismOfARolloutOnOpenShift(t *testing.T) {
	s := newStandIn(t, true)
	s.plugin("tuner", tuner+config)
	s.plugin("logger", "pluginName: logger, image: example.com/logger:1, nodeSelector: {zone: a, tier: web}")
	s.policy("payments", "env")
	waited := "EnablingNRI:EnablingNRI WaitingForMCO:WaitingForMCO " + deployed
	s.expect(map[string]string{"tuner": waited, "logger": waited, "payments": "Degraded:EnablingNRI Degraded:WaitingForMCO " + enforced})
	var all []byte
	for _, name := range s.ours() {
		all = append(append(all, "---\n"...), must(yaml.Marshal(find(s.Objects, name)))(t)...)
	}
	testenv.Golden(t, "testdata/openshift.yaml", all)

	s.pool("Updating", "{name: 99-nri-enable}")
	if s.step() || must(nripolicy.Rollout(s.Cluster, noon, rolloutOptions))(t).Wait != 0 {
		t.Error("an unrelated update of the pool disturbs the rollout")
	}

	s.Plugins, s.Policies = nil, nil
	if kinds := s.Kinds(); kinds[len(kinds)-1].String() != "config.example.com/v1, Kind=TunerPolicy" {
		t.Errorf("the configuration of a deleted plugin would not be observed: %v", kinds)
	}
	put(&s.Objects, s.parse(`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: theirs, labels: {foreign: x}},
		spec: {template: {spec: {volumes: [{hostPath: {path: /run/nri/nri.sock}}]}}}}`))
	for _, s.ForeignPlugins = range []bool{false, true} {
		if s.settle(); !slices.Equal(s.ours(), []string{"MachineConfig/99-nri-enable"}) {
			t.Errorf("beside a foreign plugin, %v are left", s.ours())
		}
		s.Objects = without(s.Objects, "DaemonSet/theirs")
	}
	s.ForeignPlugins = false
	if s.settle(); s.ours() != nil {
		t.Errorf("%v are left", s.ours())
	}
}

func TestWaitingForThePool(t *testing.T) {
	s := newStandIn(t, true)
	s.plugin("tuner", tuner)
	s.step()
	for condition, want := range map[string]nripolicy.Phase{"Updated": nripolicy.PhaseWaitingForMCO, "Degraded": nripolicy.PhaseDegraded} {
		s.pool(condition, "{name: something-else}")
		result := must(nripolicy.Rollout(s.Cluster, noon, rolloutOptions))(t)
		if result.Plugins["tuner"].Phase != want || result.Wait != 30*time.Second || len(result.Apply) > 0 {
			t.Errorf("with a pool that is %s without NRI: %+v", condition, result)
		}
	}
}

func TestAnInvalidPolicyFreezesThePolicyInForce(t *testing.T) {
	s := newStandIn(t, false)
	s.plugin("tuner", tuner)
	s.policy("a", "typo")
	s.expect(map[string]string{"tuner": "Pending:NoPolicyInForce", "a": "Degraded:Invalid"})
	s.policy("a", "env")
	s.policy("b", "env")
	s.policy("c", "env")
	s.expect(map[string]string{"tuner": deployed, "a": enforced, "b": enforced, "c": enforced})

	before := s.policyInForce()
	s.policy("a", "typo")
	s.policy("b", "hooks")
	s.expect(map[string]string{"a": "Degraded:Invalid", "b": "Degraded:OtherPolicyInvalid"})
	if s.policyInForce() != before {
		t.Errorf("the policy in force became %s", s.policyInForce())
	}
	s.policy("a", "env")
	s.expect(map[string]string{"a": enforced, "b": enforced, "c": enforced})
	if !strings.Contains(s.policyInForce(), "Hooks") {
		t.Errorf("the policy in force is %s", s.policyInForce())
	}
}

func TestPodsThatFailAndPluginsThatGo(t *testing.T) {
	s := newStandIn(t, false)
	s.plugin("tuner", tuner)
	s.policy("a", "env")
	s.expect(map[string]string{"tuner": deployed, "a": enforced})
	s.ready = 1
	s.expect(map[string]string{"tuner": "Degraded:PodsUnready", "a": "Degraded:ValidatorNotReady"})
	s.ready = 2
	s.expect(map[string]string{"tuner": "Running:Running", "a": "Active:Enforced"})

	running := s.ours()
	s.plugin("tuner", "pluginName: Tuner, nodeSelector: {'a b': c}, pluginConfigCR: {apiVersion: v1, kind: Secret, namespace: A}")
	s.expect(map[string]string{"tuner": "Degraded:Invalid"})
	if !slices.Equal(s.ours(), running) {
		t.Errorf("a mistake in the spec left only %v", s.ours())
	}
	s.plugin("tuner", "pluginName: tuner, image: example.com/tuner:1")
	s.plugin("copy", tuner)
	s.expect(map[string]string{"tuner": deployed, "copy": "Degraded:NameTaken", "a": enforced})
	s.Plugins = nil
	s.expect(map[string]string{"a": "Degraded:NoValidator"})
}

func TestRolloutConvergesAndSparesWhatIsNotItsOwn(t *testing.T) {
	reached := testenv.Reached{}
	testenv.Check(t, 40, func(t *rapid.T) {
		s := newStandIn(t, rapid.Bool().Draw(t, "OpenShift"))
		if foreign := rapid.SampledFrom([]string{
			"", "", "v1, kind: ConfigMap, metadata: {namespace: nri, name: nri-allow-mutations", "apps/v1, kind: DaemonSet, metadata: {namespace: nri, name: nri-tuner",
			"machineconfiguration.openshift.io/v1, kind: MachineConfig, metadata: {name: 99-nri-enable",
		}).Draw(t, "foreign"); foreign != "" {
			put(&s.Objects, s.parse("{apiVersion: %s, labels: {foreign: x}}}", foreign))
		}
		for range 5 {
			name := rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name")
			s.plugin(name, rapid.SampledFrom([]string{tuner, tuner + config, "pluginName: other, image: i", "pluginName: allow-mutations"}).Draw(t, "spec"))
			s.policy("for-"+name, rapid.SampledFrom([]string{"env", "all", "typo"}).Draw(t, "allowed"))
			if s.step(); rapid.Bool().Draw(t, "settle") {
				s.settle()
			}
		}
		if s.settle(); s.step() {
			t.Fatalf("not at rest: %v", s.phases)
		}
		for _, phases := range s.phases {
			for _, phase := range phases {
				reached.Note(phase, true)
			}
		}
		s.Plugins, s.Policies = nil, nil
		if s.settle(); s.ours() != nil {
			t.Fatalf("%v are left", s.ours())
		}
	})
	reached.Require(t, "Running:Running", "Active:Enforced", "Degraded:NameTaken", "Degraded:Invalid", "WaitingForMCO:WaitingForMCO")
}

func TestBadOptionsAreReportedTogether(t *testing.T) {
	_, rolloutErr := nripolicy.Rollout(nripolicy.Cluster{}, time.Time{}, nripolicy.RolloutOptions{})
	_, deliveryErr := nripolicy.FileDelivery(nil, nripolicy.FileDeliveryOptions{BinaryURL: "https://user:hunter2@example.com/a", BinaryHash: "md5-0", Role: "A"})
	for lines, err := range map[int]error{3: rolloutErr, 4: deliveryErr} {
		if err == nil || len(strings.Split(err.Error(), "\n")) != lines || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %d problems", err, lines)
		}
	}
}

func TestFileDelivery(t *testing.T) {
	policy := must(nripolicy.New("", nripolicy.Entry{Namespaces: []string{"no", "*"}, Mode: nripolicy.ModeStrict}))(t)
	config := must(nripolicy.FileDelivery(policy, nripolicy.FileDeliveryOptions{BinaryURL: "https://example.com/a", BinaryHash: "sha256-" + strings.Repeat("a", 64)}))(t)
	files, _, _ := unstructured.NestedSlice(config.Object, "spec", "config", "storage", "files")
	got := fmt.Sprintln(config.GetName(), config.GetLabels())
	for _, file := range files {
		file := file.(map[string]any)
		contents := file["contents"].(map[string]any)
		if _, encoded, inline := strings.Cut(contents["source"].(string), "base64,"); inline {
			got += fmt.Sprintf("\n%s %o\n%s", file["path"], file["mode"], must(base64.StdEncoding.DecodeString(encoded))(t))
		} else {
			got += fmt.Sprintf("\n%s %o\n%v\n", file["path"], file["mode"], contents)
		}
	}
	testenv.Golden(t, "testdata/delivery.txt", []byte(got))
}
