// Package secrecy tells whether a diff would show a Secret's data.
package secrecy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/internal/dye"
	"github.com/plumbline/plumbline/internal/kustomize"
	"github.com/plumbline/plumbline/internal/splice"
	"github.com/plumbline/plumbline/internal/writeback/unified"
)

// An extent is a run of lines, counted from 1.
type extent struct{ first, last int }

// Shows reports whether a file's diff prints a line that holds a Secret's data.
// The build is a traced one from before the change, which finds data that does
// not look like it: an anchor, the source of a replacement, a generator's file.
func Shows(file unified.File, plan *kustomize.Plan, traced []dye.Object) bool {
	var sources []dye.Source
	for _, object := range traced {
		for _, field := range object.Fields {
			for _, source := range field.Sources {
				if field.Secret && source.File == file.Path {
					sources = append(sources, source)
				}
			}
		}
	}
	if feedsSecret(plan, plan.Root, file.Path, map[*kustomize.Layer]bool{}) {
		return true
	}
	before, after := secretLines(file.Before, sources), secretLines(file.After, nil)
	for _, shown := range file.Shown() {
		if overlaps(before, shown.Old, shown.OldEnd) || overlaps(after, shown.New, shown.NewEnd) {
			return true
		}
	}
	// Git's lines end at line feeds alone, so in such a file they do not match ours.
	return len(before)+len(after) > 0 && otherBreaks.MatchString(file.Before+file.After)
}

var otherBreaks = regexp.MustCompile(`\r([^\n]|$)|[\x00\x{85}\x{2028}\x{2029}]`)

func overlaps(extents []extent, start, end int) bool {
	return slices.ContainsFunc(extents, func(e extent) bool { return e.first <= end && e.last > start })
}

// feedsSecret reports whether a secret generator reads the file, or a patch in
// it is aimed at Secrets and mentions data.
func feedsSecret(plan *kustomize.Plan, layer *kustomize.Layer, name string, seen map[*kustomize.Layer]bool) bool {
	if layer == nil || seen[layer] {
		return false
	}
	seen[layer] = true
	var references []string
	for _, generator := range layer.Spec.SecretGenerator {
		references = append(references, generator.EnvSources...)
		for _, source := range generator.FileSources {
			_, reference := kustomize.FileSource(source)
			references = append(references, reference)
		}
	}
	for _, patch := range slices.Concat(kustomize.Items(kustomize.Setting(layer.Node, "patches")), kustomize.Items(kustomize.Setting(layer.Node, "patchesJson6902"))) {
		if kustomize.Value(patch, "target", "kind") == "Secret" && mentionsData.Match(plan.Data(name)) {
			references = append(references, kustomize.Value(patch, "path"))
		}
	}
	return slices.ContainsFunc(references, func(reference string) bool { return plan.Locate(layer, reference) == name }) ||
		slices.ContainsFunc(layer.Components, func(inner *kustomize.Layer) bool { return feedsSecret(plan, inner, name, seen) }) ||
		slices.ContainsFunc(layer.Resources, func(r kustomize.Resource) bool { return feedsSecret(plan, r.Base, name, seen) })
}

var mentionsData = regexp.MustCompile(`\b(data|stringData)\b`)

func secretLines(text string, sources []dye.Source) []extent {
	if len(sources) == 0 && !strings.Contains(strings.ToLower(strings.ReplaceAll(text, "\x00", "")), "secret") {
		return nil
	}
	file, err := splice.Parse([]byte(text))
	if err != nil {
		if len(sources) == 0 && !mentionsData.MatchString(text) {
			return nil
		}
		return []extent{{1, len(text)}}
	}
	var s scan
	for _, source := range sources {
		s.extents = append(s.extents, extent{source.Line, source.Line})
		if source.Form == dye.WholeFile {
			return []extent{{1, len(text)}}
		}
		if points := append(slices.Clip(source.Nesting), source.Point); source.Form != dye.EnvLine {
			s.mark(file.At(points[0].Line, points[0].Column))
		}
	}
	s.visit(file.Documents)
	return s.extents
}

// A scan gathers the lines that look like a Secret's data, whether or not a build uses them.
type scan struct{ extents []extent }

func (s *scan) mark(nodes ...*splice.Node) {
	for _, n := range nodes {
		if n != nil {
			first, last := n.Lines()
			s.extents = append(s.extents, extent{first, last})
		}
	}
}

// markEach leaves out the key above a collection, which gives nothing away.
func (s *scan) markEach(collections ...*splice.Node) {
	for _, n := range collections {
		if n != nil && len(n.Children) > 0 {
			s.mark(n.Children...)
		} else if n.String() != "" {
			s.mark(n)
		}
	}
}

func (s *scan) visit(nodes []*splice.Node) {
	for _, n := range nodes {
		if kind := n.Get("kind").String(); kind == "Secret" || kind == "SecretGenerator" {
			s.markEach(n.Get("data"), n.Get("stringData"), n.Field("literals"))
			s.mark(n.Get("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"))
		}
		for _, generator := range n.Field("secretGenerator").Items() {
			s.markEach(generator.Field("literals"))
		}
		if selectsSecrets(n.Field("target")) && mentionsData.MatchString(n.Field("patch").String()) {
			s.mark(n.Field("patch"))
		}
		if slices.ContainsFunc(n.Field("targets").Items(), func(target *splice.Node) bool { return selectsSecrets(target.Field("select")) }) {
			s.mark(n.Field("sourceValue"))
		}
		if s.visit(n.Children); strings.Contains(n.String(), "Secret") {
			if inner, err := n.Embedded(); err == nil && len(inner.Documents) > 0 && inner.Documents[0].Kind != splice.Scalar {
				s.visit(inner.Documents)
			}
		}
	}
}

func selectsSecrets(selector *splice.Node) bool { return selector.Field("kind").String() == "Secret" }
