package interp

import (
	"bufio"
	"context"
	"regexp"

	"github.com/trigate/trigate/internal/lang/diag"
)

// maxCalls is how deep calls may nest.
const maxCalls = 10_000

// A machine is the state of one case.
type machine struct {
	*Program
	Input
	ctx context.Context

	stack   []value
	globals []value
	frames  []frame // where each open call returns to
	frame           // where the machine is, whenever it is not in its inner loop
	free    int32   // the first register of the stack above the running built-in's
	budget  int     // steps left until the next look at the context
	meter

	store   store
	output  *outputDigest // nil unless there is an Outside
	stdin   *bufio.Reader
	pattern *regexp.Regexp // the last that assert_match used, as it is often called in a loop
	unseen  string         // how the last two arrays or chests differed in their origins, or ""

	tests
	returned int32 // the instruction that ended the last call from Go
}

type frame struct {
	pc   int32 // the next instruction
	base int32 // where the call's registers start in the stack
}

// call runs fn with the given arguments, and leaves its results from m.free up.
func (m *machine) call(fn *function, args []value) error {
	// A built-in such as test calls back in, so what the outer call needs is saved.
	outer, free, floor := m.frame, m.free, len(m.frames)
	if err := m.prepare(fn, free); err != nil {
		return m.traced(err)
	}
	copy(m.stack[free:], args)
	m.frames = append(m.frames, outer)
	m.frame = frame{fn.entry, free}
	err := m.traced(m.run(floor))
	if err != nil { // the case may go on after a fault, and what the calls referred to is garbage
		clear(m.stack[free:min(len(m.stack), int(m.base+m.site().fn.size))])
	}
	m.frame, m.free, m.frames = outer, free, m.frames[:floor]
	return err
}

// prepare makes room for a call of fn whose registers start at base.
func (m *machine) prepare(fn *function, base int32) (err error) {
	if len(m.frames) >= maxCalls {
		return faultf(diag.Depth, "calls are nested deeper than the limit of %d", maxCalls)
	}
	// The capacity never passes the limit, so the inner loop need check only that.
	if n := len(m.frames); n == cap(m.frames) {
		m.frames = append(make([]frame, 0, min(4*n+4, maxCalls)), m.frames...)
	}
	// One more, for the result of a built-in that has no operands.
	if need := int(base) + int(fn.size) + 1; need > len(m.stack) {
		m.stack, err = regrow(m, m.stack, max(need, 2*len(m.stack), 16), valueSize)
		m.stack = m.stack[:cap(m.stack)]
	}
	return err
}

// site returns the origin of the instruction that is running.
func (m *machine) site() *site { return &m.sites[m.pc-1] }

// run is the inner loop. It has the instructions on which speed depends, and only
// their usual way: all else, every fault included, is left to step. It ends when
// no more than floor calls are open.
//
//nolint:funlen,gocognit // one flat switch, which calls would slow down several times
func (m *machine) run(floor int) error {
	// Local variables stay in the processor's registers, where fields of m would not.
	code, pc, r := m.code, m.pc, m.stack[m.base:]
	for {
		in := &code[pc]
		pc++
		switch in.op {
		case opConst:
			r[in.a].bits = in.imm
			continue
		case opMoveWord:
			r[in.a].bits = r[in.b].bits
			continue
		case opMove:
			r[in.a] = r[in.b]
			continue
		case opText:
			r[in.a] = m.texts[in.b]
			continue
		case opBox:
			r[in.a] = scalar(in.kind, r[in.b].bits)
			continue
		case opClear:
			for i := in.a; i < in.b; i++ {
				r[i].ref = nil
			}
			continue
		case opGetGlobal:
			r[in.a] = m.globals[in.b]
			continue
		case opSetGlobal:
			m.globals[in.a] = boxed(r[in.b], in.kind)
			continue
		case opAddSigned:
			if sum, ok := addSigned(r[in.b].bits, r[in.c].bits); ok {
				r[in.a].bits = sum
				continue
			}
		case opAddConst:
			if sum, ok := addSigned(r[in.b].bits, in.imm); ok {
				r[in.a].bits = sum
				continue
			}
		case opSubSigned:
			if rest, ok := subSigned(r[in.b].bits, r[in.c].bits); ok {
				r[in.a].bits = rest
				continue
			}
		case opAddUnsigned:
			if x, y := r[in.b].bits, r[in.c].bits; x+y >= x {
				r[in.a].bits = x + y
				continue
			}
		case opSubUnsigned:
			if x, y := r[in.b].bits, r[in.c].bits; x >= y {
				r[in.a].bits = x - y
				continue
			}
		case opJump:
			pc = in.c
			continue
		case opJumpIf:
			if r[in.a].bits == in.imm {
				pc = in.c
			}
			continue
		case opJumpUnless:
			if r[in.a].bits != in.imm {
				pc = in.c
			}
			continue
		case opJumpEqual:
			if r[in.a].bits == r[in.b].bits {
				pc = in.c
			}
			continue
		case opJumpNotEqual:
			if r[in.a].bits != r[in.b].bits {
				pc = in.c
			}
			continue
		case opJumpLess:
			if r[in.a].bits^in.imm < r[in.b].bits^in.imm {
				pc = in.c
			}
			continue
		case opJumpNotLess:
			if r[in.a].bits^in.imm >= r[in.b].bits^in.imm {
				pc = in.c
			}
			continue
		case opJumpBelow:
			if int64(r[in.a].bits) < int64(in.imm) {
				pc = in.c
			}
			continue
		case opJumpNotBelow:
			if int64(r[in.a].bits) >= int64(in.imm) {
				pc = in.c
			}
			continue
		// Only a jump backwards or a call can go on without end, so only they use the
		// budget.
		case opLoop:
			m.budget--
			if m.budget >= 0 {
				pc = in.c
				continue
			}
		case opRepeat:
			left, counter := &r[in.a].bits, &r[in.a+1].bits
			// The counter is not raised after the last turn, where it might overflow for
			// nothing.
			if *left == 1 {
				continue
			}
			m.budget--
			if m.budget >= 0 && *counter != in.imm {
				*left, *counter, pc = *left-1, *counter+1, in.c
				continue
			}
		case opNext:
			a, i := r[in.a].array(), r[in.a+1].bits
			// The body may have added elements, which are not visited, or removed some.
			if i >= r[in.a+2].bits || i >= uint64(a.len()) {
				continue
			}
			m.budget--
			if m.budget >= 0 {
				r[in.a+3], r[in.a+1].bits, pc = a.at(int(i)), i+1, in.c
				continue
			}
		case opCall:
			fn, depth := m.funcs[in.b], len(m.frames)
			m.budget--
			// If the budget, the frames or the stack run short, step renews them and comes
			// back.
			if m.budget >= 0 && depth < cap(m.frames) && int(in.a+fn.size) < len(r) {
				m.frames = m.frames[:depth+1]
				m.frames[depth] = frame{pc, m.base}
				m.base += in.a
				pc, r = fn.entry, r[in.a:]
				continue
			}
		case opReturn, opReturnWord:
			if in.op == opReturnWord {
				r[0].bits = r[in.a].bits
			} else {
				moveResults(r, in)
			}
			depth := len(m.frames) - 1
			// The call from Go has ended. A message about its result names this return.
			if depth == floor {
				m.returned = pc - 1
				return nil
			}
			caller := m.frames[depth]
			m.frames, m.base = m.frames[:depth], caller.base
			pc, r = caller.pc, m.stack[caller.base:]
			continue
		case opIndexWord:
			if words, i := r[in.b].array().words, r[in.c].bits; i < uint64(len(words)) {
				r[in.a].bits = words[i]
				continue
			}
		case opAsserting:
			m.assertions++
			continue
		case opPushWord:
			if a := r[in.a].array(); len(a.words) < cap(a.words) {
				a.words = a.words[:len(a.words)+1]
				a.words[len(a.words)-1] = r[in.b].bits
				continue
			}
		}
		// No case has continued, so this instruction needs the slow way.
		m.pc = pc
		if err := m.step(in, r); err != nil {
			return err
		}
		code, pc, r = m.code, m.pc, m.stack[m.base:] // step may have jumped, or moved the stack
	}
}

// moveResults moves the results of an opReturn to the call's first registers.
func moveResults(r []value, in *instr) {
	copy(r, r[in.a:in.a+in.b])
	// What the call's other registers referred to is garbage now.
	for i := in.b; i < in.c; i++ {
		r[i].ref = nil
	}
}
