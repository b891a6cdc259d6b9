package interp

import (
	"math"

	"github.com/trigate/trigate/internal/lang/check"
)

// operand returns a register that contains x: a variable's own, or a new one.
func (g *generator) operand(x *check.Expr) int32 {
	switch {
	case x.Op == check.Load && !x.Var.Global && !x.Var.Captured:
		return g.regs[x.Var]
	case x.Op == check.Box && isBoxed(x.Args[0]):
		return g.operand(x.Args[0])
	// A copy is kept for the message, since evaluating it again could have effects.
	case x.Op == check.Watch:
		reg := g.operand(x.Args[0])
		if kind := kindOf(x.Type); kind != check.Invalid {
			g.emit(instr{op: opBox, kind: kind, a: g.watches[x], b: reg})
		} else {
			g.move(g.watches[x], reg, x.Type)
		}
		return reg
	}
	return g.push(x)
}

// isBoxed reports whether x says by itself what it is.
func isBoxed(x *check.Expr) bool {
	return x.Op != check.Const && !x.Type.IsScalar() || x.Type.Is(check.Error)
}

// push puts x in the next free register, or its results in the next few.
func (g *generator) push(x *check.Expr) int32 {
	to := g.top
	if !g.compute(x, to) {
		g.build(x, to)
	}
	g.top = to
	if x.Type.Kind == check.Invalid { // a call with no result, or several
		for _, t := range x.Results {
			g.alloc(!t.IsScalar())
		}
	} else {
		g.alloc(!x.Type.IsScalar() && (x.Op != check.Box || isBoxed(x.Args[0])))
	}
	return to
}

// compute puts x in any register, if x is of a kind whose last instruction alone
// writes there, so that x may read the variable that it is assigned to.
func (g *generator) compute(x *check.Expr, to int32) bool {
	switch x.Op {
	case check.Const:
		g.emit(instr{op: opConst, a: to, imm: x.Bits})
		// The only constant error is none, which must say what it is.
		if x.Type.Is(check.Error) {
			g.emit(instr{op: opBox, kind: check.Error, a: to, b: to})
		}
	case check.TextConst:
		g.emit(instr{op: opText, a: to, b: int32(len(g.texts))})
		g.texts = append(g.texts, value{ref: constantText(x.Text)})
	case check.Load:
		g.load(x.Var, to)
	case check.Arith:
		g.arith(x, to)
	case check.Box:
		if inner := x.Args[0]; isBoxed(inner) {
			g.move(to, g.operand(inner), x.Type)
		} else {
			g.emit(instr{op: opBox, kind: inner.Type.Kind, a: to, b: g.operand(inner)})
		}
	case check.Read:
		g.emitFor(x, instr{op: opRead, a: to, b: g.operand(x.Args[0])})
	case check.Spread:
		g.emitFor(x, instr{op: opSpread, a: to, b: g.operand(x.Args[0])})
	case check.ReadInteger:
		g.emitFor(x, instr{op: opReadInteger, a: to, b: g.operand(x.Args[0])})
	case check.Convert:
		g.emitFor(x, instr{op: opConvert, kind: kindOf(x.Args[0].Type), a: to, b: g.operand(x.Args[0]), c: int32(x.Type.Kind)})
	case check.Index, check.Get:
		in := instr{op: opGet, kind: kindOf(x.Args[1].Type), a: to, b: g.operand(x.Args[0]), c: g.operand(x.Args[1])}
		if x.Type.IsScalar() {
			in.op = opIndexWord
		}
		g.emitFor(x, in)
	default:
		return false
	}
	return true
}

func (g *generator) load(v *check.Var, to int32) {
	switch {
	case v.Global:
		g.emit(instr{op: opGetGlobal, a: to, b: int32(v.Index)})
	case v.Captured:
		g.emit(instr{op: opGetCell, a: to, b: g.regs[v]})
	default:
		g.move(to, g.regs[v], v.Type)
	}
}

func (g *generator) arith(x *check.Expr, to int32) {
	in := instr{op: opArith, kind: kindOf(x.Type), operator: x.Operator, a: to, b: g.operand(x.Args[0])}
	adds, subtracts := x.Operator == check.Plus, x.Operator == check.Minus
	signed, right := in.kind == check.I64 || in.kind == check.Duration, x.Args[len(x.Args)-1]
	negatableConst := right.Op == check.Const && int64(right.Bits) != math.MinInt64
	if signed && (adds || subtracts) && negatableConst {
		in.op, in.imm = opAddConst, right.Bits
		if subtracts {
			in.imm = -in.imm
		}
		g.emitFor(x, in)
		return
	}
	in.c = in.b // a negation has no second operand, but the machine reads one
	if len(x.Args) == 2 {
		in.c = g.operand(right)
	}
	switch {
	// 64-bit addition and subtraction have their own instructions, as most loops use them.
	case signed && adds:
		in.op = opAddSigned
	case signed && subtracts:
		in.op = opSubSigned
	case in.kind == check.U64 && adds:
		in.op = opAddUnsigned
	case in.kind == check.U64 && subtracts:
		in.op = opSubUnsigned
	}
	g.emitFor(x, in)
}

// build puts x in the first free register, with those above it for scratch.
func (g *generator) build(x *check.Expr, to int32) {
	switch x.Op {
	case check.Compare, check.Not, check.And, check.Or:
		// Set true, and jump over setting false if the condition is true.
		var isTrue label
		g.emit(instr{op: opConst, a: g.alloc(false), imm: 1})
		g.branch(x, true, &isTrue)
		g.emit(instr{op: opConst, a: to})
		g.place(isTrue)
	case check.Must:
		g.push(x.Args[0])
		g.emitFor(x, instr{op: opMust, a: to + int32(len(x.Results))})
	case check.MakeArray:
		g.emitFor(x, instr{op: opArray, a: g.alloc(true)})
		for _, elem := range x.Args {
			g.emitFor(x, instr{op: opPush, a: to, b: g.operand(elem)})
			g.top = to + 1 // each element reuses the same registers, however many there are
		}
	case check.MakeChest:
		g.emitFor(x, instr{op: opChest, a: g.alloc(true), b: int32(len(x.Args) / 2)})
		for i := 0; i < len(x.Args); i += 2 {
			g.emitFor(x, instr{op: opField, a: to, b: g.operand(x.Args[i]), c: g.operand(x.Args[i+1])})
			g.top = to + 1
		}
	case check.Closure:
		// The register of a captured variable has its cell, which the fn shares.
		for _, v := range x.Func.Captures {
			g.emit(instr{op: opMove, a: g.alloc(true), b: g.regs[v]})
		}
		g.emitFor(x, instr{op: opClosure, a: to, b: g.number(x.Func), c: g.top - to})
	default:
		g.call(x, to)
	}
}

func (g *generator) call(x *check.Expr, to int32) {
	addsScalar := x.Op == check.Add && x.Args[0].Op == check.Box && x.Args[0].Args[0].Type.Elem().IsScalar()
	if addsScalar { // common enough to have an instruction, which boxes nothing
		g.emitFor(x, instr{op: opPushWord, a: g.operand(x.Args[0]), b: g.operand(x.Args[1].Args[0])})
		return
	}
	// The operands lie side by side, and become the first registers of the call.
	for _, arg := range x.Args {
		g.push(arg)
	}
	in := instr{op: opBuiltin, a: to, b: int32(len(x.Args))}
	switch x.Op {
	case check.Call:
		in.op, in.b = opCall, g.number(x.Func)
	// These may have several results.
	case check.Host, check.Outside, check.StoreGet:
		in.op = opHost
	}
	g.emitFor(x, in)
}

// branch jumps to l if the condition x is as given, and else goes on.
func (g *generator) branch(x *check.Expr, when bool, l *label) {
	top := g.top
	switch {
	case x.Op == check.Not:
		g.branch(x.Args[0], !when, l)
	// Either operand alone decides, so both jump to l.
	case x.Op == check.Or && when, x.Op == check.And && !when:
		g.branch(x.Args[0], when, l)
		g.branch(x.Args[1], when, l)
	case x.Op == check.Or, x.Op == check.And:
		// The first operand can only rule the jump out, and then the second is skipped.
		var decided label
		g.branch(x.Args[0], !when, &decided)
		g.branch(x.Args[1], when, l)
		g.place(decided)
	case x.Op != check.Compare:
		g.jump(l, jumpOn(g.operand(x), when))
	case x.Args[0].Type.IsScalar() && !x.Args[0].Type.Is(check.F64): // NaN and -0 do not compare as their bits do
		g.jump(l, g.compareWords(x, when))
	default:
		in := instr{op: opCompare, kind: kindOf(x.Args[0].Type), operator: x.Operator, b: g.operand(x.Args[0]), c: g.operand(x.Args[1])}
		in.a = g.alloc(false)
		g.emitFor(x, in)
		g.jump(l, jumpOn(in.a, when))
	}
	g.top = top
}

func jumpOn(reg int32, when bool) instr { return instr{op: opJumpIf, a: reg, imm: truth(when).bits} }

// compareWords returns the jump that is taken if a comparison of integers is as given.
func (g *generator) compareWords(x *check.Expr, when bool) instr {
	op, right := x.Operator, x.Args[1]
	if op == check.Ne || op == check.Ge || op == check.Le { // the opposites of ==, < and >
		when = !when
	}
	pick := func(ifTrue, ifFalse opcode) opcode {
		if when {
			return ifTrue
		}
		return ifFalse
	}
	left, signed := g.operand(x.Args[0]), !right.Type.Kind.IsUnsigned()
	equality, swapped := op == check.Eq || op == check.Ne, op == check.Gt || op == check.Le
	switch {
	case equality && right.Op == check.Const:
		return instr{op: pick(opJumpIf, opJumpUnless), a: left, imm: right.Bits}
	case equality:
		return instr{op: pick(opJumpEqual, opJumpNotEqual), a: left, b: g.operand(right)}
	case signed && !swapped && right.Op == check.Const:
		return instr{op: pick(opJumpBelow, opJumpNotBelow), a: left, imm: right.Bits}
	}
	in := instr{op: pick(opJumpLess, opJumpNotLess), a: left, b: g.operand(right)}
	if signed {
		in.imm = 1 << 63 // with the sign bit flipped, signed numbers order as unsigned ones do
	}
	// a > b is b < a.
	if swapped {
		in.a, in.b = in.b, in.a
	}
	return in
}
