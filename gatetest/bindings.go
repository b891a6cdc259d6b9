package gatetest

import "github.com/trigate/trigate/internal/runtime/tri"

// Bindings are the Go functions that one case's .tri code may call. [Tri] hands a
// new set to its Bind for each case, which must declare the same names and types
// every time: a file is checked against them once, before it runs.
//
// Integers, floats, bool, string, [time.Duration], error and slices map to their
// like, int to i64. Structs, pointers to them and maps with string keys map to
// chest; a field is named by its tag `tri:"name"`, else by its Go name with the
// first letter lowered. Values are copied, so neither side sees what the other
// does to them later, but an error goes back to Go as the same value, as does a
// type declared with [Bindings.Handle]. A type that cannot be mapped fails the case,
// with the name of its binding.
//
// A named type maps as the type under it, and the fields of an embedded struct stand
// beside the others. On the way to Go a field's name matches in any letter case, a missing
// field is zero, an integer fills any number type that it fits, and a field with nowhere
// to go is a fault. In .tri, == compares the messages of errors, and the fields of two Go
// errors of one type.
//
// A copy must not make two values equal that differ. So these need a handle: a channel, a
// function, an interface with methods, a struct with an unexported or shadowed field, a value
// that its text form does not bring back, and a nil pointer unless it is a field, points to a
// struct or stands beside an error. A nil slice or map is empty and equals [] or {}, but not an
// empty one from Go, and it goes back to Go as nil. Structs of two types differ if each came in
// an any. A tape keeps neither difference. A copy does drop any other Go type, and the name of
// a time's zone.
type Bindings struct{ set *tri.Bindings }

// Func binds fn, which may be any Go function, to a dotted name such as
// "queue.push". With the path of a module's function, such as "a.net.send", it
// stands in for that function wherever it is called, and must have its types.
//
// A leading [context.Context] parameter is the case's, which ends at its time-out;
// a function that has not returned by then is abandoned. A trailing error is the
// call's last result, unless it comes from [Hold] and so ends the case as a hold.
// A panic is a fault of the case.
func (b *Bindings) Func(name string, fn any) { b.set.Add(name, fn, false) }

// Outside is Func for a function whose answer comes from outside the test, such
// as a server's. A tape records its calls, and a replay answers them without it.
func (b *Bindings) Outside(name string, fn any) { b.set.Add(name, fn, true) }

// Handle declares the type of sample opaque, for every function of the set:
//
//	b.Handle((*url.URL)(nil))
//	b.Handle(time.Time{})
//	b.Handle((*io.Reader)(nil)) // an interface is named by a pointer to it
//
// In .tri such a value has the type handle. It goes back to Go as the same value, also from
// an array or a chest. A parameter takes a handle of its own Go type or, if it is an interface,
// one that implements it; any other is a fault. It is a fault too to compare two Go types, or one
// that Go cannot. text(h) gives only the type, as in handle(*url.URL).
func (b *Bindings) Handle(sample any) { b.set.Handle(sample) }

// Cleanup registers f to run when the case ends, in whatever way, and before
// those that were registered earlier.
func (b *Bindings) Cleanup(f func()) { b.set.Cleanup(f) }

// bind adapts the Bind of a Tri to the embedded runtime.
func bind(f func(*Bindings)) func(*tri.Bindings) {
	if f == nil {
		return nil
	}
	return func(set *tri.Bindings) { f(&Bindings{set}) }
}
