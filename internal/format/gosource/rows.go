package gosource

import (
	"cmp"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// This file has the part of a trace that goes through tables and their rows.

// element returns the step that an index takes.
func (p *Package) element(e *ast.IndexExpr) step {
	s := step{by: e, index: p.info.Types[e.Index].Value}
	if of := p.info.TypeOf(e.X); of != nil {
		s.maybe = is[*types.Map](of.Underlying())
	}
	// The key of a loop over the same table picks the row that the loop is at.
	settings := p.settings[p.objectOf(e.Index)]
	if len(settings) == 1 && settings[0].isKey && is[*ast.Ident](e.Index) {
		if table := p.objectOf(e.X); table != nil && table == p.objectOf(settings[0].loop.X) {
			s.by, s.maybe = settings[0].loop, false
		}
	}
	return s
}

func (t *tracer) slice(e *ast.SliceExpr, w way) {
	if n := len(w.rest); n > 0 {
		if w.rest[n-1].key {
			t.computed(e, w)
			return
		}
		t.follow(e.X, w.anyElement())
		return
	}
	if low, ok := e.Low.(*ast.BasicLit); !ok || low.Value != "1" || e.High != nil {
		t.computed(e, w)
		return
	}
	w.calls = with(w.calls, withoutFirstByte)
	t.follow(e.X, w)
}

// anyElement forgets which index is wanted, where the elements may have moved.
func (w way) anyElement() way {
	w.rest = slices.Clone(w.rest)
	w.rest[len(w.rest)-1].index = nil
	return w
}

func (t *tracer) composite(e *ast.CompositeLit, w way) {
	if len(w.rest) == 0 {
		t.computed(e, w)
		return
	}
	field := w.rest[len(w.rest)-1].field
	if field == nil {
		t.elements(e, e.Elts, w)
		return
	}
	fields := structOf(t.info.TypeOf(e))
	if fields == nil {
		t.computed(e, w)
		return
	}
	w.rest = w.rest[:len(w.rest)-1]
	for i, element := range e.Elts {
		if keyOf(element) == field.Name() {
			t.follow(element.(*ast.KeyValueExpr).Value, w)
			return
		}
		if keyOf(element) == "" && i < fields.NumFields() && fields.Field(i).Name() == field.Name() {
			t.follow(element, w)
			return
		}
	}
	f := t.fileOf(e.Pos())
	l := f.literal(f.keyedName[e] + "." + field.Name())
	if basic, ok := field.Type().Underlying().(*types.Basic); !ok || basic.Kind() != types.String || l == nil {
		t.zero(e, w)
		return
	}
	t.sources = append(t.sources, source{way: w, literal: l, value: emptyString, at: e.Pos()})
}

// elements follows each of the rows of a table that the way's next step may pick.
func (t *tracer) elements(table ast.Expr, rows []ast.Expr, w way) {
	if len(w.rest) == 0 {
		t.computed(table, w)
		return
	}
	s := w.rest[len(w.rest)-1]
	w.rest = w.rest[:len(w.rest)-1]
	position, found := constant.MakeInt64(-1), false
	for _, row := range rows {
		value := row
		position = constant.BinaryOp(position, token.ADD, constant.MakeInt64(1))
		pair, isPair := row.(*ast.KeyValueExpr)
		if isPair {
			value, position = pair.Value, cmp.Or(t.info.Types[pair.Key].Value, constant.MakeUnknown())
		}
		key := position
		if position.Kind() != constant.Int {
			position = constant.MakeUnknown()
		}
		if s.index != nil && key.Kind() == s.index.Kind() {
			if !constant.Compare(key, token.EQL, s.index) {
				continue
			}
			found = true
		}
		via := w.choose(s.by, row)
		switch {
		case !s.key:
			t.follow(value, via)
		case key.Kind() == constant.String && len(w.rest) == 0:
			t.end(row, via, key, "is a key of a map")
		default:
			t.end(row, via, nil, computed)
		}
	}
	if s.maybe && !found {
		t.zero(table, w)
	}
}
