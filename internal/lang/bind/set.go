// Package bind lets .tri code call Go functions: it maps their types to the
// language's, and copies values to and fro. Of ours, it imports interp and what
// interp imports.
package bind

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/verdict"
)

// A Set is the Go functions of one case. The zero Set is empty.
type Set struct {
	funcs map[string]*function
}

type function struct {
	check.Signature
	fn              reflect.Value
	params, results []*mapping
	takesContext    bool
	outside         bool
}

// Add binds fn, which may be any Go function, to a dotted name.
func (s *Set) Add(name string, fn any, outside bool) error {
	f := &function{fn: reflect.ValueOf(fn), outside: outside}
	err := checkName(name)
	switch {
	case err != nil:
	case s.funcs[name] != nil:
		err = errors.New("the name is bound twice")
	case f.fn.Kind() != reflect.Func || f.fn.IsNil():
		err = fmt.Errorf("found %T, want a function that is not nil", fn)
	default:
		err = f.mapTypes()
	}
	if err != nil {
		return fmt.Errorf("binding %q: %w", name, err)
	}
	if s.funcs == nil {
		s.funcs = map[string]*function{}
	}
	s.funcs[name] = f
	return nil
}

func checkName(name string) error {
	for part := range strings.SplitSeq(name, ".") {
		if t := literal.NewScanner(part).Next(); t.Kind != literal.Ident || t.Text != part {
			return errors.New(`want names parted by dots, such as "queue.push"`)
		}
	}
	if first, _, _ := strings.Cut(name, "."); syntax.IsReserved(first) || !check.Bindable(name) {
		return fmt.Errorf("`%s` is a word of the language", first)
	}
	return nil
}

func (f *function) mapTypes() error {
	t, known := f.fn.Type(), mappings{}
	for i := range t.NumIn() {
		if i == 0 && t.In(i) == reflect.TypeFor[context.Context]() {
			f.takesContext = true
			continue
		}
		m, err := known.of(t.In(i))
		if err != nil {
			return fmt.Errorf("parameter %d: %w", i+1, err)
		}
		f.params, f.Params = append(f.params, m), append(f.Params, m.static())
	}
	for i := range t.NumOut() {
		m, err := known.of(t.Out(i))
		if err != nil {
			return fmt.Errorf("result %d: %w", i+1, err)
		}
		f.results, f.Results = append(f.results, m), append(f.Results, m.static())
	}
	return nil
}

// Signatures returns the type of each function, by name.
func (s *Set) Signatures() map[string]*check.Signature {
	all := make(map[string]*check.Signature, len(s.funcs))
	for name, f := range s.funcs {
		all[name] = &f.Signature
	}
	return all
}

// IsOutside reports whether a function's calls are outside reads.
func (s *Set) IsOutside(name string) bool { return s.funcs[name].outside }

// Call calls a function, on the caller's goroutine.
func (s *Set) Call(ctx context.Context, name string, args []interp.Datum) (answer interp.Answer) {
	defer func() {
		if p := recover(); p != nil {
			cause := fmt.Sprintf("%s panicked: %v", name, p)
			answer = interp.Answer{Fault: diag.Host, Cause: cause, Note: cause + "\n" + string(debug.Stack())}
		}
	}()
	answer, err := s.funcs[name].call(ctx, args)
	if err != nil {
		code := diag.WrongType
		if errors.Is(err, errTooDeep) {
			code = diag.Depth
		}
		answer = interp.Answer{Fault: code, Cause: name + ": " + err.Error()}
	}
	return answer
}

func (f *function) call(ctx context.Context, args []interp.Datum) (answer interp.Answer, err error) {
	var in []reflect.Value
	if f.takesContext {
		in = append(in, reflect.ValueOf(ctx))
	}
	for i, m := range f.params {
		arg := reflect.New(m.goType).Elem()
		if err := m.fill(arg, &args[i]); err != nil {
			return answer, fmt.Errorf("argument %d: %w", i+1, err)
		}
		in = append(in, arg)
	}
	invoke := f.fn.Call
	if f.fn.Type().IsVariadic() {
		invoke = f.fn.CallSlice
	}
	out := invoke(in)
	if last := len(out) - 1; last >= 0 && f.results[last].shape == anError {
		trailing, _ := reflect.TypeAssert[error](out[last])
		if answer.Cause, answer.Hold = verdict.Held(trailing); answer.Hold {
			return answer, nil
		}
	}
	answer.Values = make([]interp.Datum, len(out))
	for i, m := range f.results {
		if answer.Values[i], err = m.datum(out[i], 0); err != nil {
			return answer, fmt.Errorf("result %d: %w", i+1, err)
		}
	}
	return answer, nil
}
