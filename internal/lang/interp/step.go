package interp

import (
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
)

// step runs an instruction that the inner loop does not have, or could not finish.
func (m *machine) step(in *instr, r []value) (err error) {
	// What the last instruction allocated is in a register now, or is garbage.
	m.building = 0
	if err := m.work(1); err != nil {
		return err
	}
	switch in.op {
	case opArith, opAddSigned, opSubSigned, opAddUnsigned, opSubUnsigned:
		// Boxed operands are fields, whose types only the run knows.
		if in.kind == check.Invalid {
			r[in.a], err = m.lateArith(in.operator, r[in.b], r[in.c])
		} else {
			r[in.a].bits, err = arith(in.operator, in.kind, r[in.b].bits, r[in.c].bits)
		}
	case opAddConst: // it has overflowed, and only the fault is wanted
		_, err = arith(in.operator, in.kind, r[in.b].bits, m.site().expr.Args[1].Bits)
	case opCompare:
		var isTrue bool
		isTrue, err = m.compare(in.operator, boxed(r[in.b], in.kind), boxed(r[in.c], in.kind))
		r[in.a].bits = truth(isTrue).bits
	case opConvert:
		r[in.a].bits, err = m.convert(boxed(r[in.b], in.kind), check.Kind(in.c))
	case opRead:
		r[in.a], err = m.read(r[in.b], m.site().expr.Type)
	case opReadInteger:
		r[in.a].bits, err = m.readInteger(r[in.b])
	case opGet, opIndexWord:
		r[in.a], err = m.get(r[in.b], boxed(r[in.c], in.kind))
	case opSet:
		err = m.set(r[in.a], boxed(r[in.b], in.kind), r[in.c], m.site().expr.Op == check.Get)
	case opPush, opPushWord:
		err = m.push(r[in.a].array(), r[in.b])
	case opGetCell:
		r[in.a] = r[in.b].ref.(*cell).value
	case opSetCell:
		r[in.a].ref.(*cell).value = boxed(r[in.b], in.kind)
	case opMust:
		err = m.must(m.site().expr, r[in.a])
	case opDrop:
		err = m.drop(r[in.a])
	case opSpread:
		r[in.a], err = m.spread(r[in.b])
	case opCover:
		if hit := m.hits[in.a]; !hit.Load() { // a store would pass the flag from core to core
			hit.Store(true)
		}
	case opNewCell, opClosure, opArray, opChest, opField:
		err = m.construct(in, r)
	default:
		err = m.control(in, r)
	}
	return err
}

func (m *machine) construct(in *instr, r []value) error {
	var made ref
	var err error
	switch in.op {
	case opField:
		return m.addField(r[in.a].chest(), r[in.b].text(), r[in.c])
	case opNewCell:
		made, err = &cell{value: boxed(r[in.a], in.kind)}, m.spend(listSize)
	case opClosure:
		made, err = &closure{fn: m.funcs[in.b], cells: slices.Clone(r[in.a : in.a+in.c])}, m.spend(listSize+int(in.c)*valueSize)
	case opChest:
		made, err = m.newChest(int(in.b))
	default:
		x := m.site().expr
		// An array with no type yet is Dynamic, and so are its elements.
		elem := x.Type
		if elem.Rank > 0 {
			elem = elem.Elem()
		}
		made, err = m.newArray(elem, len(x.Args))
	}
	r[in.a] = value{ref: made}
	return err
}

func (m *machine) control(in *instr, r []value) (err error) {
	switch in.op {
	case opCount:
		if n := r[in.a].bits; n == 0 || !in.kind.IsUnsigned() && int64(n) < 0 {
			m.pc = in.c
		}
		return nil
	case opIterate:
		a, ok := r[in.a].ref.(*array)
		if !ok {
			return m.wrongType(r[in.a], "an array")
		}
		r[in.a+1].bits, r[in.a+2].bits = 0, uint64(a.len())
		return nil
	case opBuiltin:
		// An fn that the built-in calls gets the registers above its operands.
		m.free = m.base + in.a + in.b
		result, err := m.builtin(m.site().expr.Op, r[in.a:in.a+in.b])
		m.stack[m.base+in.a] = result // not r: a built-in that calls an fn may move the stack
		return err
	case opHost:
		return m.host(m.site().expr, r[in.a:])
	case opFault:
		return m.failedAssert(in, r)
	case opRepeat:
		if r[in.a+1].bits == in.imm {
			return faultf(diag.Overflow, "the counter of this repeat passes %s, and overflows %s", show(scalar(in.kind, in.imm)), in.kind)
		}
	case opCall:
		err = m.prepare(m.funcs[in.b], m.base+in.a)
	}
	// The instruction lacked only budget or room, so it can be tried again.
	if err == nil {
		err = m.poll()
	}
	if err == nil {
		m.pc--
	}
	return err
}
