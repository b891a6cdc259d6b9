package httptape

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/trigate/trigate/internal/tape"
)

const (
	// linger is how long a recording keeps back a request that changes state. A near server
	// answers so fast that requests which are sent at once would seem to follow each other.
	linger = 20 * time.Millisecond
	// patience is how long a replay waits for a request that a concurrent one has overtaken.
	patience = 2 * time.Second
)

// An order knows which exchanges must have been asked for before another is: those that had
// their answer before it began, if either of the two changes state.
type order struct {
	exchanges   []tape.Exchange
	all, writes []int           // the exchanges by the time of their answers, from the first that is not asked for
	asked       []chan struct{} // of each exchange, closed once it is
	concurrent  []bool          // likewise: it was under way together with another
}

func orderOf(exchanges []tape.Exchange) *order {
	o := &order{exchanges: exchanges, concurrent: make([]bool, len(exchanges))}
	reach := -1
	for i := range exchanges {
		o.all, o.asked = append(o.all, i), append(o.asked, make(chan struct{}))
		o.concurrent[i] = i <= reach || o.last(i) > i
		reach = max(reach, o.last(i))
	}
	slices.SortStableFunc(o.all, func(a, b int) int { return o.last(a) - o.last(b) })
	onlyReads := func(i int) bool { return !changesState(exchanges[i].Request.Method) }
	o.writes = slices.DeleteFunc(slices.Clone(o.all), onlyReads)
	return o
}

// last returns the last exchange that began before i had its answer.
func (o *order) last(i int) int { return i + min(o.exchanges[i].Response.Overlaps, len(o.exchanges)) }

// missing returns an exchange that must come before i and has not, or -1.
func (o *order) missing(i int, used []bool) int {
	earlier := &o.writes
	if changesState(o.exchanges[i].Request.Method) {
		earlier = &o.all
	}
	for len(*earlier) > 0 && used[(*earlier)[0]] {
		*earlier = (*earlier)[1:]
	}
	if len(*earlier) == 0 || o.last((*earlier)[0]) >= i {
		return -1
	}
	return (*earlier)[0]
}

// An overtaking is an exchange that was asked for before one that it must follow.
type overtaking struct{ early, late int }

// keepOrder notes if exchange i comes too early. Where the recording had requests under way
// together, their order was partly chance, and so the other gets some time to come.
// The caller has locked r.
func (r *Replay) keepOrder(ctx context.Context, i int) {
	if r.order == nil {
		return
	}
	close(r.order.asked[i])
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for late := r.order.missing(i, r.used); late >= 0; late = r.order.missing(i, r.used) {
		wasChance := r.order.concurrent[i] || r.order.concurrent[late]
		if !wasChance || ctx.Err() != nil || len(r.overtakings)+r.unknowns > 0 {
			r.overtakings = append(r.overtakings, overtaking{i, late})
			return
		}
		r.mu.Unlock()
		select {
		case <-r.order.asked[late]:
		case <-ctx.Done():
		}
		r.mu.Lock()
	}
}

// disorder explains the first overtaking, or returns "". A request that never came is no matter of order.
func (r *Replay) disorder() string {
	first := slices.IndexFunc(r.overtakings, func(o overtaking) bool { return r.used[o.late] })
	if first < 0 {
		return ""
	}
	early, late := &r.tape.Exchanges[r.overtakings[first].early], &r.tape.Exchanges[r.overtakings[first].late]
	return fmt.Sprintf("a request comes before one that it followed (%s)\n"+
		"  tape:   %s, then %s\n  replay: %[3]s, then %[2]s\n"+
		"if their order does not matter, add replay = { anyOrder = true }",
		r.tape.Place(early.Line), describe(&late.Request, r.bases), describe(&early.Request, r.bases))
}
