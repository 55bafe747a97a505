package search

import (
	"context"
	"slices"

	"github.com/plumbline/plumbline/internal/placement/rules"
)

// A subset has one bit for each member of a group.
type subset uint16

// An option is a way to place a subset on one lane, or to leave one identity
// unplaced, in which case it has no site.
type option struct {
	rules.Lane
	value value
	// claims has the bit of the first resident of the current lane that the
	// option keeps, if another option could keep it too.
	claims subset
}

// A catalog lists the best lanes for every subset of a group.
type catalog struct {
	ctx     context.Context
	m       *rules.Model
	judge   *rules.Judge
	group   []int
	limited bool
	steps   *int64
	ties    tieRanks
	options [][]option
}

func newCatalog(ctx context.Context, m *rules.Model, group []int, limited bool, steps *int64) *catalog {
	c := &catalog{ctx: ctx, m: m, judge: rules.NewJudge(m), group: group, limited: limited, steps: steps,
		ties: newTieRanks(m, group), options: make([][]option, 1<<len(group))}
	var slots []int
	for member, id := range group {
		for _, lane := range loneLanes(m, id) {
			c.try(lane)
		}
		if m.Homes[id].Site == nil {
			c.options[1<<member] = append(c.options[1<<member], option{value: c.ties.unplaced(member)})
		}
		for i := range m.Identities[id].Evidence {
			slots = append(slots, m.Identities[id].Evidence[i].Slot)
		}
	}
	if len(group) == 1 {
		return c
	}
	for _, lane := range currentLanesOf(m, group) {
		c.fill(lane.Site, lane.Residents)
	}
	slices.Sort(slots)
	for _, slot := range slices.Compact(slots) {
		c.fill(m.Slots[slot].WarmSite, nil)
	}
	return c
}

// spend counts steps, and reports whether the work may go on.
func (c *catalog) spend(steps int64) bool {
	const stepsBetweenChecks = 1 << 14
	if (*c.steps-steps)/stepsBetweenChecks != *c.steps/stepsBetweenChecks && c.ctx.Err() != nil {
		*c.steps = 0
	}
	*c.steps -= steps
	return *c.steps >= 0
}

// fill tries every lane on a site: any of its present residents, then pinned
// joiners, then lazy ones.
func (c *catalog) fill(site *rules.Site, present []rules.Resident) {
	var joiners []rules.Resident
	for _, warmth := range []rules.Warmth{rules.Pinned, rules.Lazy} {
		for _, id := range c.group {
			r := rules.Resident{ID: id, Warmth: warmth}
			if site.Floor > 0 && !c.m.Stays(site, r) && c.m.MayJoin(site.Slot, r) {
				joiners = append(joiners, r)
			}
		}
	}
	for chosen := range 1 << len(present) {
		lane := rules.Lane{Site: site}
		for i, r := range present {
			if chosen>>i&1 != 0 {
				lane.Residents = append(lane.Residents, r)
			}
		}
		if chosen != 0 {
			c.try(lane)
		}
		c.extend(lane, joiners)
	}
}

func (c *catalog) extend(lane rules.Lane, joiners []rules.Resident) {
	var buffer [largestExact]rules.Resident
	for i, joiner := range joiners {
		if slices.ContainsFunc(lane.Residents, func(r rules.Resident) bool { return r.ID == joiner.ID }) {
			continue
		}
		grown := rules.Lane{Site: lane.Site, Residents: rules.Joined(buffer[:0], lane.Residents, joiner)}
		if !c.mayBeKept(grown, joiners[i+1:]) {
			continue
		}
		if *c.steps < 0 {
			return
		}
		if broken := c.try(grown); broken == 0 || joiner.Warmth == rules.Pinned && mayBeMended(grown, broken) {
			c.extend(grown, joiners[i+1:])
		}
	}
}

// mayBeKept reports whether a current lane has, or may yet get, a resident of its own.
func (c *catalog) mayBeKept(lane rules.Lane, joiners []rules.Resident) bool {
	return c.m.MayPropose(lane.Site, lane.Residents) || c.m.MayPropose(lane.Site, joiners)
}

// mayBeMended reports whether one more pinned resident could cure the faults.
// It can bring a host, or a faster receipt, or one for a resident that has none alone.
func mayBeMended(lane rules.Lane, broken rules.Fault) bool {
	curable := rules.NoHost | rules.Overloaded
	pinned := 0
	for _, r := range lane.Residents {
		if r.Warmth == rules.Pinned {
			pinned++
		}
	}
	if pinned == 1 {
		curable |= rules.ReceiptFaults
	}
	return broken&^curable == 0
}

// try judges a lane, and keeps it if it is the best of its kind for its subset.
func (c *catalog) try(lane rules.Lane) rules.Fault {
	c.spend(1)
	score, broken := netScore(c.judge, lane)
	if broken != 0 || !c.m.MayPropose(lane.Site, lane.Residents) {
		return broken
	}
	candidate, members := option{Lane: rules.Lane{Site: lane.Site}, value: valueOf(score)}, subset(0)
	member := 0
	for _, r := range lane.Residents {
		for c.group[member] != r.ID {
			member++
		}
		members |= 1 << member
		candidate.value = candidate.value.plus(c.ties.placed(member, lane.Site, r))
	}
	if lane.Origin != rules.New && len(c.m.Current[lane.Origin].Residents) > 1 {
		candidate.claims = 1 << slices.Index(c.group, c.m.Current[lane.Origin].Residents[0].ID)
	}
	if slices.ContainsFunc(c.options[members], func(o option) bool { return c.replaces(o, candidate) }) {
		return 0
	}
	candidate.Residents = slices.Clone(lane.Residents)
	c.options[members] = append(slices.DeleteFunc(c.options[members], func(o option) bool { return c.replaces(candidate, o) }), candidate)
	return 0
}

// replaces reports whether a is as good as b in every plan that could use b.
func (c *catalog) replaces(a, b option) bool {
	if a.Site == nil || b.Site == nil || b.value.less(a.value) || a.claims&^b.claims != 0 {
		return false
	}
	for l := range a.Use {
		if c.limited && a.Use[l] > b.Use[l] {
			return false
		}
	}
	return true
}
