// Package bind lets .tri code call Go functions: it maps their types to the
// language's, and copies values between them.
package bind

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A Set is the Go functions of one case. The zero Set is empty.
type Set struct {
	funcs   map[string]*function
	handles map[reflect.Type]bool
}

type function struct {
	check.Signature
	fn              reflect.Value
	params, results []*mapping
	takesContext    bool
	outside         bool
}

// Add binds fn, which may be any Go function, to a dotted name. Its types are
// left to Resolve, as a handle may be declared after a function that uses it.
func (s *Set) Add(name string, fn any, outside bool) error {
	f := &function{fn: reflect.ValueOf(fn), outside: outside}
	if err := checkName(name); err != nil {
		return fmt.Errorf("binding %q: %w", name, err)
	}
	if s.funcs[name] != nil {
		return fmt.Errorf("binding %q: the name is bound twice", name)
	}
	if f.fn.Kind() != reflect.Func || f.fn.IsNil() {
		return fmt.Errorf("binding %q: found %T, want a function that is not nil", name, fn)
	}
	if s.funcs == nil {
		s.funcs = map[string]*function{}
	}
	s.funcs[name] = f
	return nil
}

// Handle declares the type of sample opaque. For an interface, sample is a pointer to it.
func (s *Set) Handle(sample any) error {
	t := reflect.TypeOf(sample)
	if t == nil {
		return errors.New("Handle: found nil, which has no type; write a typed one, such as (*url.URL)(nil)")
	}
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Interface {
		t = t.Elem()
	}
	if predeclared := t.PkgPath() == "" && t.Name() != ""; predeclared || t == reflect.TypeFor[any]() {
		return fmt.Errorf("Handle: the Go type %s has its own type in .tri, and cannot be a handle", t)
	}
	if s.handles == nil {
		s.handles = map[reflect.Type]bool{}
	}
	s.handles[t] = true
	return nil
}

// Resolve maps the types of all the functions. It must succeed before the set is used.
func (s *Set) Resolve() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(s.funcs)) {
		f := s.funcs[name]
		if err := f.mapTypes(mapper{handles: s.handles, outside: f.outside}); err != nil {
			errs = append(errs, fmt.Errorf("binding %q: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func checkName(name string) error {
	for part := range strings.SplitSeq(name, ".") {
		if t := literal.NewScanner(part).Next(); t.Kind != literal.Ident || t.Text != part {
			return errors.New(`want names separated by dots, such as "queue.push"`)
		}
	}
	if first, _, _ := strings.Cut(name, "."); syntax.IsReserved(first) || !check.Bindable(name) {
		return fmt.Errorf("`%s` is a word of the language", first)
	}
	return nil
}

func (f *function) mapTypes(p mapper) error {
	t := f.fn.Type()
	f.Variadic, p.inward = t.IsVariadic(), true
	for i := range t.NumIn() {
		if i == 0 && t.In(i) == reflect.TypeFor[context.Context]() {
			f.takesContext = true
			continue
		}
		m, err := p.mapType(t.In(i))
		if err != nil {
			return fmt.Errorf("parameter %d: %w", i+1, f.withRemedy(err, t.In(i)))
		}
		f.params, f.Params = append(f.params, m), append(f.Params, m.static())
	}
	p.inward = false
	for i := range t.NumOut() {
		m, err := p.mapType(t.Out(i))
		if err != nil {
			return fmt.Errorf("result %d: %w", i+1, f.withRemedy(err, t.Out(i)))
		}
		f.results, f.Results = append(f.results, m), append(f.Results, m.static())
	}
	return nil
}

// withRemedy says how to declare t a handle, if that would fix err.
func (f *function) withRemedy(err error, t reflect.Type) error {
	if f.outside || (!errors.As(err, new(unmappableError)) && !errors.As(err, new(lossError))) {
		return err
	}
	if found := (lossError{}); errors.As(err, &found) {
		t = found.goType
	}
	for t.Kind() == reflect.Slice && t.Name() == "" { // an array of handles is of more use than a handle of a slice
		t = t.Elem()
	}
	sample := fmt.Sprintf("*new(%s)", t)
	switch {
	case t.Kind() == reflect.Interface:
		sample = fmt.Sprintf("(*%s)(nil)", t)
	case t.Kind() == reflect.Struct:
		sample = t.String() + "{}"
	case canBeNil(t):
		sample = fmt.Sprintf("(%s)(nil)", t)
	}
	return fmt.Errorf("%w; to pass it as an opaque handle, declare b.Handle(%s)", err, sample)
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
			// The stack differs from build to build, so it goes into the report and not
			// the output.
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
	if f.Variadic { // the checker has gathered the last arguments into one array
		invoke = f.fn.CallSlice
	}
	out := invoke(in)
	// Before any result is copied: beside a hold, the others need not be valid.
	var trailing error
	if last := len(out) - 1; last >= 0 && f.results[last].shape == anError {
		trailing, _ = reflect.TypeAssert[error](out[last])
		if cause, held := verdict.Held(trailing); held {
			return interp.Answer{Hold: true, Cause: cause}, nil
		}
	}
	answer.Values = make([]interp.Datum, len(out))
	for i, m := range f.results {
		if trailing != nil && m.shape == aPointer && out[i].IsNil() { // the error tells it from the zero value
			answer.Values[i] = m.zero()
			continue
		}
		answer.Values[i], err = m.datum(out[i], 0)
		if err != nil {
			return answer, fmt.Errorf("result %d: %w", i+1, f.withRemedy(err, m.goType))
		}
	}
	return answer, nil
}
