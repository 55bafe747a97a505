package main

import (
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/examples/cli"
	"github.com/plumbline/plumbline/nripolicy"
)

// check decides one request, without a runtime.
func check(policyPath, requestPath string, streams cli.Streams) int {
	policy, policyErr := parseFile(streams.ReadFile, policyPath, nripolicy.Parse)
	request, requestErr := parseFile(streams.ReadFile, requestPath, nripolicy.ParseRequest)
	if err := errors.Join(policyErr, requestErr); err != nil {
		return streams.Fail(cli.ExitBadInput, err)
	}
	for _, warning := range policy.Warnings() {
		fmt.Fprintln(streams.Err, "warning:", cli.Printable(warning.String()))
	}
	verdict, err := policy.Evaluate(request, nripolicy.EvaluateOptions{})
	if err == nil {
		err = streams.WriteJSON(struct {
			nripolicy.Verdict
			Violations []nripolicy.Violation `json:"violations"`
		}{verdict, append([]nripolicy.Violation{}, verdict.Violations...)})
	}
	switch {
	case err != nil:
		return streams.Fail(cli.ExitBadInput, err)
	case !verdict.Allowed:
		return cli.ExitRefused
	}
	return cli.ExitDone
}

func parseFile[T any](read func(string) ([]byte, error), path string, parse func(string, []byte) (*T, error)) (*T, error) {
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}
