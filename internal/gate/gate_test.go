package gate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Whole runs are tested through the tri command, in real processes.

// watcher is a Progress that calls started, if set, when a leaf starts.
type watcher struct{ started func() }

func (watcher) Waiting(*plan.Leaf, string) {}
func (watcher) Ended(Outcome)              {}
func (w watcher) Started(*plan.Leaf, string) {
	if w.started != nil {
		w.started()
	}
}

func put(tb testing.TB, file, content string) {
	tb.Helper()
	if err := safefile.Write(file, strings.NewReader(content)); err != nil {
		tb.Fatal(err)
	}
}

func load(tb testing.TB, dir string) *plan.Plan {
	tb.Helper()
	p, err := plan.Load(filepath.Join(dir, "gate.plan"))
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func TestNothingIsNoPass(t *testing.T) {
	if v := Worst(nil); v != verdict.Fail {
		t.Error(v)
	}
}

func TestInterruptLeavesNoReceipt(t *testing.T) {
	if cause := host.Lacks([]string{"exec:sh"}, ""); cause != "" {
		t.Skip(cause)
	}
	dir := t.TempDir()
	put(t, filepath.Join(dir, "gate.plan"), `#{ memoryCeiling = 1GiB, leaves = [
		{ name = "a", command = ["sh", "-c", "sleep 600"], inputs = ["gate.plan"] }
		{ name = "b", command = ["sh", "-c", ":"], inputs = ["gate.plan"] } ] }`)
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	p := load(t, dir)
	outcomes := New(p, Options{Host: "h", Jobs: 1}).Run(ctx, p.Leaves, watcher{func() { cancel(errors.New("stopped")) }})
	for i, want := range []string{"stopped", "not run: stopped"} {
		if o := outcomes[i]; o.Verdict != verdict.Fail || o.Cause != want {
			t.Errorf("%s: got %s (%s), want a fail (%s)", o.Leaf.Name, o.Verdict, o.Cause, want)
		}
	}
	if receipts, _ := filepath.Glob(filepath.Join(dir, ".gate/h/*/receipt.json")); len(receipts) > 0 {
		t.Error(receipts)
	}
}

// In whatever order leaves end, each starts once, after its needs, with a place
// of its own in its pool, and none waits without a reason.
func TestSchedule(t *testing.T) {
	for seed := range uint64(200) {
		rng, depths := rand.New(rand.NewPCG(seed, 0)), map[string]int{"one": 1, "three": 3}
		leaves := make([]*plan.Leaf, 1+rng.IntN(25))
		for i := range leaves {
			leaves[i] = &plan.Leaf{Name: fmt.Sprint(i), Pool: []string{"", "one", "three"}[rng.IntN(3)]}
			if i > 0 && rng.IntN(2) == 0 {
				leaves[i].Needs = []string{fmt.Sprint(rng.IntN(i))}
			}
		}
		if err := simulate(rng, newSchedule(leaves, depths), depths); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func simulate(rng *rand.Rand, s *schedule, depths map[string]int) error {
	started, ended, users := map[*task]bool{}, map[*task]bool{}, map[string]int{}
	mayStart := func(t *task) bool {
		return !started[t] && (len(t.needs) == 0 || ended[t.needs[0]]) && (t.pool == nil || users[t.leaf.Pool] < depths[t.leaf.Pool])
	}
	var running []*task
	for len(ended) < len(s.tasks) {
		for _, want := range s.tasks {
			if !mayStart(want) {
				continue
			}
			if s.next() != want {
				return fmt.Errorf("%s should start, and does not", want.leaf.Name)
			}
			for _, other := range running {
				if want.pool != nil && other.pool == want.pool && other.place == want.place {
					return fmt.Errorf("%s takes the place of %s", want.leaf.Name, other.leaf.Name)
				}
			}
			started[want], running = true, append(running, want)
			users[want.leaf.Pool]++
		}
		if t := s.next(); t != nil {
			return fmt.Errorf("%s starts too early", t.leaf.Name)
		}
		i := rng.IntN(len(running))
		t := running[i]
		ended[t], running = true, append(running[:i], running[i+1:]...)
		users[t.leaf.Pool]--
		s.finish(t)
	}
	return nil
}
