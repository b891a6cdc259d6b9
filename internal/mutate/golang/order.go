package golang

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/mutate"
)

// A history counts how often each test has killed a mutant of each function.
type history struct {
	mu      sync.Mutex
	records map[matchup]record
}

type matchup struct {
	source   *mutate.Source
	function string
	test     *test
}

type record struct{ tries, kills int }

// note counts a try of m by the tests, of which killer may be one.
func (h *history) note(m *mutate.Mutant, tests []*test, killer *test) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.records == nil {
		h.records = map[matchup]record{}
	}
	for _, t := range tests {
		key := matchup{m.Source, m.Function, t}
		r := h.records[key]
		r.tries++
		if t == killer {
			r.kills++
		}
		h.records[key] = r
	}
}

// startCost is added to a test's time, so that noise does not decide among quick ones.
const startCost = 20 * time.Millisecond

// order returns the tests by their chance of killing m, for the time that they take.
func (h *history) order(m *mutate.Mutant, f *file, tests []*test) []*test {
	h.mu.Lock()
	defer h.mu.Unlock()
	worth := make(map[*test]float64, len(tests))
	for _, t := range tests {
		r := h.records[matchup{m.Source, m.Function, t}]
		chance := (float64(r.kills) + firstGuess(m, f, t)) / float64(r.tries+1)
		worth[t] = chance / (t.wall + startCost).Seconds()
	}
	return slices.SortedStableFunc(slices.Values(tests), func(a, b *test) int { return cmp.Compare(worth[b], worth[a]) })
}

// firstGuess is the chance that t kills m, going by where it is and what it is called.
func firstGuess(m *mutate.Mutant, f *file, t *test) float64 {
	chance := 0.1
	if hasPackage(f.owners, t.pkg.goPackage) {
		chance *= 3
	}
	name := m.Function[strings.LastIndexByte(m.Function, '.')+1:]
	if name != "" && strings.Contains(strings.ToLower(t.name), strings.ToLower(name)) {
		chance *= 3
	}
	return chance
}

// These keep the -run flag short.
const (
	mostInBatch  = 200
	longestBatch = 12_000 // bytes of names
)

// nextBatch takes the first of the tests, and as many more of its package or suite as run in
// the time allowed. A binary runs its tests in its own order, so the allowance
// starts at nothing and grows with the time that has been spent.
func nextBatch(tests []*test, allowed time.Duration) (b batch, rest []*test) {
	b = batch{tests[0].pkg, []*test{tests[0]}}
	taken, length := tests[0].wall, 0
	for _, t := range tests[1:] {
		isAlike := t.pkg == b.pkg && t.suite == b.suite() && t != t.pkg.whole && !b.isWhole()
		hasRoom := taken+t.wall <= allowed && len(b.tests) < mostInBatch && length < longestBatch
		if isAlike && hasRoom {
			b.tests, taken, length = append(b.tests, t), taken+t.wall, length+len(t.name)
		} else {
			rest = append(rest, t)
		}
	}
	return b, rest
}
