package resolve

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/plumbline/plumbline/internal/catalog"
	"github.com/plumbline/plumbline/internal/constraint"
)

// Detect returns the criteria that a snapshot shows. What the catalog does not
// recognise stays open.
func Detect(c *catalog.Catalog, s *constraint.Snapshot) catalog.Dimensions {
	var service, model string
	system := s.Reading("OS", "release", "ID")
	if c.Rules == constraint.R1 {
		service, model = serviceR1(s), modelR1(s)
	} else {
		service, model, system = s.Reading("K8s", "node", "provider"), modelR2(s), systemR2(system)
	}
	var detected catalog.Dimensions
	detected[catalog.Service], _ = c.Normalize(catalog.Service, service)
	detected[catalog.OS], _ = c.Normalize(catalog.OS, system)
	detected[catalog.Accelerator] = accelerator(c, strings.ToLower(model))
	return detected
}

func serviceR1(s *constraint.Snapshot) string {
	for _, mark := range [...]string{"-eks-", "-gke", "-aks"} {
		if strings.Contains(s.Reading("K8s", "server", "version"), mark) {
			return strings.Trim(mark, "-")
		}
	}
	return s.Reading("K8s", "server", "service")
}

func modelR1(s *constraint.Snapshot) string {
	return cmp.Or(s.Reading("GPU", "smi", "gpu.model"), s.Reading("GPU", "smi", "model"),
		s.Reading("GPU", "device", "gpu.model"), s.Reading("GPU", "device", "model"))
}

func modelR2(s *constraint.Snapshot) string {
	switch products, readable := s.LabelValues("nvidia.com/gpu.product"); {
	case !readable || len(products) > 1:
		return ""
	case len(products) == 1 && products[0] != "":
		return products[0]
	}
	return s.Reading("GPU", "hardware", "model")
}

func systemR2(id string) string {
	switch strings.ToLower(strings.TrimSpace(id)) {
	case "amzn":
		return "amazonlinux"
	case "redhat":
		return "rhel"
	}
	return id
}

// accelerator tries the catalog's own names as whole words, so that an L40S is
// no l40 where overlays know better, and a GH200 is no h200.
func accelerator(c *catalog.Catalog, model string) string {
	if c.Rules != constraint.R1 {
		longest := ""
		for _, name := range c.Mentioned(catalog.Accelerator) {
			if len(name) > len(longest) && name == strings.ToLower(name) && strings.Contains(words(model), words(name)) {
				longest = name
			}
		}
		if longest != "" && model != "" {
			return longest
		}
	}
	known := catalog.BuiltIn(catalog.Accelerator)
	if i := slices.IndexFunc(known, func(name string) bool { return strings.Contains(model, name) }); i >= 0 {
		return known[i]
	}
	return ""
}

func words(text string) string {
	return " " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ") + " "
}
