package literal

import (
	"errors"
	"math"
	"strings"
)

// Check is Value.Check for a field: a declared type must be typ too, and
// its error names the field.
func (f *Field) Check(typ string) error {
	switch f.Type {
	case typ:
		return nil // the parser has checked it
	case "":
		return f.blame(f.Value.Check(typ))
	default:
		return f.Pos.Errorf("`%s` is declared %s, want %s", f.Name, f.Type, typ)
	}
}

// Positive returns a field that must be a number or a duration of type typ,
// above zero. One too large for an int64 reads as the largest.
func (f *Field) Positive(typ string) (int64, error) {
	if err := f.Check(typ); err != nil {
		return 0, err
	}
	if f.Value.Neg || f.Value.Bits == 0 {
		return 0, f.Value.Pos.Errorf("`%s`: found %s, want more than zero", f.Name, f.Value.Describe())
	}
	return int64(min(f.Value.Bits, math.MaxInt64)), nil
}

// Texts returns the elements of a field that must be a text[].
func (f *Field) Texts() ([]string, error) {
	if err := f.Check("text[]"); err != nil {
		return nil, err
	}
	texts := make([]string, len(f.Value.Fields))
	for i := range texts {
		texts[i] = f.Value.Fields[i].Value.Text
	}
	return texts, nil
}

// Environ returns a field that must be a chest of scalars as NAME=value pairs.
func (f *Field) Environ() ([]string, error) {
	if err := f.Check("chest"); err != nil {
		return nil, err
	}
	env := make([]string, len(f.Value.Fields))
	for i, v := range f.Value.Fields {
		text, ok := v.Value.Scalar()
		if !ok {
			return nil, v.Value.Pos.Errorf("`%s`: found %s, want text or a number", v.Name, v.Value.Describe())
		}
		if v.Name == "" || strings.ContainsAny(v.Name, "=\x00") || strings.Contains(text, "\x00") {
			return nil, v.Pos.Errorf("%q cannot be set: a variable has a name without `=`, and no NUL", v.Name)
		}
		env[i] = v.Name + "=" + text
	}
	return env, nil
}

// Unknown returns the error for a field that is none of the known keys.
func (f *Field) Unknown(known []string) error {
	if near := Nearest(f.Name, known); near != "" {
		return f.Pos.Errorf("unknown key `%s`: did you mean `%s`?", f.Name, near)
	}
	return f.Pos.Errorf("unknown key `%s`: the keys here are %s", f.Name, strings.Join(known, ", "))
}

// blame puts the field's name into an error about its value.
func (f *Field) blame(err error) error {
	if err == nil {
		return nil
	}
	var e *Error
	if errors.As(err, &e) {
		e.Msg = "`" + f.Name + "`: " + e.Msg
	}
	return err
}
