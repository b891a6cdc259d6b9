package interp

import (
	"math"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/syntax"
)

func (g *generator) stmts(list []check.Stmt) {
	for _, s := range list {
		if d, ok := s.(*check.Declare); ok {
			g.declare(d) // which keeps its registers, where any other statement gives them back
			continue
		}
		top := g.top
		g.stmt(s)
		g.top = top
		g.clearFrom(top)
	}
}

// block compiles statements whose variables end with them.
func (g *generator) block(list []check.Stmt, first func()) {
	top, refsEnd := g.top, g.refsEnd
	g.refsEnd = 0 // what a condition left is cleared once, behind the whole statement
	if first != nil {
		first()
	}
	g.stmts(list)
	inner := g.refsEnd
	g.clearFrom(top)
	g.top, g.refsEnd = top, max(refsEnd, inner) // a break skips the clearing
}

func (g *generator) stmt(s check.Stmt) {
	switch s := s.(type) {
	case *check.Line:
		g.line(s.Line)
	case *check.Assign:
		g.assign(s.Target, s.Value)
	case *check.Eval:
		g.push(s.X)
	case *check.Drop:
		if s.Into == nil || !s.Into.IsRead() {
			g.emitFor(s.Call, instr{op: opDrop, a: g.operand(s.Error)})
		}
	case *check.Block:
		g.block(s.Stmts, nil)
	case *check.If:
		g.ifStmt(s)
	case *check.While:
		g.while(s)
	case *check.Repeat:
		g.repeat(s)
	case *check.Foreach:
		g.foreach(s)
	case *check.Branch:
		to := &g.loop.next
		if s.Break {
			to = &g.loop.end
		}
		g.jump(to, instr{op: opJump})
	case *check.Return:
		g.returnStmt(s)
	case *check.Assert:
		g.assert(s)
	}
}

func (g *generator) line(n int) {
	// A fault with no expression of its own, such as a crossed ceiling, names the line.
	g.at = syntax.Span{}
	g.at.Pos.Line, g.at.Pos.Col = int32(n), 1
	if hit := g.lines[n]; hit != nil {
		g.emit(instr{op: opCover, a: int32(len(g.hits))})
		g.hits = append(g.hits, hit)
	}
}

func (g *generator) declare(s *check.Declare) {
	first := g.push(s.Value)
	// A scalar overwrites only the bits, so its register may still refer to an operand.
	if len(s.Vars) == 1 && s.Vars[0].Type.IsScalar() {
		g.clearFrom(first)
	} else {
		g.clearFrom(g.top)
	}
	for i, v := range s.Vars {
		g.bind(v, first+int32(i))
	}
}

func (g *generator) assign(target, x *check.Expr) {
	v, kind := target.Var, kindOf(target.Type)
	switch {
	case v == nil:
		from, key := g.operand(target.Args[0]), g.operand(target.Args[1])
		g.emitFor(target, instr{op: opSet, kind: kindOf(target.Args[1].Type), a: from, b: key, c: g.operand(x)})
	case v.Global:
		g.emit(instr{op: opSetGlobal, kind: kind, a: int32(v.Index), b: g.operand(x)})
	case v.Captured:
		g.emit(instr{op: opSetCell, kind: kind, a: g.regs[v], b: g.operand(x)})
	// What takes several instructions is built elsewhere, as it may still read the
	// variable.
	case !g.compute(x, g.regs[v]):
		g.move(g.regs[v], g.push(x), v.Type)
	}
}

func (g *generator) ifStmt(s *check.If) {
	var otherwise, end label
	g.branch(s.Cond, false, &otherwise)
	g.block(s.Then, nil)
	if len(s.Else) > 0 {
		g.jump(&end, instr{op: opJump})
	}
	g.place(otherwise)
	g.block(s.Else, nil)
	g.place(end)
}

// loopBody compiles the body of l, which first opens. The caller goes on from l.next.
func (g *generator) loopBody(l *loop, body []check.Stmt, first func()) {
	outer := g.loop
	g.loop = l
	g.block(body, first)
	g.loop = outer
	g.place(l.next)
}

func (g *generator) while(s *check.While) {
	l, start, at := new(loop), int32(len(g.code)), g.at
	g.branch(s.Cond, false, &l.end)
	g.loopBody(l, s.Body, nil)
	g.at = at
	g.emit(instr{op: opLoop, c: start})
	g.place(l.end)
}

func (g *generator) repeat(s *check.Repeat) {
	l, left := new(loop), g.push(s.Count)
	turn := instr{op: opRepeat, kind: check.U64, a: left, imm: math.MaxUint64}
	at := s.Count
	// opRepeat always counts, so without a counter it gets a register that nothing reads.
	if s.Counter == nil {
		g.emit(instr{op: opConst, a: g.alloc(false)})
	} else {
		g.push(s.From)
		at, turn.kind = s.From, s.Counter.Type.Kind
		turn.imm = largest(turn.kind)
	}
	g.jump(&l.end, instr{op: opCount, kind: s.Count.Type.Kind, a: left})
	turn.c = int32(len(g.code))
	g.loopBody(l, s.Body, func() {
		if v := s.Counter; v != nil && (v.Assigned || v.Captured) { // the body gets a copy
			own := g.alloc(false)
			g.move(own, left+1, v.Type)
			g.bind(v, own)
		} else if v != nil {
			g.bind(v, left+1)
		}
	})
	g.emitFor(at, turn)
	g.place(l.end)
}

func (g *generator) foreach(s *check.Foreach) {
	l, list := new(loop), g.push(s.In)
	g.alloc(false) // the next index
	g.alloc(false) // the length at the start, so that added elements are not visited
	elem := g.alloc(!s.Var.Type.IsScalar())
	g.emitFor(s.In, instr{op: opIterate, a: list})
	// The test stands at the bottom, so that a turn takes one jump.
	g.jump(&l.next, instr{op: opJump})
	start := int32(len(g.code))
	g.loopBody(l, s.Body, func() {
		g.bind(s.Var, elem)
		if s.Index != nil { // opNext has already counted past this element
			g.bind(s.Index, g.alloc(false))
			g.emit(instr{op: opAddConst, a: g.regs[s.Index], b: list + 1, imm: math.MaxUint64})
		}
	})
	g.emitFor(s.In, instr{op: opNext, a: list, c: start})
	g.place(l.end)
}

func (g *generator) returnStmt(s *check.Return) {
	results := g.fn.Results
	if len(results) == 1 && results[0].IsScalar() {
		reg := g.operand(s.Values[0])
		// opReturnWord is the fast return, and does not clear the registers itself.
		if g.maxRefsEnd > 0 {
			g.emit(instr{op: opClear, b: g.maxRefsEnd})
		}
		g.emit(instr{op: opReturnWord, a: reg}).at.Pos = s.Pos
	} else {
		first := g.top
		for _, x := range s.Values {
			g.push(x)
		}
		g.emit(instr{op: opReturn, a: first, b: int32(len(results)), c: g.maxRefsEnd}).at.Pos = s.Pos
	}
}

func (g *generator) assert(s *check.Assert) {
	if !s.Invariant {
		g.emit(instr{op: opAsserting})
	}
	fault := instr{op: opFault, a: g.top, b: -1}
	g.watches = make(map[*check.Expr]int32, len(s.Watches))
	for _, w := range s.Watches {
		g.watches[w] = g.alloc(!w.Type.IsScalar())
	}
	if len(s.Watches) > 0 { // an operand that is not reached stays clear
		g.emit(instr{op: opClear, a: fault.a, b: g.top})
	}
	var isTrue label
	g.branch(s.Cond, true, &isTrue)
	if s.Name != nil {
		// After the jump, so that a name is only evaluated for an assert that fails.
		fault.b = g.operand(s.Name)
	}
	site := g.emit(fault)
	site.at.Pos, site.assert = s.Pos, s
	g.place(isTrue)
}
