package planner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbline/plumbline/internal/testenv"
)

func TestUpstreamDocumentsReadAndWriteUnchanged(t *testing.T) {
	root := testenv.Data(t, "sie")
	for _, file := range slices.Concat(filesMatching(t, root+"/estate/*.json"), filesMatching(t, root+"/documents/*.json"), filesMatching(t, root+"/helm/plan.json")) {
		written := filesOf(t, decode(t, file))[0].Data
		var before, after any
		if json.Unmarshal(file.Data, &before) != nil || json.Unmarshal(written, &after) != nil {
			t.Fatalf("%s is not JSON before or after", file.Name)
		}
		if list, isList := after.([]any); isList && len(list) == 1 {
			after = list[0]
		}
		if diff := cmp.Diff(before, after); diff != "" {
			t.Errorf("%s is written differently:\n%s", file.Name, diff)
		}
	}
}

func TestUpstreamEstateCostsWhatUpstreamReports(t *testing.T) {
	result, _ := plan(t, decode(t, filesMatching(t, testenv.Data(t, "sie", "estate")+"/*.json")...))
	var costs []float64
	for _, lane := range result.Report.Lanes {
		costs = append(costs, lane.MonthlyCost)
	}
	if slices.Sort(costs); result.Report.Totals.MonthlyCost != 1947.88 || !slices.Equal(costs, []float64{47.45, 382.03, 759.20, 759.20}) {
		t.Errorf("got %v on lanes of %v", result.Report.Totals.MonthlyCost, costs)
	}
}

// TestReferenceEstates compares with the totals that a separate implementation
// found. The synthetic estates are too large to keep with the outside data, so
// it reads them from folders such as 50-2-dense under PLUMBLINE_ESTATES.
func TestReferenceEstates(t *testing.T) {
	root, synthetic := testenv.Data(t, "estates"), os.Getenv("PLUMBLINE_ESTATES")
	var gaps, annealed float64
	for _, line := range strings.Split(strings.TrimSpace(string(testenv.ReadFile(t, root+"/reference.tsv"))), "\n")[1:] {
		row := strings.Fields(line)
		name := strings.Join(row[:3], "-")
		t.Run(name, func(t *testing.T) {
			folder := filepath.Join(synthetic, name)
			if row[2] == "real" {
				folder = filepath.Join(root, "real")
			} else if synthetic == "" {
				t.Skip("set PLUMBLINE_ESTATES to the folder of synthetic estates to run this test")
			}
			e := decode(t, filesMatching(t, folder+"/*.json")...)
			e.Parameters.Savings = ptr(false)
			result, fits := plan(t, e)
			requireAccepted(t, e, result, fits)
			var want [4]float64
			for i := range want {
				want[i], _ = strconv.ParseFloat(row[3+i], 64)
			}
			placed, unserved, greedy, best, total := want[0], want[1], want[2], want[3], result.Report.Totals.MonthlyCost
			if float64(len(result.Plan.Identities)) != placed || float64(result.Report.Totals.UnservedRequests) != unserved || total > greedy ||
				row[7] == "yes" && (total != best || !result.Report.Optimal) {
				t.Errorf("got %d placed, %+v, optimal %v; want %v", len(result.Plan.Identities), result.Report.Totals, result.Report.Optimal, row)
			}
			if row[7] != "yes" {
				gaps, annealed = gaps+total/best-1, annealed+1
			}
			t.Logf("%.2f: %+.2f%% against the best known, %+.2f%% against the greedy", total, 100*(total/best-1), 100*(total/greedy-1))
		})
	}
	if gaps > 0.01*annealed {
		t.Errorf("plans cost %.2f%% more than the best known on average, want at most 1%%", 100*gaps/annealed)
	}
}
