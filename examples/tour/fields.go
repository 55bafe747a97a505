package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/plumbline/plumbline/attribution"
)

func traceFields(ctx context.Context, out io.Writer) error {
	heading(out, "attribution", "which line made this field, and where does an edit belong?")
	tree, err := fs.Sub(samples, "samples/kustomize")
	if err != nil {
		return err
	}
	report, err := attribution.Blame(ctx, tree, "production", attribution.Options{})
	if err != nil {
		return err
	}
	web := report.Objects[0]
	for _, field := range web.Fields {
		if len(field.Sources) > 0 && strings.Count(field.Path, "/") > 1 {
			last := field.Sources[len(field.Sources)-1]
			fmt.Fprintf(out, "  %-38s  %-19v  %s:%d\n", field.Path, field.Value, last.File, last.Line)
		}
	}

	fmt.Fprintln(out, "  The overlay pins the tag that its base has, so a new tag belongs in the overlay:")
	proposal, err := attribution.Propose(ctx, tree, "production", []attribution.Wish{{
		Action: attribution.ActionSet, ID: web.ID(), Path: "/spec/template/spec/containers/0/image", Value: "example.com/web:1.10",
	}}, attribution.ProposeOptions{})
	if err != nil {
		return err
	}
	for line := range strings.Lines(proposal.Diff()) {
		if line[0] == '+' || line[0] == '-' {
			fmt.Fprint(out, "    ", line)
		}
	}
	return nil
}
