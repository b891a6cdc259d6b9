package interp

import (
	"sync/atomic"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A Cover returns the flags to raise as the lines of a file are reached, or nil.
type Cover func(*syntax.File) map[int]*atomic.Bool

// Compile turns a checked program into code. If cover is nil, the code has no
// trace of coverage.
func Compile(checked *check.Program, cover Cover) *Program {
	p := &Program{argv: checked.Argv, globals: checked.Globals}
	c := &compiler{Program: p, numbers: map[*check.Func]int32{}}
	lines := map[*syntax.File]map[int]*atomic.Bool{}
	for _, top := range checked.Loads {
		if cover != nil {
			lines[top.File] = cover(top.File)
		}
		isEntry := top == checked.Loads[len(checked.Loads)-1] // kept even if empty, as it names the program
		if len(top.Body) > 0 || isEntry {
			p.loads = append(p.loads, c.function(top))
		}
	}
	if checked.Main != nil {
		p.main = c.function(checked.Main)
		p.mainAlwaysTrue = mainReturnsOnlyTrue(p.main.File)
		for _, t := range p.main.Params {
			p.paramTypes = append(p.paramTypes, t.String())
		}
	}
	for i := 0; i < len(p.funcs); i++ { //nolint:intrange // funcs grows as functions are called
		g := generator{compiler: c, fn: p.funcs[i], regs: map[*check.Var]int32{}, lines: lines[p.funcs[i].File]}
		g.body()
	}
	return p
}

type compiler struct {
	*Program
	numbers map[*check.Func]int32
}

// number returns f's place in funcs, where it waits to be compiled.
func (c *compiler) number(f *check.Func) int32 {
	n, ok := c.numbers[f]
	if !ok {
		n = int32(len(c.funcs))
		c.numbers[f], c.funcs = n, append(c.funcs, &function{Func: f})
	}
	return n
}

func (c *compiler) function(f *check.Func) *function {
	n := c.number(f)
	return c.funcs[n]
}

// A generator compiles one function. It hands out registers as from a stack.
type generator struct {
	*compiler
	fn    *function
	lines map[int]*atomic.Bool
	regs  map[*check.Var]int32
	top   int32 // the first free register

	// A register that is given up must not keep its object from being garbage.
	refsEnd    int32 // registers from here up have referred to nothing since they were last cleared
	maxRefsEnd int32 // nor from here up, ever

	at      syntax.Span // where the next instruction comes from
	loop    *loop
	watches map[*check.Expr]int32
}

// A label is a place in the code that lies ahead: the jumps that wait for it.
type label []int

type loop struct{ next, end label }

func (g *generator) body() {
	g.fn.entry, g.at = int32(len(g.code)), g.fn.At
	for _, v := range g.fn.Captures {
		g.regs[v] = g.alloc(true)
	}
	for _, v := range g.fn.Args {
		g.bind(v, g.alloc(!v.Type.IsScalar()))
	}
	g.fn.size = max(g.fn.size, int32(len(g.fn.Results))) // the results land in the first registers
	g.stmts(g.fn.Body)
	g.emit(instr{op: opReturn, c: g.maxRefsEnd})
}

func (g *generator) emit(in instr) *site {
	g.code = append(g.code, in)
	g.sites = append(g.sites, site{fn: g.fn, at: g.at})
	return &g.sites[len(g.sites)-1]
}

// emitFor emits an instruction that may fault, or that reads x, at x's place.
func (g *generator) emitFor(x *check.Expr, in instr) {
	s := g.emit(in)
	s.at, s.expr = x.At, x
}

func (g *generator) jump(to *label, in instr) {
	*to = append(*to, len(g.code))
	g.emit(in)
}

// place puts l at the next instruction.
func (g *generator) place(l label) {
	for _, jump := range l {
		g.code[jump].c = int32(len(g.code))
	}
}

// alloc takes the next register, for a value that may refer to an object or not.
func (g *generator) alloc(refers bool) int32 {
	g.top++
	g.fn.size = max(g.fn.size, g.top)
	if refers {
		g.mayRefer(g.top)
	}
	return g.top - 1
}

// mayRefer notes that the registers before end may refer to objects.
func (g *generator) mayRefer(end int32) {
	g.refsEnd, g.maxRefsEnd = max(g.refsEnd, end), max(g.maxRefsEnd, end)
}

// clearFrom drops what the registers refer to, from the given one up.
func (g *generator) clearFrom(from int32) {
	if g.refsEnd > from {
		g.emit(instr{op: opClear, a: from, b: g.refsEnd})
		g.refsEnd = from
	}
}

// bind gives v the register that has its first value.
func (g *generator) bind(v *check.Var, reg int32) {
	g.regs[v] = reg
	if v.Captured {
		g.mayRefer(reg + 1)
		g.emit(instr{op: opNewCell, kind: kindOf(v.Type), a: reg})
	}
}

// kindOf returns the kind of a scalar type, and Invalid for one that is boxed.
func kindOf(t check.Type) check.Kind {
	if t.IsScalar() {
		return t.Kind
	}
	return check.Invalid
}

func (g *generator) move(to, from int32, t check.Type) {
	if to == from {
		return
	}
	op := opMove
	if t.IsScalar() {
		op = opMoveWord
	}
	g.emit(instr{op: op, a: to, b: from})
}
