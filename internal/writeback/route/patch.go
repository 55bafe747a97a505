package route

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/plumbline/plumbline/internal/dye"
	"github.com/plumbline/plumbline/internal/splice"
	"github.com/plumbline/plumbline/internal/writeback/object"
)

// A patch is a new entry in the root, for one object.
type patch struct {
	key        object.ID
	form       patchForm
	target     splice.Ordered
	operations []any
	document   map[string]any
	// file holds a lastPatch, since kustomize runs inline transformers before the others.
	file string
}

type patchForm uint8

const (
	jsonPatch  patchForm = iota // operations, under patches
	mergePatch                  // a document, under patches
	lastPatch                   // operations, under transformers, which run after all else
)

func (p *patch) entry(layout splice.Layout) splice.Ordered {
	if p.form == mergePatch {
		return splice.Ordered{{Key: "target", Value: p.target}, {Key: "patch", Value: layout.FormatPatch(p.document)}}
	}
	entry := splice.Ordered{{Key: "target", Value: p.target}, {Key: "patch", Value: layout.FormatPatch(p.operations)}}
	if p.form == jsonPatch {
		return entry
	}
	return append(splice.Ordered{
		{Key: "apiVersion", Value: "builtin"}, {Key: "kind", Value: "PatchTransformer"},
		{Key: "metadata", Value: map[string]any{"name": slug(p.key.String())}},
	}, entry...)
}

// newPatch returns the patch of one form that this draft adds for the task's object.
func (d *draft) newPatch(t *task, form patchForm) (*patch, error) {
	i := slices.IndexFunc(d.patches, func(p *patch) bool { return p.key == t.entry.Key && p.form == form })
	if i < 0 {
		i, d.patches = len(d.patches), append(d.patches, d.emptyPatch(t, form))
	}
	p := d.patches[i]
	if form != lastPatch {
		return p, d.addEntry(t, "patches", fmt.Sprint(t.entry.Key, form), p)
	}
	err := d.addEntry(t, "transformers", p.file, path.Base(p.file))
	t.marks = append(t.marks, mark{file: p.file})
	return p, err
}

func (d *draft) emptyPatch(t *task, form patchForm) *patch {
	p := &patch{key: t.entry.Key, form: form, target: d.selector(t, form == lastPatch)}
	switch form {
	case mergePatch:
		p.document = map[string]any{
			"apiVersion": t.entry.Content["apiVersion"], "kind": t.entry.ID.Kind, "metadata": map[string]any{"name": d.incomingName(t)},
		}
	case lastPatch:
		p.file = d.reserveFile(d.originalName(t.entry) + "-" + t.entry.ID.Kind + "-override")
	}
	return p
}

func (d *draft) addJSONPatch(t *task) error { return d.addOperations(t, jsonPatch) }

func (d *draft) addOperations(t *task, form patchForm) error {
	p, err := d.newPatch(t, form)
	for _, op := range d.operations(t) {
		if op[0].Value != "test" || !slices.ContainsFunc(p.operations, func(other any) bool { return reflect.DeepEqual(other, op) }) {
			p.operations = append(p.operations, op)
		}
	}
	return err
}

// patchLast has the last word over the root's own transformers, and can part two
// fields that kustomize made from one label, which a replacement sets together.
// It only changes values: to strip what a root gives every object is not a repair.
func (d *draft) patchLast(t *task) error {
	if t.Op != object.Replace {
		return errNoRoute
	}
	for _, item := range slices.Backward(d.top(d.root.File).Field("transformers").Items()) {
		if config := d.top(d.build.Plan.Locate(d.root, item.String())); config.Get("kind").String() == "PatchTransformer" && d.isAimedAt(config.Field("target"), t) {
			return d.extend(t, first(d.patchBody(d.root, config)))
		}
	}
	return d.addOperations(t, lastPatch)
}

func (d *draft) addMergePatch(t *task) error {
	if !t.onlyKeys(0) || t.Op != object.Remove && t.New == nil {
		return errNoRoute
	}
	p, err := d.newPatch(t, mergePatch)
	p.document = t.From.With(p.document, d.spell(t))
	return err
}

// operations returns the task's change as a JSON patch. Each list item on the way
// has its name tested, so that a base that reorders its items fails the build
// rather than having the wrong one patched.
func (d *draft) operations(t *task) []splice.Ordered {
	var operations []splice.Ordered
	for i := range t.From {
		_, inList := t.From[:i].List(t.entry.Content)
		name := d.field(t, t.From[:i+1].Key("name"))
		stays := name.Value == any(object.Text(t.want, t.To[:i+1].Key("name")...))
		if last := i == len(t.From)-1; last {
			stays = t.Op == object.Remove
		}
		if inList && stays && len(name.Sources) == 1 && name.Sources[0].Carrier == "" && object.Text(name.Value) != "" {
			operations = append(operations, operation("test", t.To[:i+1].Key("name"), name.Value))
		}
	}
	at := t.To
	if items, _ := t.From.Parent().List(t.entry.Content); t.InList && object.Index(t.From.Last()) == len(items) {
		at = at.Parent().Key("-")
	}
	// A patch always finds a map of annotations, and kustomize drops an empty one.
	// Naming each key spares those that a base gains later.
	if at.String() == "/metadata/annotations" && t.Op != object.Replace && (t.New == nil || object.Map(t.New) != nil) {
		entries := object.Map(t.New)
		if t.Op == object.Remove {
			entries = object.Map(t.Old)
		}
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			operations = append(operations, operation(t.Op, at.Key(key), entries[key]))
		}
		return operations
	}
	return append(operations, operation(t.Op, at, d.spell(t)))
}

func operation(op object.Op, at object.Path, value any) splice.Ordered {
	fields := splice.Ordered{{Key: "op", Value: string(op)}, {Key: "path", Value: at.String()}}
	if op == object.Remove {
		return fields
	}
	return append(fields, splice.Pair{Key: "value", Value: value})
}

// extendJSONPatch adds to the last JSON patch that the root aims at this object alone.
func (d *draft) extendJSONPatch(t *task) error {
	var list *splice.Node
	for _, entry := range d.top(d.root.File).Field("patches").Items() {
		if body := first(d.patchBody(d.root, entry)); body != nil && body.Kind == splice.List && d.isAimedAt(entry.Field("target"), t) {
			list = body
		}
	}
	return d.extend(t, list)
}

func (d *draft) extend(t *task, list *splice.Node) error {
	if err := d.claim(t, list); err != nil {
		return err
	}
	d.extended[list] = true
	for _, op := range d.operations(t) {
		if err := d.addOperation(t, list, op); err != nil {
			return err
		}
	}
	return nil
}

// addOperation appends an operation, or rewrites the one that it would undo.
func (d *draft) addOperation(t *task, list *splice.Node, op splice.Ordered) error {
	var earlier *splice.Node
	for _, other := range list.Children {
		if !other.Removed() && other.Get("path").String() == op[1].Value {
			earlier = other
		}
	}
	switch was, key := earlier.Get("op").String(), (insertion{list: list, value: object.Fingerprint(op)}); {
	case op[0].Value == "test":
		if _, done := d.inserted[key]; done || was == "test" && earlier.Get("value").String() == op[2].Value {
			return nil
		}
		d.inserted[key] = t.entry.Key
	case t.InList || t.Op == object.Remove:
	case was == "remove" && earlier.Get("value") == nil:
		return earlier.Set(slices.Concat(splice.Ordered{{Key: "op", Value: string(object.Add)}}, op[1:]))
	case (was == "add" || was == "replace") && earlier.Get("value") != nil:
		return earlier.Get("value").Set(op[2].Value)
	}
	return list.Insert(len(list.Children), op)
}

// extendMergePatch adds to a merge patch of the root that already reaches near the field.
func (d *draft) extendMergePatch(t *task) error {
	for depth := len(t.From) - 1; depth >= 0 && t.onlyKeys(depth) && t.New != nil; depth-- {
		for _, h := range slices.Backward(d.hosts(t, t.From[:depth])) {
			if h.own && h.mechanism == dye.MergePatch {
				return d.put(t, h.node, t.From[depth:], d.spell(t))
			}
		}
	}
	return errNoRoute
}
