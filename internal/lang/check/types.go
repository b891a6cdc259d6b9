package check

import (
	"slices"
	"strings"
)

// A Kind is a type that needs no brackets.
type Kind uint8

// The kinds. Those up to Handle can be written in a program.
const (
	Invalid Kind = iota // of what has been refused, and of a call with no single result
	Bool
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	F64
	Duration
	Text
	Chest
	Error
	Handle // an opaque Go value

	Dynamic      // a chest's field, or a part of one: its type is known only at run time
	UntypedInt   // a whole number that has no type yet; in a Program, not below zero
	UntypedNeg   // in a Program, a whole number below zero that has no type yet
	UntypedFloat // a fraction that has no type yet
	Body         // fn() { }

	open // an array literal or arithmetic that waits for its place to give it a type

	// What the parameters of built-ins ask for.
	anyValue
	anyInteger
	element // of the receiver
)

func (k Kind) String() string {
	names := [...]string{
		"void", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f64", "duration", "text", "chest", "error", "handle",
		"field", "number", "negative", "fraction", "fn", "open", "value", "integer", "element",
	}
	return names[k]
}

// IsInteger reports whether k is one of i8 to u64.
func (k Kind) IsInteger() bool { return I8 <= k && k <= U64 }

// IsUnsigned reports whether k is one of u8 to u64.
func (k Kind) IsUnsigned() bool { return U8 <= k && k <= U64 }

// Width returns how many bits an integer or a duration has.
func (k Kind) Width() uint {
	if k.IsInteger() {
		return 8 << ((k - I8) % 4)
	}
	return 64
}

// Type returns the type of one value of kind k.
func (k Kind) Type() Type { return Type{Kind: k} }

// A Type is a Kind inside Rank levels of array.
type Type struct {
	Kind Kind
	Rank uint8
}

// ParseType reads what String gives for the type of a value, such as "u64[]".
// Any other text is Invalid.
func ParseType(name string) Type {
	base := strings.TrimRight(name, "[]")
	for k := Bool; k <= UntypedFloat; k++ {
		if k.String() == base {
			return Type{k, uint8((len(name) - len(base)) / 2)}
		}
	}
	return Type{}
}

func (t Type) String() string { return t.Kind.String() + strings.Repeat("[]", int(t.Rank)) }

// Is reports whether t is k itself, and no array of it.
func (t Type) Is(k Kind) bool { return t == Type{Kind: k} }

// Elem returns the type of an array's elements.
func (t Type) Elem() Type { return Type{t.Kind, t.Rank - 1} }

// Array returns the type of an array of t.
func (t Type) Array() Type { return Type{t.Kind, t.Rank + 1} }

// IsScalar reports whether a value of t is 64 bits and refers to nothing.
func (t Type) IsScalar() bool { return t.Rank == 0 && Bool <= t.Kind && t.Kind <= Duration }

func (t Type) isInteger() bool { return t.Rank == 0 && t.Kind.IsInteger() }
func (t Type) isNumber() bool  { return t.isInteger() || t.Is(F64) }
func (t Type) isUntyped() bool { return t.Is(UntypedInt) || t.Is(UntypedFloat) }

// isLoose reports whether a value of t takes its type from its place.
func (t Type) isLoose() bool { return t.isUntyped() || t.Is(Dynamic) || t.Is(open) }

// A Signature is the type of a function.
type Signature struct {
	Params, Results []Type
	Variadic        bool // a call may list the elements of the last parameter one by one
}

// Equal reports whether two functions have the same types. Variadic does not count,
// as such a function also takes an array.
func (s *Signature) Equal(other *Signature) bool {
	return slices.Equal(s.Params, other.Params) && slices.Equal(s.Results, other.Results)
}

func (s *Signature) String() string {
	results := "void"
	if len(s.Results) > 0 {
		results = typeList(s.Results)
	}
	return "(" + typeList(s.Params) + ") giving " + results
}

func typeList(types []Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}
