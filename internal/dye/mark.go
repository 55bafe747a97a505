package dye

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/plumbline/plumbline/internal/kustomize"
)

// A marker is a word that no file of the tree contains. Every mark starts with it:
//
//	M12      a twin key: event 12 happened to this map
//	keyM     a log, beside key: the events that wrote it, as "e12 e15"
//	Ms12     at the top of an object, a snapshot of a map just before event 12
//	Mm12     likewise, of the metadata of the object that map was in
//	Mi12x    in a value, the work of the images entry 12
//	Mk3x     after a name, a tag for the object's kind
type marker string

func (m marker) twinKey(of *event) string  { return string(m) + strconv.Itoa(of.id) }
func (m marker) logKey(key string) string  { return key + string(m) }
func (m marker) snapshotKey(id int) string { return string(m) + "s" + strconv.Itoa(id) }
func (m marker) ownerKey(id int) string    { return string(m) + "m" + strconv.Itoa(id) }
func (m marker) imageMark(id int) string   { return string(m) + "i" + strconv.Itoa(id) + "x" }
func (m marker) localKey() string          { return string(m) + "local" }
func (e *event) token() string             { return "e" + strconv.Itoa(e.id) }

// A mark is an occurrence of the marker in a text, and what follows it.
type mark struct {
	start, end int
	letter     byte // zero for a twin key
	id         int  // zero for a log key
}

func (m marker) marks(text string) []mark {
	var found []mark
	for at := 0; ; {
		i := strings.Index(text[at:], string(m))
		if i < 0 {
			return found
		}
		next := mark{start: at + i}
		at = next.start + len(m)
		if at < len(text) && (text[at] == 'i' || text[at] == 'k') {
			next.letter, at = text[at], at+1
		}
		digits := len(text[at:]) - len(strings.TrimLeft(text[at:], "0123456789"))
		next.id, _ = strconv.Atoi(text[at : at+digits]) // zero if there are none
		if at += digits; next.letter != 0 && at < len(text) {
			at++
		}
		next.end = at
		found = append(found, next)
	}
}

// strip removes the marks in a value.
func (m marker) strip(text string) string {
	for _, found := range slices.Backward(m.marks(text)) {
		text = text[:found.start] + text[found.end:]
	}
	return text
}

// A survey is what must be known of the whole tree before any of it is marked.
type survey struct {
	marker
	// logged holds the keys that get a log wherever they are written.
	logged map[string]bool
	// passedThrough holds the keys that a replacement's path goes on from.
	passedThrough map[string]bool
	// usedNumbers holds the numbers of the tree that look like replica nonces.
	usedNumbers map[string]bool

	revises        bool // a generator merges or replaces
	deletes        bool // a patch may delete an object
	hasLocal       bool // an object may be dropped as local configuration
	reachesSchemas bool // something may read or write inside a CRD's schema
}

func surveyOf(plan *kustomize.Plan) survey {
	s := survey{marker: "zqdye", logged: map[string]bool{}, passedThrough: map[string]bool{}}
	files := plan.Files()
	anyHolds := func(text string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return bytes.Contains(plan.Data(file), []byte(text)) })
	}
	for n := 0; anyHolds(string(s.marker)); n = 2*n + 1 {
		s.marker = marker("zq" + strconv.Itoa(n) + "dye")
	}
	s.deletes, s.hasLocal = anyHolds("$patch"), anyHolds("local-config")
	resources := map[string]bool{}
	s.visit(plan, plan.Root, map[*kustomize.Layer]bool{}, resources)
	for _, file := range files {
		s.reachesSchemas = s.reachesSchemas || !resources[file] && bytes.Contains(plan.Data(file), []byte(sealedKey))
	}
	return s
}

func (s *survey) visit(plan *kustomize.Plan, layer *kustomize.Layer, seen map[*kustomize.Layer]bool, resources map[string]bool) {
	if layer == nil || seen[layer] {
		return
	}
	seen[layer] = true
	for _, resource := range layer.Resources {
		resources[resource.File] = true
		s.visit(plan, resource.Base, seen, resources)
	}
	for _, component := range layer.Components {
		s.visit(plan, component, seen, resources)
	}
	spec := &layer.Spec
	s.logKeys(spec.CommonLabels, spec.CommonAnnotations)
	for _, label := range spec.Labels {
		s.logKeys(label.Pairs)
	}
	s.noteGenerator(types.GeneratorArgs{Options: spec.GeneratorOptions})
	for _, generator := range spec.ConfigMapGenerator {
		s.noteGenerator(generator.GeneratorArgs)
	}
	for _, generator := range spec.SecretGenerator {
		s.noteGenerator(generator.GeneratorArgs)
	}
	fields := slices.Clone(spec.Replacements)
	for _, plugin := range slices.Concat(layer.Generators, layer.Transformers, layer.Validators) {
		config, _ := kustomize.Decode[surveyedConfig](plugin) // a stray key of another type matters to no plugin
		s.logKeys(config.Labels, config.Annotations)
		s.noteGenerator(types.GeneratorArgs{Behavior: config.Behavior, Options: config.Options})
		fields = append(fields, config.Replacements...)
	}
	for _, field := range fields {
		s.noteTargets(expand(plan, layer, field))
	}
}

type surveyedConfig struct {
	Labels       map[string]string        `json:"labels"`
	Annotations  map[string]string        `json:"annotations"`
	Options      *types.GeneratorOptions  `json:"options"`
	Behavior     string                   `json:"behavior"`
	Replacements []types.ReplacementField `json:"replacements"`
}

func (s *survey) noteGenerator(args types.GeneratorArgs) {
	options := optionsOrNone(args.Options)
	s.logKeys(options.Labels, options.Annotations)
	s.revises = s.revises || revises(args)
}

func (s *survey) logKeys(sets ...map[string]string) {
	for _, set := range sets {
		for key := range set {
			s.logged[key] = true
		}
	}
}

func (s *survey) noteTargets(replacements []types.Replacement) {
	for _, replacement := range replacements {
		for _, target := range replacement.Targets {
			for _, fieldPath := range kustomize.TargetPaths(target) {
				holder, path := splitAtHolder(kustomize.FieldSteps(fieldPath))
				if !createsNoItems(holder) {
					s.logged[path[0]] = true
					for _, key := range holder {
						s.passedThrough[key] = true
					}
				}
			}
		}
	}
}

func revises(args types.GeneratorArgs) bool {
	behavior := types.NewGenerationBehavior(args.Behavior)
	return behavior == types.BehaviorMerge || behavior == types.BehaviorReplace
}

// needsHash is the annotation by which kustomize remembers to add a hash.
const needsHash = konfig.ConfigAnnoDomain + "/needsHashSuffix"

// conclude adds the steps that run after all of the root's own.
//
// Each name gets a tag for its kind, so a reference that kustomize rewrites shows
// which object it took. A name that is still to be hashed must stay as it is, and
// the hash serves instead. Local configuration is kept, since values may have
// been copied from it.
func (c *compiler) conclude(at site, marked *types.Kustomization) {
	var steps []types.ReplacementField
	step := func(text string, target types.TargetSelector) {
		steps = append(steps, types.ReplacementField{Replacement: types.Replacement{SourceValue: &text, Targets: []*types.TargetSelector{&target}}})
	}
	if c.hasLocal {
		const local = konfig.IgnoredByKustomizeAnnotation
		step("false", types.TargetSelector{
			Select:     &types.Selector{AnnotationSelector: local + "," + local + "!=false"},
			FieldPaths: []string{c.localKey(), joinSteps("metadata", "annotations", local)}, Options: &types.FieldOptions{Create: true},
		})
	}
	for i, kind := range slices.Sorted(maps.Keys(c.kinds)) {
		if !c.mayRename {
			break
		}
		selector := &types.Selector{}
		if selector.Kind = regexp.QuoteMeta(kind); isGeneratedKind(kind) {
			selector.AnnotationSelector = "!" + needsHash
		}
		step(strconv.Itoa(i+1)+"x", types.TargetSelector{Select: selector, Options: &types.FieldOptions{Delimiter: string(c.marker) + "k", Index: lastIndex}})
	}
	if len(marked.Transformers) == 0 {
		marked.Replacements = append(marked.Replacements, steps...)
	} else if len(steps) > 0 {
		marked.Transformers = append(marked.Transformers, c.config(at, "ReplacementTransformer", "", kustomize.ReplacementConfig{Replacements: steps}))
	}
}
