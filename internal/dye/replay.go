package dye

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// A replay applies a history to a value. Two things about a history are known
// only to kustomize, and are settled by which reading gives the value seen.
type replay struct {
	*reader
	at cursor
	// skipsAffixes is right for the kinds that take no prefix or suffix.
	skipsAffixes bool
	// mergesLists is right for the lists of scalars that a patch adds to.
	mergesLists bool
}

// resolve returns the value of a scalar or a list, given the twins beside it.
func (r *reader) resolve(at cursor, history []op) value {
	history = r.complete(at, history)
	result := replay{reader: r, at: at}.run(history)
	if !fits(result, at.node) {
		if other := (replay{r, at, true, true}).run(history); fits(other, at.node) {
			result = other
		}
	}
	if result.fault == "" && r.mayHideSetter(at, result) {
		result.fault = Ambiguous
	}
	return settle(result, at.node)
}

func fits(v value, seen *yaml.Node) bool {
	if seen.Kind == yaml.SequenceNode {
		return v.shape == listShape && len(v.items) == len(seen.Content)
	}
	return v.shape == scalarShape && (v.reworked || equivalent(v.text(), seen.Value))
}

// settle takes on the spelling that kustomize has given a value.
func settle(v value, seen *yaml.Node) value {
	if seen != nil && seen.Kind == yaml.ScalarNode && v.text() != seen.Value && fits(v, seen) {
		return v.withText(seen.Value)
	}
	return v
}

// complete adds the events that leave no twin: setters, copies of the enclosing
// map, and those whose marks are in the value.
func (r *reader) complete(at cursor, history []op) []op {
	history = slices.Clip(history)
	if at.node.Kind == yaml.ScalarNode {
		history = withoutOverwritten(append(history, r.marksIn(at, history)...))
	}
	for _, was := range at.tracks {
		if was.owner == nil {
			continue
		}
		for _, done := range was.owner.setters[was.node] {
			if was.after < done.id && done.id < min(was.before, at.before) {
				history = append(history, op{event: done})
			}
		}
	}
	if at.arrival != nil {
		arrival := *at.arrival
		arrival.action = arrive
		history = append(history, op{event: &arrival})
	}
	sortOps(history)
	return history
}

// withoutOverwritten drops each replacement into embedded JSON or YAML whose
// field a later one wrote again.
func withoutOverwritten(history []op) []op {
	embeds := func(done op) bool { return done.action == replace && len(done.path) > 0 }
	if !slices.ContainsFunc(history, embeds) {
		return history
	}
	return slices.DeleteFunc(slices.Clone(history), func(done op) bool {
		return embeds(done) && slices.ContainsFunc(history, func(other op) bool {
			return embeds(other) && other.id > done.id && other.wholePath == done.wholePath
		})
	})
}

// marksIn returns the events whose marks are in a value, except those that came
// in with a part that was put into it.
func (r *reader) marksIn(at cursor, history []op) []op {
	found := r.marked(at.node.Value)
	if len(found) == 0 {
		return nil
	}
	partial := slices.Clone(found)
	for _, done := range history {
		if done.options.Delimiter != "" || len(done.path) > 0 {
			partial = append(partial, done.event)
		}
	}
	for _, done := range partial {
		if done.carried == nil {
			continue
		}
		for _, foreign := range r.marked(r.carriedValue(at.owner, done).text()) {
			if i := slices.Index(found, foreign); i >= 0 {
				found = slices.Delete(found, i, i+1)
			}
		}
	}
	var ops []op
	for i, done := range found {
		if done.id < at.before && (slices.Index(found, done) == i || done.image != nil && done.image.isRepeat(found[:i], done)) {
			ops = append(ops, op{done, done.path})
		}
	}
	return ops
}

// isRepeat reports whether a further mark means that the entry ran again, which
// shows only in a tagSuffix.
func (entry *imageEntry) isRepeat(earlier []*event, done *event) bool {
	count := 0
	for _, other := range earlier {
		if other == done {
			count++
		}
	}
	return entry.tagSuffix.pieces != nil && (entry.name.pieces == nil || count > 1)
}

func (r *reader) marked(text string) []*event {
	var events []*event
	for _, found := range r.marks(text) {
		if found.id == 0 && found.letter == 0 {
			events = append(events, r.embeddedLog(text[found.end:])...)
		} else if done := r.event(strconv.Itoa(found.id)); done != nil && (found.letter == 'i' && done.image != nil || found.letter == 0 && done.action == replace) {
			events = append(events, done)
		}
	}
	if len(r.replicas) > 0 && strings.Contains(text, "-9") {
		for _, number := range nonce.FindAllString(text, -1) {
			if done := r.replicas[number]; done != nil {
				events = append(events, done)
			}
		}
	}
	return events
}

// embeddedLog reads a log from just after its key, in JSON or YAML text.
func (r *reader) embeddedLog(text string) []*event {
	var events []*event
	for {
		rest, ok := strings.CutPrefix(strings.TrimLeft(text, `"': `), "e")
		text = strings.TrimLeft(rest, "0123456789")
		done := r.event(rest[:len(rest)-len(text)])
		if !ok || done == nil || done.action != replace {
			return events
		}
		events = append(events, done)
	}
}

// mayHideSetter reports whether a namespace could have written this same text
// at a time when the field's place is not known.
func (r *reader) mayHideSetter(at cursor, v value) bool {
	for _, was := range at.tracks {
		if was.node != nil && was.owner != nil && !was.owner.blind {
			continue
		}
		for _, done := range r.setters {
			inSpan := was.after < done.id && done.id < min(was.before, at.before)
			if inSpan && !done.isAffix() && done.text.text() == v.text() && done.setter.mayWrite(at.key) {
				return true
			}
		}
	}
	return false
}

func (p replay) run(history []op) value {
	var v value
	for _, done := range history {
		v = p.apply(v, done.event, done.path)
	}
	return v
}

func (p replay) apply(v value, done *event, path []string) value {
	if len(path) > 0 {
		return p.applyWithin(v, done, path)
	}
	switch done.action {
	case merge:
		return p.merged(v, done)
	case put, insert:
		return p.newValue(done)
	case replace:
		return spliced(v, p.newValue(done), done)
	case prepend, appendTo:
		return p.affixed(v, done)
	case fill:
		if v.text() == "" {
			return done.text
		}
	case addToPath:
		v = join(v, done.text).withText(filesys.InsertPathPart(v.text(), done.options.Index, done.text.text()))
		v.reworked = true
	case setImage:
		return done.image.apply(v)
	case arrive:
		return v.carriedBy(carriageOf(done, p.at.secret))
	case doubt:
		if text := done.text.text(); text == "" || text == v.text() {
			v.fault = Ambiguous
		}
	case remove:
		return value{}
	}
	return v
}

func (p replay) affixed(v value, done *event) value {
	switch {
	case p.skipsAffixes:
		return v
	case done.action == prepend:
		return join(done.text, v)
	}
	return join(v, done.text)
}

// merged returns what a map writes. Merged lists have the patch's items first.
func (p replay) merged(old value, done *event) value {
	v := done.written(p.at.key)
	if !p.mergesLists || v.shape != listShape || done.mechanism != MergePatch {
		return v
	}
	items := v.items
	if !slices.ContainsFunc(items, func(item value) bool { return item.isDirective }) {
		items = slices.Concat(items, old.items)
	}
	v.items = nil
	for _, item := range items {
		if !item.isDirective && !slices.ContainsFunc(v.items, func(kept value) bool { return kept.text() == item.text() }) {
			v.items = append(v.items, item)
		}
	}
	return v
}

func (p replay) newValue(done *event) value {
	switch {
	case done.carried != nil:
		return p.carriedValue(p.at.owner, done)
	case done.text.pieces != nil:
		return done.text
	}
	return done.literal(done.node)
}

func carriageOf(done *event, secret bool) carriage {
	via, _ := done.sheet.place(done.node)
	return carriage{carrier: done.mechanism, via: via, time: done.id, secret: secret}
}

// carriedValue returns what a replacement, copy or move took from its source.
func (r *reader) carriedValue(target *object, done *event) value {
	from := r.origin(target, done)
	v := from.value
	if from.node != nil && from.node.Kind != yaml.ScalarNode && !holdsScalar(from.node) {
		return value{shape: mapShape}
	}
	if from.node == nil || !fits(v, from.node) {
		v.fault = Untraced
	}
	if options := done.carried.options; options.Delimiter != "" {
		start, end, _ := element(v.text(), options.Delimiter, options.Index) // else the plain build fails
		v = v.cut(start, end)
	}
	return v.carriedBy(carriageOf(done, from.secret))
}

// spliced returns a value after a replacement has put a part in it.
func spliced(v, part value, done *event) value {
	delimiter, index := done.options.Delimiter, done.options.Index
	if delimiter == "" {
		return part
	}
	text := v.text()
	start, end, inside := element(text, delimiter, index)
	switch {
	case index < 0:
		return join(part, glue(delimiter), v)
	case !inside:
		return join(v, glue(delimiter), part)
	}
	parts := []value{{fault: v.fault}, part}
	if start > 0 {
		parts[0] = v.cut(0, start)
	}
	if end < len(text) {
		parts = append(parts, v.cut(end, len(text)))
	}
	return join(parts...)
}

// applyWithin applies an event to items of a list, or to JSON or YAML in a string.
func (p replay) applyWithin(v value, done *event, path []string) value {
	if v.shape == scalarShape && v.pieces != nil && done.action == replace {
		part := p.newValue(done)
		if part.shape != scalarShape || !strings.Contains(p.at.node.Value, part.text()) && done.options.Delimiter == "" && !strings.ContainsAny(part.text(), "\"'\\\n<>&") {
			part.fault = Untraced
		}
		v = join(v, part)
		v.reworked = true
		return v
	}
	if v.shape == mapShape {
		return v
	}
	v.shape, v.items = listShape, slices.Clone(v.items)
	if done.mechanism == JSONPatch {
		return p.patchItem(v, done, path)
	}
	indexes := matchingItems(v.items, path[0])
	if len(indexes) == 0 && done.options.Create && path[0] != "*" {
		v.items = append(v.items, glue(strings.TrimSuffix(strings.TrimPrefix(path[0], "[="), "]")))
		if indexes = []int{len(v.items) - 1}; !matchesMany(path[0]) {
			v.items[len(v.items)-1] = value{}
		}
	}
	for _, i := range indexes {
		style := v.items[i].style
		v.items[i] = p.apply(v.items[i], done, path[1:])
		v.items[i].style = style
	}
	return v
}

func (p replay) patchItem(list value, done *event, path []string) value {
	adds := done.action == insert && len(path) == 1
	length := len(list.items)
	if adds {
		length++
	}
	index, err := strconv.Atoi(path[0])
	if err != nil {
		index = -1 // the dash
	}
	if index < 0 {
		index += length
	}
	switch {
	case index < 0 || index >= length:
		list.fault = Untraced
	case adds:
		list.items = slices.Insert(list.items, index, p.newValue(done))
	case done.action == remove && len(path) == 1:
		list.items = slices.Delete(list.items, index, index+1)
	default:
		list.items[index] = p.apply(list.items[index], done, path[1:])
	}
	return list
}

// matchingItems asks kustomize's matcher which items a step of a field path selects.
func matchingItems(items []value, step string) []int {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: item.text(), Style: item.style})
	}
	found, _ := kyaml.NewRNode(list).Pipe(&kyaml.PathMatcher{Path: []string{step}}) // none, past the end
	var indexes []int
	for _, node := range found.Content() {
		indexes = append(indexes, slices.Index(list.Content, node))
	}
	return indexes
}
