package planner_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/plumbline/plumbline/internal/testenv"
	"github.com/plumbline/plumbline/planner"
)

func TestTune(t *testing.T) {
	type (
		seen     = planner.Observation
		settings = planner.Settings
	)
	warm, cold := planner.Envelope{FloorMin: 1, FloorMax: 3}, planner.Envelope{FloorMax: 3}
	ranged := planner.Envelope{FloorMin: 1, FloorMax: 2, BufferMin: ptr(0), BufferMax: ptr(2), ScaledownWindowMinS: ptr(60), ScaledownWindowMaxS: ptr(900)}
	full := func(floor, buffer, window int) settings {
		return settings{Floor: floor, Buffer: &buffer, ScaledownWindowS: &window}
	}
	for _, c := range []struct {
		reason        string
		envelope      planner.Envelope
		seen          *seen
		inForce, want settings
		action        planner.Action
	}{
		{"the envelope binds without telemetry", warm, nil, settings{}, settings{Floor: 1}, planner.ActionRaiseToFloor},
		{"a floor above the envelope comes down", warm, &seen{Waiting: 1}, settings{Floor: 4}, settings{Floor: 3}, planner.ActionHoldAtCap},
		{"nothing is left to raise", warm, &seen{Waiting: 1}, settings{Floor: 3}, settings{Floor: 3}, planner.ActionHoldAtCap},
		{"waiting requests raise a running floor", warm, &seen{Running: 1, Waiting: 1}, settings{Floor: 1}, settings{Floor: 2}, planner.ActionScaleUp},
		{"so does a breach", warm, &seen{Running: 1, ServiceLevel: planner.AttainmentBreached}, settings{Floor: 1}, settings{Floor: 2}, planner.ActionScaleUp},
		{"the last step has yet to take effect", warm, &seen{Running: 1, Waiting: 5}, settings{Floor: 2}, settings{Floor: 2}, planner.ActionHold},
		{"work in flight keeps the floor", warm, &seen{Running: 2, InFlight: 1}, settings{Floor: 2}, settings{Floor: 2}, planner.ActionHold},
		{"an unmeasured level is no breach", warm, &seen{Running: 2, ServiceLevel: planner.AttainmentUnmeasured}, settings{Floor: 2}, settings{Floor: 1}, planner.ActionScaleDown},
		{"nothing is left to lower", warm, &seen{Running: 1}, settings{Floor: 1}, settings{Floor: 1}, planner.ActionHold},
		{"missing telemetry is not idleness", warm, nil, settings{Floor: 3}, settings{Floor: 3}, planner.ActionHold},
		{"a cold lane wakes with two", cold, &seen{Waiting: 1}, settings{}, settings{Floor: 2}, planner.ActionScaleUp},
		{"above that it steps by one", cold, &seen{}, settings{Floor: 3}, settings{Floor: 2}, planner.ActionScaleDown},
		{"and it sleeps in one step", cold, &seen{}, settings{Floor: 2}, settings{}, planner.ActionScaleDown},
		{"a floor of 1 would run two, past the envelope", planner.Envelope{FloorMax: 1}, &seen{Waiting: 1}, settings{}, settings{}, planner.ActionHoldAtCap},
		{"buffer and window rise with the floor", ranged, &seen{Running: 1, Waiting: 1}, full(1, 0, 300), full(2, 1, 600), planner.ActionScaleUp},
		{"and go on once it is capped", ranged, &seen{Running: 2, Waiting: 1}, full(2, 2, 899), full(2, 2, 900), planner.ActionScaleUp},
		{"they fall together", ranged, &seen{}, full(2, 2, 900), full(1, 1, 480), planner.ActionScaleDown},
		{"a hold still brings them into range", ranged, nil, full(1, 9, 5), full(1, 2, 60), planner.ActionHold},
		{"without a range they pass through", warm, &seen{}, full(2, 9, 5), full(1, 9, 5), planner.ActionScaleDown},
	} {
		got, err := planner.Tune(planner.Lane{MaxContainers: 4, Envelope: c.envelope}, c.seen, c.inForce, planner.TuneOptions{})
		if err != nil || got.Action != c.action || !cmp.Equal(got.Settings, c.want) || got.Reason == "" || got.Message == "" {
			t.Errorf("%s: got %s, %v; want %s to %s", c.reason, encoded(t, got), err, c.action, encoded(t, c.want))
		}
	}
}

func TestTuneStaysInsideTheEnvelopeAndComesToRest(t *testing.T) {
	testenv.Check(t, 300, func(t *rapid.T) {
		number := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		lane := planner.Lane{MaxContainers: number("ceiling", 1, 6)}
		e := &lane.Envelope
		e.FloorMin = number("floorMin", 0, lane.MaxContainers)
		e.FloorMax = number("floorMax", e.FloorMin, lane.MaxContainers)
		e.BufferMin, e.BufferMax, e.ScaledownWindowMinS, e.ScaledownWindowMaxS = ptr(1), ptr(3), ptr(60), ptr(number("window", 60, 900))
		settings := planner.Settings{Floor: number("floor", 0, 8), Buffer: ptr(number("buffer", 0, 5)), ScaledownWindowS: ptr(number("inForce", 0, 999))}
		seen := planner.Observation{Running: number("running", 0, 6), Waiting: number("waiting", 0, 1), InFlight: number("inFlight", 0, 1)}
		options := planner.TuneOptions{FallbackFloor: ptr(number("fallbackFloor", 0, 4))}
		for range 15 {
			tuning, err := planner.Tune(lane, &seen, settings, options)
			s := tuning.Settings
			if err != nil || s.Floor < e.FloorMin || s.Floor > e.FloorMax || *s.Buffer < 1 || *s.Buffer > 3 || *s.ScaledownWindowS < 60 || *s.ScaledownWindowS > *e.ScaledownWindowMaxS {
				t.Fatalf("Tune gives %s, %v", encoded(t, tuning), err)
			}
			if e.FloorMin == 0 && s.Floor != settings.Floor && s.Floor > 0 && s.Floor < min(lane.MaxContainers, *options.FallbackFloor) {
				t.Fatalf("Tune chose the floor %d, which a cold lane does not have", s.Floor)
			}
			if cmp.Equal(s, settings) {
				return
			}
			settings = s
		}
		t.Fatalf("the settings are still moving after 15 like ticks")
	})
}

func TestTuneRefusesBadInput(t *testing.T) {
	_, err := planner.Tune(planner.Lane{Envelope: planner.Envelope{BufferMin: ptr(1)}}, &planner.Observation{Waiting: -1, ServiceLevel: "fine"},
		planner.Settings{Floor: -1}, planner.TuneOptions{FallbackFloor: ptr(-1)})
	requirePaths(t, err, "lane.maxContainers", "lane.envelope.bufferMax", "observation.waiting", "observation.serviceLevel", "inForce.floor", "options.fallbackFloor")
}
