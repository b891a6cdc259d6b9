package interp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/trigate/trigate/internal/lang/check"
)

// What things cost, in bytes, near enough to what Go takes for them.
const (
	wordSize  = 8
	valueSize = 24
	textSize  = 24 // and its bytes
	listSize  = 64 // an array or a chest, and its entries
	entrySize = 80 // a field or a key of the store, and its name
)

const unbounded = math.MaxInt64

// pollInterval is how many loop turns and calls pass between two looks at the context.
const pollInterval = 4096

// ErrMemoryCeiling is in the error of a run that needed more memory than it may have.
var ErrMemoryCeiling = errors.New("the case crossed its memory ceiling")

// A meter keeps a case under its memory ceiling. Only when the case has allocated
// enough that it could have crossed it is what it can still reach measured, so
// garbage never counts.
type meter struct {
	allowance int64  // what may be allocated before the next measurement
	building  int64  // allocated by the current instruction, and perhaps in no register yet
	kept      int64  // used by the results of test blocks
	epoch     uint32 // of the last measurement
}

// poll renews the budget, unless the case's context has ended.
func (m *machine) poll() error {
	if m.Worked != nil {
		m.Worked(pollInterval - max(m.budget, 0)) // a deep call or a read comes here with budget left
	}
	if m.ctx.Err() != nil {
		return context.Cause(m.ctx)
	}
	m.budget = pollInterval
	return nil
}

// work takes n steps of a built-in from the budget.
func (m *machine) work(n int) error {
	m.budget -= n
	if m.budget < 0 {
		return m.poll()
	}
	return nil
}

// reserve asks whether n bytes may be allocated.
func (m *machine) reserve(n int64) error {
	m.building += n
	m.allowance -= n
	if m.allowance < 0 {
		if err := m.measure(); err != nil {
			return err
		}
	}
	if n > maxAllocation {
		return fmt.Errorf("%s: the case needs more memory at once than this platform can address", m.place())
	}
	return m.work(1 + int(n/64))
}

// maxAllocation matters on 32-bit platforms, where the default ceiling is above it.
const maxAllocation = min(math.MaxInt, 1<<47)

// spend is reserve for a size that is no product, and so cannot have overflowed.
func (m *machine) spend(n int) error { return m.reserve(int64(n)) }

// spendEach is reserve for n things of one size.
func (m *machine) spendEach(n, size int) error { return m.reserve(product(n, size)) }

// product multiplies two sizes. One that would overflow is still past every limit.
func product(a, b int) int64 {
	const huge = 1 << 60
	if b > 0 && int64(a) > huge/int64(b) {
		return huge
	}
	return int64(a) * int64(b)
}

// keep is spend for what stays until the case ends.
func (m *machine) keep(n int) error {
	err := m.spend(n)
	m.kept += int64(n)
	return err
}

func (m *machine) measure() error {
	ceiling := m.MemoryCeiling
	// There is none, so nothing is measured again.
	if ceiling <= 0 {
		m.allowance = unbounded
		return nil
	}
	free := ceiling - m.building - m.kept - m.reachable()
	if free < 0 {
		return fmt.Errorf("%s: %w of %d bytes", m.place(), ErrMemoryCeiling, ceiling)
	}
	m.allowance = max(free, ceiling/16) // or a case close to its ceiling would do nothing but measure
	return nil
}

func (m *machine) reachable() int64 {
	m.epoch = m.epoch%(shared-1) + 1 // never 0, which a new object has, nor shared
	// An object that has this epoch was counted already, so no pass has to clear the
	// marks.
	t := tracer{epoch: m.epoch, size: m.store.size}
	t.values(m.stack)
	t.values(m.globals)
	// Fixtures are in no register, but keep their variables alive.
	for s := m.scope; s != nil; s = s.outer {
		t.values(s.before)
		t.values(s.after)
	}
	for len(t.open) > 0 { // not by recursion: a value may be nested without end
		last := len(t.open) - 1
		next := t.open[last]
		t.open = t.open[:last]
		t.enter(next)
	}
	return t.size
}

// A tracer adds up the objects that it can reach.
type tracer struct {
	epoch uint32
	size  int64
	open  []ref // reached, but not yet entered
}

func (t *tracer) values(list []value) {
	t.size += int64(cap(list)) * valueSize
	for _, v := range list {
		t.reach(v.ref)
	}
}

func (o *object) mark(epoch uint32) (first bool) {
	first = o.seen != epoch && o.seen != shared
	if first {
		o.seen = epoch
	}
	return first
}

func (t *tracer) reach(r ref) {
	// A scalar's tag has no mark, and costs nothing.
	if o, ok := r.(interface{ mark(uint32) bool }); !ok || !o.mark(t.epoch) {
		return
	}
	switch r := r.(type) {
	case *text:
		if r.buf == nil {
			t.size += int64(len(r.s))
		} else if r.buf.mark(t.epoch) {
			t.size += r.buf.size()
		}
		t.size += textSize
	case *failure:
		t.size += int64(textSize + len(r.s))
	default:
		t.open = append(t.open, r)
	}
}

func (t *tracer) enter(r ref) {
	t.size += listSize
	switch r := r.(type) {
	case *array:
		if r.elem.IsScalar() {
			t.size += product(r.removed+cap(r.words), wordSize)
		} else {
			t.size += product(r.removed, valueSize)
			t.values(r.items)
		}
	case *chest:
		for _, f := range r.fields {
			t.size += int64(entrySize + len(f.name))
			t.reach(f.ref)
		}
	case *cell:
		t.reach(r.ref)
	case *closure:
		t.values(r.cells)
	}
}

// newText takes over s, which must not be a small part of something larger.
func (m *machine) newText(s string) (value, error) {
	return value{ref: &text{s: s}}, m.spend(textSize + len(s))
}

// newFailure makes an error. If it came from Go, cause is that value.
func (m *machine) newFailure(message string, cause error) (value, error) {
	return value{ref: &failure{s: message, err: cause, fromGo: cause != nil}}, m.spend(textSize + len(message))
}

// newArray returns an empty array with room for n elements.
func (m *machine) newArray(elem check.Type, n int) (*array, error) {
	a := &array{elem: elem}
	if err := m.spend(listSize); err != nil {
		return nil, err
	}
	return a, m.makeRoom(a, n)
}

func (m *machine) makeRoom(a *array, n int) (err error) {
	a.removed = 0 // the copy leaves that room behind
	if a.elem.IsScalar() {
		a.words, err = regrow(m, a.words, n, wordSize)
	} else {
		a.items, err = regrow(m, a.items, n, valueSize)
	}
	return err
}

// regrow returns a copy of list with room for exactly n elements of the given size.
func regrow[T any](m *machine, list []T, n, size int) ([]T, error) {
	if err := m.spendEach(n-cap(list), size); err != nil {
		return list, err
	}
	// Not append's own growth, which would allocate more than was paid for.
	return append(make([]T, 0, n), list...), nil
}

// push appends a value that is of a's element type.
func (m *machine) push(a *array, v value) error {
	if n := a.len(); n == cap(a.words)+cap(a.items) {
		more := max(n, 8)
		if int64(more)*valueSize > m.allowance/4 { // near the ceiling, room that is not used should not cross it
			more = max(n/4, 8)
		}
		if err := m.makeRoom(a, n+more); err != nil {
			return err
		}
	}
	if a.elem.IsScalar() {
		a.words = append(a.words, v.bits)
	} else {
		a.items = append(a.items, v)
	}
	return nil
}

// newTexts returns a text[] of strings that it may take over.
func (m *machine) newTexts(list []string) (value, error) {
	a, err := m.newArray(check.Text.Type(), len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		var v value
		v, err = m.newText(list[i])
		a.items = append(a.items, v)
	}
	return value{ref: a}, err
}

func (m *machine) newChest(n int) (*chest, error) {
	return &chest{fields: make([]field, 0, n)}, m.spend(listSize)
}

func (m *machine) addField(c *chest, name string, v value) error {
	c.add(name, v)
	return m.spend(entrySize + len(name))
}
