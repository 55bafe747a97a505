package planner_test

import (
	"fmt"

	"github.com/plumbline/plumbline/planner"
)

// fleet invents a week of a plausible fleet, whose encoders were load-tested
// side by side in groups of the given size.
func fleet(seed uint64, size, testedTogether int) planner.Estate {
	const week = 168
	d, e := newDice(seed), emptyEstate(week)
	nameOf := func(i int) string { return fmt.Sprintf("invented/model-%04d", i) }
	for i := range size {
		var others []string
		for other := i - i%testedTogether; other < min(size, i-i%testedTogether+testedTogether); other++ {
			if other != i {
				others = append(others, nameOf(other))
			}
		}
		addFleetModel(d, &e, nameOf(i), others)
		// Most models are quiet and a few are busy, each with a daily peak of its own.
		requests, scale, peak := make([]int64, week), int64(1)<<d.between(2, 14), d.below(24)
		for h := range requests {
			if fromPeak := int64((h + 24 - peak) % 24); d.percent(85) {
				requests[h] = scale * max(fromPeak-12, 12-fromPeak) * int64(d.between(60, 160)) / 100
			}
		}
		e.Demand.Series = append(e.Demand.Series, series(nameOf(i), planner.OperationEncode, requests...))
	}
	return e
}

func addFleetModel(d dice, e *planner.Estate, name string, others []string) {
	bounds := planner.Bounds{ComeAliveP95S: ptr(oneOf(d, 0, 0, 0, 0, 15, 15, 25, 25, 200, 200)), WarmP99Ms: ptr(280)}
	generates := d.percent(5)
	if generates {
		bounds, others = planner.Bounds{ComeAliveP95S: ptr(500), TTFTP99Ms: ptr(280), ITLP99Ms: ptr(50)}, nil
	}
	e.ServiceLevels.Identities = append(e.ServiceLevels.Identities, planner.ServiceLevel{Identity: name, Bounds: bounds})
	footprint, rate, p99, loads := 500+d.below(110)*d.below(110), d.between(25, 110), d.between(80, 240), d.percent(70)
	for _, slot := range []struct {
		cell                        planner.Cell
		concurrency, speed, latency int
	}{{small, 8, 100, 100}, {small, 32, 150, 180}, {large, 32, 280, 90}, {huge, 32, 450, 70}} {
		test := func(speed, latency int, beside []string) {
			r := receipt(name, slot.cell, float64(rate*slot.speed*speed)/1e4, float64(p99*slot.latency*latency/1e4), beside...)
			r.Concurrency, r.FootprintMiB, r.WorkingMemoryMiB = slot.concurrency, &footprint, ptr(800+40*slot.concurrency)
			if generates {
				r = generating(r)
			}
			e.Receipts = append(e.Receipts, r)
		}
		if d.percent(95) {
			test(d.between(90, 110), 100, nil)
		}
		if len(others) > 0 && d.percent(90) {
			test(d.between(70, 88), 112, others)
		}
	}
	for _, cell := range []planner.Cell{small, large, huge} {
		if *bounds.ComeAliveP95S > 0 && d.percent(80) {
			e.BootEvidence = append(e.BootEvidence, boot(name, cell, planner.WarmthColdWithBound, float64(d.between(50, 90)+footprint/70)))
		}
		if *bounds.ComeAliveP95S > 0 && loads && !generates {
			e.BootEvidence = append(e.BootEvidence, boot(name, cell, planner.WarmthLazyResident, float64(d.between(2, 6)+footprint/400)))
		}
	}
}
