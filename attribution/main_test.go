package attribution_test

import (
	"io"
	"log"
	"os"
	"testing"
)

// TestMain drops kustomize's warnings, thousands of which would bury a failure.
// A panic or a race is still reported, since the runtime does not use os.Stderr.
func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	if nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = nowhere
	}
	os.Exit(m.Run())
}
