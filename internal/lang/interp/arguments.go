package interp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
)

func (p *Program) params() []*check.Var {
	if p.main == nil {
		return nil
	}
	return p.main.Args
}

// NeedsArguments reports whether main has parameters that only named data can fill.
func (p *Program) NeedsArguments() bool { return len(p.params()) > 0 && !p.argv }

// refusals checks the case's arguments against the parameters of main.
func (m *machine) refusals() (list []diag.Refusal) {
	refuse := func(pos literal.Pos, code diag.Code, msg string) {
		list = append(list, diag.Refusal{Source: cmp.Or(m.ArgumentsFrom, m.entry().Source), Pos: pos, Code: code, Msg: msg})
	}
	params, given := m.params(), 0
	for i, param := range params {
		f := m.Arguments.Field(param.Name)
		if f == nil {
			if !m.argv {
				refuse(m.wantedAt(param), diag.MissingArgument, fmt.Sprintf("the argument `%s %s` is missing", param.Type, param.Name))
			}
			continue
		}
		given++
		if err := f.Check(m.paramTypes[i]); err != nil {
			var e *literal.Error
			errors.As(err, &e)
			refuse(e.Pos, diag.ArgumentType, e.Msg)
		}
	}
	// If every field has filled a parameter, none is extra.
	for i := 0; given < len(m.Arguments.Fields) && i < len(m.Arguments.Fields); i++ {
		f := &m.Arguments.Fields[i]
		if !slices.ContainsFunc(params, func(v *check.Var) bool { return v.Name == f.Name }) {
			refuse(f.Pos, diag.ExtraArgument, m.noParameter(f.Name))
		}
	}
	return list
}

// wantedAt returns the place in the header that lacks an argument, else its parameter's.
func (m *machine) wantedAt(param *check.Var) literal.Pos {
	if m.Arguments.Pos.Line > 0 {
		return m.Arguments.Pos
	}
	return param.At.Pos
}

func (p *Program) noParameter(name string) string {
	if p.main == nil {
		return fmt.Sprintf("there is no `main` to take the argument `%s`", oneLine(name))
	}
	var names []string
	for _, v := range p.main.Args {
		names = append(names, v.Name)
	}
	return fmt.Sprintf("`main` has no parameter `%s`%s", oneLine(name), literal.Hint(name, names))
}

// arguments puts main's arguments in the first registers.
func (m *machine) arguments() error {
	err := m.prepare(m.main, 0)
	for i := 0; i < len(m.main.Args) && err == nil; i++ {
		param := m.main.Args[i]
		if f := m.Arguments.Field(param.Name); f != nil {
			m.stack[i], err = m.fromLiteral(&f.Value, param.Type)
		} else {
			m.stack[i], err = m.newTexts(m.Args)
		}
	}
	return err
}

// fromLiteral makes a value of a literal that is known to be of type t. As Dynamic
// it stays untyped.
func (m *machine) fromLiteral(v *literal.Value, t check.Type) (value, error) {
	switch v.Kind {
	case literal.Text:
		return m.newText(v.Text)
	case literal.None:
		return none(), nil
	case literal.Bool:
		return truth(v.Bits == 1), nil
	case literal.Duration:
		return scalar(check.Duration, uint64(v.Int64())), nil
	case literal.Array:
		return m.arrayLiteral(v, t)
	case literal.Chest:
		return m.chestLiteral(v)
	default:
		return numberLiteral(v, t.Kind), nil
	}
}

func numberLiteral(v *literal.Value, k check.Kind) value {
	switch {
	case k.IsInteger():
		return scalar(k, uint64(v.Int64()))
	case k == check.F64:
		return scalar(k, math.Float64bits(v.Float64()))
	case v.Kind == literal.Float, v.Neg && v.Bits > 1<<63:
		return scalar(check.UntypedFloat, math.Float64bits(v.Float64()))
	case v.Neg:
		return scalar(check.UntypedNeg, -v.Bits)
	}
	return scalar(check.UntypedInt, v.Bits)
}

func (m *machine) arrayLiteral(v *literal.Value, t check.Type) (value, error) {
	if t.Rank > 0 {
		t = t.Elem()
	}
	a, err := m.newArray(t, len(v.Fields))
	for i := 0; i < len(v.Fields) && err == nil; i++ {
		var elem value
		elem, err = m.fromLiteral(&v.Fields[i].Value, t)
		if err == nil {
			err = m.push(a, elem)
		}
	}
	return value{ref: a}, err
}

func (m *machine) chestLiteral(v *literal.Value) (value, error) {
	c, err := m.newChest(len(v.Fields))
	for i := 0; i < len(v.Fields) && err == nil; i++ {
		f, t := &v.Fields[i], check.Dynamic.Type()
		if f.Type != "" {
			t = check.ParseType(f.Type)
		}
		var val value
		val, err = m.fromLiteral(&f.Value, t)
		if err == nil {
			err = m.addField(c, f.Name, val)
		}
	}
	return value{ref: c}, err
}
