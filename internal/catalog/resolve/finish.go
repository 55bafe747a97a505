package resolve

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/plumbline/plumbline"
	"github.com/plumbline/plumbline/internal/catalog"
	"github.com/plumbline/plumbline/internal/catalog/values"
	"github.com/plumbline/plumbline/internal/document"
	"github.com/plumbline/plumbline/internal/problem"
)

// maxValues keeps a saved recipe, which holds its overrides twice, within what can be read back.
const maxValues = document.MaxValues / 3

type valuesFile struct {
	name string
	tree *values.Tree
}

func (r *Resolution) finish() error {
	var problems problem.List
	size := 0
	for _, c := range r.Components {
		r.fillDefaults(c, &problems)
		if !r.isR1() {
			r.checkShape(c, &problems)
		}
		var err error
		c.files, err = c.valuesFiles(r.catalog)
		problems.Merge(err)
		if size += c.size(); size > maxValues {
			return problem.New(c.Source.Position(""), fmt.Sprintf("with this component the recipe has more than %d values", maxValues), "use smaller values files, or fewer aliases")
		}
		r.computeValues(c)
	}
	problems.Merge(r.order())
	return firstError(problems.Err, r.applyQuery)
}

func (r *Resolution) isEnabled(c *Component) bool {
	return !c.Overrides.Get("enabled").IsFalse() && (r.isR1() || !c.Overrides.Get("install").IsFalse())
}

func (r *Resolution) order() (err error) {
	dependents := make([]catalog.Dependent, len(r.Components))
	for i, c := range r.Components {
		dependents[i] = catalog.Dependent{Name: c.Name, Needs: c.DependencyRefs, References: c.References, Skipped: c.Omitted || !r.isR1() && !r.isEnabled(c)}
	}
	r.Order, err = catalog.DeploymentOrder(dependents)
	return err
}

func (r *Resolution) fillDefaults(c *Component, problems *problem.List) {
	for _, known := range [...]string{catalog.Helm, catalog.Kustomize} {
		if !r.isR1() && strings.EqualFold(c.Type, known) {
			c.Type = known
		}
	}
	entry := r.catalog.Registry[c.Name]
	if entry == nil {
		return
	}
	for _, field := range c.TextFields() { // the type comes first, and decides the rest
		if *field.Value == "" {
			*field.Value, _ = entry.Default(c.Type, field.Key)
		}
	}
	if r.isR1() {
		return
	}
	c.ManifestFiles = unlessEmpty(c.ManifestFiles, entry.ManifestFiles)
	if c.HealthCheckAsserts == "" && !c.HealthCheckSkip {
		c.HealthCheckAsserts = entry.Asserts
		problems.Merge(entry.AssertsErr)
	}
}

// checkShape refuses a component that no deployer could install.
func (r *Resolution) checkShape(c *Component, problems *problem.List) {
	refuse := func(broken bool, key, message, remedy string) {
		if broken {
			problems.Add(c.position(key), "component "+problem.Quote(c.Name)+" "+message, remedy)
		}
	}
	hasManifests := len(c.ManifestFiles)+len(c.PreManifestFiles) > 0
	refuse(len(c.Patches) > 0, "patches", "has patches, which R2 does not apply", "use overrides or manifestFiles")
	switch c.Type {
	case catalog.Helm:
		refuse(c.Tag != "", "tag", "is a Helm chart but has a tag", "use version, or the type Kustomize")
		refuse(c.Path != "", "path", "is a Helm chart but has a path", "use chart, or the type Kustomize")
		refuse(c.Repository != "" && c.Version == "", "source", "has a source but no version", "pin one here or in the registry")
		refuse(c.Repository == "" && c.Chart != "", "chart", "has a chart but no source", "add the chart's repository")
		refuse(c.Repository == "" && c.Chart == "" && !hasManifests, "name", "has neither a source nor manifests", "add one of them, or register the component")
	case catalog.Kustomize:
		refuse(c.Path == "", "name", "is a kustomization but has no path", "add one here or in the registry")
		refuse(hasManifests, "manifestFiles", "is a kustomization but has manifests", "list them in the kustomization")
		refuse(c.Tag != "" && c.Repository == "", "tag", "has a tag but no source", "add the source, or remove the tag")
	default:
		refuse(true, "type", "has the unknown type "+problem.Quote(c.Type), "write Helm or Kustomize, or register the component")
	}
}

// position finds the last reference that gives the key a value, or else the first.
func (c *Component) position(key string) plumbline.Position {
	for _, reference := range slices.Backward(c.References) {
		if n := reference.Source.Root.Get(key); n != nil && n.Kind != document.Null && (n.Text != "" || len(n.Children) > 0) {
			return reference.Source.Position(problem.Path(key))
		}
	}
	return c.Source.Position("name")
}

// valuesFiles returns the component's default file and then its own. If they
// are the same it counts once, so that its nulls stay.
func (c *Component) valuesFiles(from *catalog.Catalog) ([]valuesFile, error) {
	if c.ValuesFile == "" {
		return nil, nil
	}
	own, exists, err := from.ValuesFile(c.ValuesFile)
	if !exists {
		return nil, catalog.MissingFile(c.position("valuesFile"), c.ValuesFile)
	}
	name := catalog.DefaultValuesFile(c.Name)
	if path.Clean(c.ValuesFile) == name {
		return []valuesFile{{name, own}}, err
	}
	under, _, underErr := from.ValuesFile(name)
	return []valuesFile{{name, under}, {c.ValuesFile, own}}, cmp.Or(underErr, err)
}

func (c *Component) size() (size int) {
	for _, file := range c.files {
		if file.tree != nil {
			size += file.tree.Size
		}
	}
	for _, reference := range c.References {
		if reference.Overrides != nil {
			size += reference.Overrides.Size
		}
	}
	return size
}

func (r *Resolution) computeValues(c *Component) {
	mode := values.DeepDeleting
	if r.isR1() {
		mode = values.Deep
	}
	c.Values = nil
	for i, file := range c.files {
		if i == 0 {
			c.Values = file.tree
		} else {
			c.Values = values.Merge(c.Values, file.tree, mode)
		}
	}
	c.Values = values.Merge(c.Values, c.Overrides, mode)
}
