package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumbline/plumbline/internal/testenv"
)

const module = "github.com/plumbline/plumbline"

func root(t *testing.T) string {
	dir, err := filepath.Abs("../..")
	testenv.Must(t, err)
	return dir
}

// A shell runs programs in a folder, with additions to the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// try returns both output streams, as a terminal would show them.
func (s shell) try(program string, args ...string) (string, error) {
	command := exec.CommandContext(s.t.Context(), program, args...)
	command.Dir = s.dir
	command.Env = append(command.Environ(), s.env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	output, err := s.try(program, args...)
	if err != nil {
		s.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, output)
	}
	return output
}

// onlyUnderMake skips a test that compiles the dependencies afresh.
func onlyUnderMake(t *testing.T) {
	if os.Getenv("PLUMBLINE_REQUIRE_TOOLS") == "" {
		t.Skip("this takes minutes; make test runs it")
	}
}
