package planner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline/plumbline/planner"
)

// hostAndGuest has a never-cold host and a guest on one small lane, and no evidence.
func hostAndGuest() planner.Estate {
	e := emptyEstate(1)
	e.ServiceLevels.Identities = []planner.ServiceLevel{
		{Identity: "guest", Bounds: planner.Bounds{ComeAliveP95S: ptr(30), WarmP99Ms: ptr(100)}},
		{Identity: "host", Bounds: planner.Bounds{ComeAliveP95S: ptr(0), WarmP99Ms: ptr(100)}},
	}
	e.Current = &planner.Layout{Placement: "home",
		Lanes: []planner.Lane{{Name: "old", QueuePool: "old", Bundle: "default", Cell: small, ContainerShape: oneGPU, Concurrency: 8,
			MaxContainers: 4, Envelope: planner.Envelope{FloorMin: 1, FloorMax: 1}}},
		Identities: []planner.Assignment{{Identity: "guest", Lane: "old", Warmth: planner.WarmthLazyResident}, {Identity: "host", Lane: "old", Warmth: planner.WarmthPinned}},
	}
	return e
}

func requestsOf(report planner.Report, identity string, measurement planner.Measurement) (places []string) {
	for _, r := range report.MeasurementRequests {
		if r.Identity == identity && r.Measurement == measurement {
			places = append(places, fmt.Sprint(r.Cell.MachineProfile, " ", r.Concurrency, " ", r.Blocking))
		}
	}
	return places
}

func TestAnIdentityThatMissesABoundIsToldWhyItStays(t *testing.T) {
	e := hostAndGuest()
	e.Receipts = []planner.Receipt{receipt("host", small, 10, 200)}
	result, _ := plan(t, e)
	if got, want := requestsOf(result.Report, "host", planner.MeasurementReceipt), []string{"huge 0 true", "large 0 true"}; !slices.Equal(got, want) {
		t.Errorf("with nowhere to go it is asked for receipts on %q, want %q", got, want)
	}
	if host := result.Report.Identities[1]; host.Reason != planner.ReasonWarmBoundMissed || !strings.Contains(host.Message, "nowhere") {
		t.Errorf("with nowhere to go, got %+v", host)
	}

	e.Receipts = append(e.Receipts, receipt("host", large, 10, 50))
	result, _ = plan(t, e)
	if got := requestsOf(result.Report, "host", planner.MeasurementReceipt); got != nil {
		t.Errorf("only its guest holds it, yet it is asked for receipts on %q", got)
	}
	if host := result.Report.Identities[1]; host.Reason != planner.ReasonWarmBoundMissed || !strings.Contains(host.Message, "others on its lane") {
		t.Errorf("held by its guest, got %+v", host)
	}
}

func TestAFootprintIsAskedForOnceOnACell(t *testing.T) {
	e := hostAndGuest()
	e.Current = nil
	e.ServiceLevels.Identities = append(e.ServiceLevels.Identities, planner.ServiceLevel{Identity: "other", Bounds: e.ServiceLevels.Identities[1].Bounds})
	e.BootEvidence = []planner.BootEvidence{boot("guest", small, planner.WarmthLazyResident, 5)}
	for host, concurrency := range map[string]int{"host": 8, "other": 16} {
		for name, footprint := range map[string]*int{host: ptr(1000), "guest": nil} {
			r := receipt(name, small, 10, 50)
			r.Concurrency, r.FootprintMiB, r.WorkingMemoryMiB = concurrency, footprint, ptr(100)
			e.Receipts = append(e.Receipts, r)
		}
	}
	result, _ := plan(t, e)
	if got, want := requestsOf(result.Report, "guest", planner.MeasurementFootprint), []string{"small 0 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
