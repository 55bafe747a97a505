package nearest_test

import (
	"strings"
	"testing"

	"github.com/plumbline/plumbline/internal/nearest"
)

func TestRemedy(t *testing.T) {
	for _, test := range []struct{ why, name, candidates, want string }{
		{"a swap is one edit", "mdoe", "mdxx mode", `did you mean "mode"? The choices are "mdxx", "mode"`},
		{"case is no edit", "ENV", "ENX env a b c d e f g", `did you mean "env"?`},
		{"a tie goes to the smaller", "a", "c b", `did you mean "b"? The choices are "c", "b"`},
		{"there may be nothing to choose", "a", "", "remove it"},
	} {
		if got := nearest.Remedy(test.name, strings.Fields(test.candidates)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.why, got, test.want)
		}
	}
}
