package main

import (
	"errors"
	"fmt"

	"github.com/plumbline/plumbline/examples/cli"
	"github.com/plumbline/plumbline/nripolicy"
)

// check decides one request, without a runtime.
func check(policyPath, requestPath string, streams cli.Streams) int {
	policy, policyErr := cli.Load(streams, policyPath, nripolicy.Parse)
	request, requestErr := cli.Load(streams, requestPath, nripolicy.ParseRequest)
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
