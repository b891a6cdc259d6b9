package check

import (
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A Config says what a file's names may refer to, and how it will be run.
type Config struct {
	// Load returns the module of a path such as a, queue: the same *File each
	// time, or nil if there is none.
	Load       func(path []string) (*syntax.File, error)
	Bindings   map[string]*Signature // the bound Go functions, by dotted path
	SourceTest bool
}

// Check returns the program that starts at entry, or else its refusals.
func Check(entry *syntax.File, config Config) (*Program, []diag.Refusal) {
	c := &checker{Config: config, program: new(Program), units: map[*syntax.File]*unit{}}
	root := c.unitOf(entry, "")
	c.entry = root
	for len(c.queue) > 0 { // which grows as modules are named
		u := c.queue[0]
		c.queue = c.queue[1:]
		c.checkUnit(u)
	}
	c.unit = root
	// If the file did not parse, its main may be in the part that is missing.
	if len(entry.Refusals) == 0 {
		c.findMain()
	}
	if len(c.refusals) > 0 {
		return nil, c.refusals
	}
	c.order(root)
	return c.program, nil
}

type checker struct {
	Config
	program  *Program
	entry    *unit
	units    map[*syntax.File]*unit
	queue    []*unit
	refusals []diag.Refusal

	// Where the checker is.
	unit  *unit
	scope *scope
}

// A unit is one file.
type unit struct {
	file    *syntax.File
	prefix  string // "a.queue.", or "" for the entry file
	top     *Func
	funcs   map[string]*Func
	bodies  map[*syntax.Func]*Func
	globals map[string]*Var
	uses    []*unit
	ordered bool
}

// unitOf declares a file's functions and variables, so that files may name each
// other in any order, and queues its statements.
func (c *checker) unitOf(file *syntax.File, prefix string) *unit {
	if u := c.units[file]; u != nil {
		return u
	}
	u := &unit{
		file: file, prefix: prefix, top: &Func{Name: "the top level", File: file},
		funcs: map[string]*Func{}, bodies: map[*syntax.Func]*Func{}, globals: map[string]*Var{},
	}
	c.units[file] = u
	c.refusals = append(c.refusals, file.Refusals...)
	if len(file.Refusals) > 0 {
		return u // what is left of it would only give false refusals
	}
	c.queue = append(c.queue, u)
	// This may be called in the middle of the file that names the module.
	outer := c.unit
	c.unit = u
	for _, s := range file.Stmts {
		switch s := s.(type) {
		case *syntax.Func:
			c.declareFunc(s)
		case *syntax.Assign:
			c.declareGlobals(s)
		}
	}
	c.unit = outer
	return u
}

func (c *checker) declareFunc(s *syntax.Func) {
	f := &Func{Name: c.unit.prefix + s.Name.Name, File: c.unit.file, At: s.Name.Span}
	for _, p := range s.Params {
		f.Params = append(f.Params, typeOf(p.Type))
	}
	for _, r := range s.Results {
		f.Results = append(f.Results, typeOf(r))
	}
	c.unit.bodies[s] = f // even if its name is taken, so that its body is checked
	if c.claim(s.Name) {
		c.unit.funcs[s.Name.Name] = f
	}
}

func (c *checker) declareGlobals(s *syntax.Assign) {
	for _, t := range s.Targets {
		if name, ok := t.X.(*syntax.Ident); ok && t.Type != nil && c.claim(name) {
			v := &Var{Name: name.Name, Type: typeOf(t.Type), At: name.Span, Global: true, Index: len(c.program.Globals)}
			c.unit.globals[v.Name] = v
			c.program.Globals = append(c.program.Globals, v)
		}
	}
}

// claim reports whether name is free at the file's top level.
func (c *checker) claim(name *syntax.Ident) bool {
	if f := c.unit.funcs[name.Name]; f != nil {
		c.redeclared(name, f.At)
		return false
	}
	if v := c.unit.globals[name.Name]; v != nil {
		c.redeclared(name, v.At)
		return false
	}
	return name.Name != "_"
}

func (c *checker) redeclared(name *syntax.Ident, first syntax.Span) {
	c.refuse(name.Span, diag.Duplicate, "`%s` is already declared on line %d", name.Name, first.Pos.Line)
}

func (c *checker) checkUnit(u *unit) {
	c.unit = u
	top := &scope{fn: u.top, top: true}
	for _, s := range u.file.Stmts {
		if decl, ok := s.(*syntax.Func); ok {
			c.checkFunc(decl, u.bodies[decl])
			continue
		}
		// Checking a function in between has replaced the scope.
		c.scope = top
		u.top.Body = c.stmt(u.top.Body, s)
	}
}

func (c *checker) checkFunc(s *syntax.Func, f *Func) {
	c.scope = &scope{fn: f, seesAll: true}
	for i, p := range s.Params {
		f.Args = append(f.Args, c.declare(p.Name, f.Params[i]))
	}
	f.Body = c.stmts(s.Body.Stmts)
	if len(f.Results) > 0 && !ends(f.Body) {
		c.refuse(s.Name.Span, diag.NoResult, "`%s` can end without its result of %s", s.Name.Name, typeList(f.Results))
	}
}

// order lists the top levels so that a module runs before the files that name it.
func (c *checker) order(u *unit) {
	if u.ordered {
		return
	}
	u.ordered = true // first, as modules may name each other
	for _, used := range u.uses {
		c.order(used)
	}
	c.program.Loads = append(c.program.Loads, u.top)
}

func (c *checker) findMain() {
	main := c.unit.funcs["main"]
	if main == nil {
		// A source test without code fails when it runs, with advice that fits a test.
		if !c.SourceTest && len(c.unit.top.Body) == 0 && len(c.refusals) == 0 {
			c.refuse(syntax.Span{Pos: literal.Pos{Line: 1, Col: 1}}, diag.NothingToRun, "the file has no `main` and no statement to run")
		}
		return
	}
	c.program.Main = main
	oneList := slices.Equal(main.Params, []Type{Text.Type().Array()})
	switch result := typeList(main.Results); {
	case c.SourceTest && result != "bool":
		c.refuse(main.At, diag.BadMain, "the `main` of a source test must give a `bool`, as only true passes")
	case result == "bool", result == "":
		// Under another name, a text[] is an ordinary parameter that the header fills.
		c.program.Argv = oneList && main.Args[0].Name == "argv"
	case result != "text" && result != "i64":
		c.refuse(main.At, diag.BadMain, "`main` cannot give %s", result)
	case !oneList && len(main.Params) > 0:
		c.refuse(main.At, diag.BadMain, "a `main` that gives %s takes only `text[] argv`", result)
	default:
		c.program.Argv = oneList
	}
}

func typeOf(t *syntax.Type) Type { return Type{ParseType(t.Name).Kind, uint8(t.Rank)} }

// refuse records a refusal, and returns an expression about which no more is said.
func (c *checker) refuse(at syntax.Span, code diag.Code, format string, args ...any) *Expr {
	if !c.hasEnough() {
		c.refusals = append(c.refusals, diag.Refusal{
			Source: c.unit.file.Source, Pos: at.Pos, Size: at.End - at.Start, Code: code, Msg: fmt.Sprintf(format, args...),
		})
	}
	return &Expr{At: at}
}

// hasEnough reports whether there are enough refusals to sort the first ones out of.
func (c *checker) hasEnough() bool { return len(c.refusals) > 10*diag.MaxRefusals }

// refused reports whether any of the expressions has been refused.
func refused(list ...*Expr) bool {
	return slices.ContainsFunc(list, func(x *Expr) bool { return x.Op == 0 })
}
