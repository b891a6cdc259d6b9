package interp

import (
	"errors"
	"math"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/literal"
)

// A Datum is an exact copy of a value, which but for Go shares nothing that can
// change. Its Type can be stored by String and read back by check.ParseType.
type Datum struct {
	Name string // if it is a field of a chest
	Type check.Type

	// Bits is a scalar: a signed integer or a duration sign-extended, an f64 as
	// math.Float64bits, true as 1. It is 1 for an error, and 0 for none.
	Bits  uint64
	Text  string   // text, which may be any bytes, or an error's message
	Words []uint64 // the elements of an array of scalars, each as Bits
	Items []Datum  // the elements of any other array, or the fields of a chest

	// Go is the value of a handle, the error itself, or the *Origin of an array or a chest. It cannot be stored.
	Go any
}

const datumSize = 112

// TextDatum returns s as a datum.
func TextDatum(s string) Datum { return Datum{Type: check.Text.Type(), Text: s} }

// ErrorDatum returns err as an error, or none.
func ErrorDatum(err error) Datum {
	if err == nil {
		return Datum{Type: check.Error.Type()}
	}
	return Datum{Type: check.Error.Type(), Bits: 1, Text: err.Error(), Go: err}
}

// Len returns how many elements an array has.
func (d *Datum) Len() int { return len(d.Words) + len(d.Items) }

// At returns an element of an array.
func (d *Datum) At(i int) Datum {
	if len(d.Words) > 0 {
		return Datum{Type: d.Type.Elem(), Bits: d.Words[i]}
	}
	return d.Items[i]
}

// Whole returns a whole number of any type, and whether it is below zero.
func (d *Datum) Whole() (bits uint64, negative, ok bool) {
	return d.Bits, scalar(d.Type.Kind, d.Bits).negative(), d.Type.Rank == 0 && isWhole(d.Type.Kind)
}

// Float returns a number of any type.
func (d *Datum) Float() (f float64, ok bool) {
	return scalar(d.Type.Kind, d.Bits).float(), d.Type.Rank == 0 && isNumber(d.Type.Kind)
}

// String returns a datum that came from a case as a diagnostic shows it.
func (d *Datum) String() string {
	if !d.isA(check.Dynamic.Type(), 0) {
		return "a malformed " + d.Type.String()
	}
	// Rendering needs a machine, and this one has no limits and no context.
	m := machine{meter: meter{allowance: unbounded}, budget: math.MaxInt}
	v, _ := m.load(d) // which fails only for want of memory or time
	return show(v)
}

func (m *machine) export(v value, depth int) (d Datum, err error) {
	d.Type = v.typ()
	if depth >= literal.MaxDepth && (d.Type.Rank > 0 || d.Type.Is(check.Chest)) {
		return d, tooDeep()
	}
	switch ref := v.ref.(type) {
	case *text:
		d.Text = ref.s
	case *failure:
		if ref.err == nil { // kept, so that Go gets the same value each time
			ref.err = errors.New(ref.s)
		}
		d.Bits, d.Text, d.Go = 1, ref.s, ref.err
	case *handle:
		d.Go = ref.value
	case *chest:
		d.Items, err = m.exportAll(len(ref.fields), depth+1, func(i int) field { return ref.fields[i] })
	case *array:
		err = m.spendEach(len(ref.words), wordSize)
		if err == nil {
			d.Words = slices.Clone(ref.words)
			d.Items, err = m.exportAll(len(ref.items), depth+1, func(i int) field { return field{value: ref.items[i]} })
		}
	default:
		d.Bits = v.bits
	}
	if origin := v.origin(); origin != nil {
		d.Go = origin
	}
	return d, err
}

func (m *machine) exportAll(n, depth int, item func(int) field) ([]Datum, error) {
	if err := m.spendEach(n, datumSize); err != nil || n == 0 {
		return nil, err
	}
	list := make([]Datum, n)
	for i := range list {
		f := item(i)
		d, err := m.export(f.value, depth)
		if err != nil {
			return nil, err
		}
		list[i], list[i].Name = d, f.name
	}
	return list, nil
}

// isA reports whether d is a sound value of type t. A datum may come from a file.
func (d *Datum) isA(t check.Type, depth int) bool {
	isNone := d.Type.Is(check.Error) && d.Bits == 0
	fitsType := d.Type == t || t.Is(check.Dynamic) || t.Is(check.Handle) && isNone
	if !fitsType || d.Type.Kind == check.Invalid || d.Type.Kind > check.UntypedFloat {
		return false
	}
	inner := check.Dynamic.Type()
	switch {
	case d.Type.Is(check.Handle):
		return d.Go != nil
	case d.Type.Rank == 0 && d.Type.Kind != check.Chest:
		return d.Type.Kind != check.Dynamic && isSound(d.Type.Kind, d.Bits)
	// Only a single number can be untyped. An array of them is an array of fields.
	case depth >= literal.MaxDepth, isUntyped(d.Type.Kind):
		return false
	case d.Type.Rank > 0:
		inner = d.Type.Elem()
	}
	if inner.IsScalar() {
		return len(d.Items) == 0 && !slices.ContainsFunc(d.Words, func(w uint64) bool { return !isSound(inner.Kind, w) })
	}
	return len(d.Words) == 0 && !slices.ContainsFunc(d.Items, func(item Datum) bool { return !item.isA(inner, depth+1) })
}

func isSound(k check.Kind, bits uint64) bool {
	if k.IsInteger() {
		return fits(bits, scalar(k, bits).negative(), k)
	}
	return bits <= 1 || k != check.Bool && k != check.Error
}

// load makes a value of a sound datum.
func (m *machine) load(d *Datum) (value, error) {
	switch {
	case d.Type.Rank > 0:
		return m.loadArray(d)
	case d.Type.Kind == check.Chest:
		return m.loadChest(d)
	case d.Type.Kind == check.Text:
		return m.newText(d.Text)
	case d.Type.Kind == check.Error && d.Bits == 1:
		cause, _ := d.Go.(error)
		return m.newFailure(d.Text, cause)
	case d.Type.Kind == check.Handle:
		return value{ref: &handle{value: d.Go}}, m.spend(listSize)
	}
	return scalar(d.Type.Kind, d.Bits), nil
}

func (m *machine) loadArray(d *Datum) (value, error) {
	a, err := m.newArray(d.Type.Elem(), d.Len())
	if err != nil {
		return value{}, err
	}
	a.words = append(a.words, d.Words...)
	a.origin, _ = d.Go.(*Origin)
	for i := 0; i < len(d.Items) && err == nil; i++ {
		var v value
		v, err = m.load(&d.Items[i])
		a.items = append(a.items, v)
	}
	return value{ref: a}, err
}

func (m *machine) loadChest(d *Datum) (value, error) {
	c, err := m.newChest(len(d.Items))
	c.origin, _ = d.Go.(*Origin)
	for i := 0; i < len(d.Items) && err == nil; i++ {
		var v value
		v, err = m.load(&d.Items[i])
		if err == nil && c.find(d.Items[i].Name) < 0 { // an edited tape may name a field twice
			err = m.addField(c, d.Items[i].Name, v)
		}
	}
	return value{ref: c}, err
}
