package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline/plumbline/examples/cli"
	"github.com/plumbline/plumbline/planner"
)

// readEstate reports unreadable paths together with the faults of the rest.
func readEstate(paths []string, streams cli.Streams) (planner.Estate, error) {
	var files []planner.File
	var failures []error
	// A receipt read twice is harmless, but a boot read twice would shift a percentile.
	seen := map[string]bool{}
	for _, path := range paths {
		names, err := filesAt(path)
		failures = append(failures, err)
		for _, name := range names {
			if seen[resolved(name)] {
				continue
			}
			seen[resolved(name)] = true
			data, err := streams.ReadFile(name)
			if err != nil {
				failures = append(failures, err)
				continue
			}
			if name == "-" {
				name = "standard input"
			}
			files = append(files, planner.File{Name: name, Data: data})
		}
	}
	estate, err := planner.Decode(files...)
	return estate, errors.Join(append(failures, err)...)
}

// filesAt lists the documents in a folder and those below it. It skips hidden
// entries, such as the second copy of each file in a mounted ConfigMap.
func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); path == "-" || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	names, err := documentsBelow(path)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s: the folder has no .json, .yaml or .yml file; name one that holds placement documents", path)
	}
	return names, err
}

func documentsBelow(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			below, belowErr := documentsBelow(path)
			names, err = append(names, below...), errors.Join(err, belowErr)
		case slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))):
			names = append(names, path)
		}
	}
	return names, err
}

// resolved gives one name to a file that can be reached by several.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
