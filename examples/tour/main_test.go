package main

import (
	"strings"
	"testing"

	"github.com/plumbline/plumbline/examples/cli"
	"github.com/plumbline/plumbline/internal/testenv"
)

func TestTheTourIsTheSameEachTime(t *testing.T) {
	for range 3 {
		var out strings.Builder
		if status := run(nil, cli.Streams{Out: &out, Err: &out}); status != cli.ExitDone {
			t.Fatalf("status %d\n%s", status, &out)
		}
		testenv.Golden(t, "testdata/tour.txt", []byte(out.String()))
	}
}
