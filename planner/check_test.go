package planner_test

import (
	"slices"
	"testing"

	"github.com/plumbline/plumbline/planner"
)

func TestCheckNamesWhatIsBroken(t *testing.T) {
	type reasons = []planner.Reason
	move := func(l *planner.Layout, name, lane string, warmth planner.Warmth) {
		l.Identities = append(keep(l.Identities, func(a planner.Assignment) bool { return a.Identity != name }), planner.Assignment{Identity: name, Lane: lane, Warmth: warmth})
	}
	for _, c := range []struct {
		reason string
		edit   func(*planner.Estate, *planner.Layout)
		want   reasons
	}{
		{"the current plan stands", func(*planner.Estate, *planner.Layout) {}, nil},
		{"a kept lane keeps its pool", func(_ *planner.Estate, l *planner.Layout) { l.Lanes[0].QueuePool = "other" }, reasons{planner.ReasonLaneAltered}},
		{"a new lane is taken as written", func(e *planner.Estate, l *planner.Layout) { e.Current, l.Lanes[0].MaxContainers = nil, 9 }, nil},
		{"a stranger may not stay", func(_ *planner.Estate, l *planner.Layout) { move(l, "gone", "ocr", planner.WarmthPinned) }, reasons{planner.ReasonNoServiceLevel}},
		{"a served identity may not vanish", func(_ *planner.Estate, l *planner.Layout) { l.Lanes, l.Identities = l.Lanes[1:], l.Identities[1:] }, reasons{planner.ReasonDropped}},
		{"a guest needs a host", func(_ *planner.Estate, l *planner.Layout) {
			move(l, "demo/entities", "ocr", planner.WarmthLazyResident)
		}, reasons{planner.ReasonNoHost}},
		{"pinning two needs a test of both", func(_ *planner.Estate, l *planner.Layout) { move(l, "demo/entities", "ocr", planner.WarmthPinned) },
			reasons{planner.ReasonNoCoResidencyReceipt, planner.ReasonNoCoResidencyReceipt}},
		{"the guest is left with no host", func(e *planner.Estate, l *planner.Layout) {
			move(e.Current, "demo/entities", "embed", planner.WarmthLazyResident)
			move(l, "demo/entities", "embed", planner.WarmthLazyResident)
			move(l, "demo/embed", "rerank", planner.WarmthPinned)
		}, reasons{planner.ReasonNoHost}},
		{"nobody leaves an unpriced lane", func(e *planner.Estate, _ *planner.Layout) {
			e.Current.Lanes[2].Cell, e.Current.Lanes[2].Name, e.Current.Identities[2].Lane = retired, "old", "old"
		},
			reasons{planner.ReasonCurrentUnpriced}},
		{"a new bundle is a miss", func(e *planner.Estate, _ *planner.Layout) {
			e.Parameters.Bundles = map[string]string{"demo/ocr": "vision"}
		}, reasons{planner.ReasonWrongBundle}},
		{"capacity counts ceilings", func(e *planner.Estate, _ *planner.Layout) { e.Capacity = &planner.Capacity{Total: ptr(11)} }, reasons{planner.ReasonCapacityExceeded}},
		{"the region is the parameters'", func(_ *planner.Estate, l *planner.Layout) { l.Placement = "away" }, reasons{planner.ReasonWrongPlacement}},
		{"or else the plan's", func(e *planner.Estate, l *planner.Layout) {
			e.PriceList.Placements, l.Placement = append(e.PriceList.Placements, planner.Placement{Name: "away", RegionMultiplier: 2}), "away"
		}, nil},
	} {
		e, layout := sampleEstate(), *sampleEstate().Current
		c.edit(&e, &layout)
		var got reasons
		for _, v := range check(t, e, layout).Violations {
			got = append(got, v.Reason)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.reason, got, c.want)
		}
	}
}

func TestArrivalsAreCheckedAgainstMemoryAsASet(t *testing.T) {
	e := emptyEstate(1)
	names := []string{"a", "b", "c"}
	for _, name := range names {
		e.ServiceLevels.Identities = append(e.ServiceLevels.Identities, planner.ServiceLevel{Identity: name, Bounds: planner.Bounds{ComeAliveP95S: ptr(0), WarmP99Ms: ptr(100)}})
		for _, beside := range [][]string{nil, keep(names, func(other string) bool { return other != name })} {
			r := receipt(name, small, 10, 100, beside...)
			r.FootprintMiB, r.WorkingMemoryMiB = ptr(6000), ptr(1200)
			e.Receipts = append(e.Receipts, r)
		}
	}
	together, _ := plan(t, e)
	if len(together.Plan.Lanes) != 1 {
		t.Fatalf("19,200 MiB is exactly 80%% of the card, but the plan has %d lanes", len(together.Plan.Lanes))
	}
	e.Current = &planner.Layout{Placement: "home", Lanes: together.Plan.Lanes, Identities: together.Plan.Identities[:1]}
	e.Receipts[5].WorkingMemoryMiB = ptr(1201)
	apart, _ := plan(t, e)
	if violations := check(t, e, together.Plan).Violations; len(apart.Plan.Lanes) != 2 || len(violations) != 1 || violations[0].Reason != planner.ReasonMemoryExceeded {
		t.Errorf("either arrival fits, and both do not; got %d lanes, and for one lane %v", len(apart.Plan.Lanes), violations)
	}
}

func TestHourlyFiguresAddUpToTheCost(t *testing.T) {
	e := sampleEstate()
	result, _ := plan(t, e)
	verdict, err := planner.Check(e, result.Plan, planner.CheckOptions{Hourly: true})
	if err != nil || !slices.Equal(verdict.Unplaced, []string{"demo/speech"}) {
		t.Fatalf("Check leaves %v unplaced, with the error %v", verdict.Unplaced, err)
	}
	for _, lane := range verdict.Lanes {
		var containers float64
		for _, hour := range lane.Hours {
			containers += hour.Containers
		}
		if got := lane.HourlyCost * containers * 730 / 24; cents(got) != cents(lane.MonthlyCost) {
			t.Errorf("the hours of %s cost %v, and the lane %v", lane.Name, got, lane.MonthlyCost)
		}
	}
}
