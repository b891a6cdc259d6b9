package literal

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// A Kind is the shape of a Value.
type Kind uint8

// The shapes of literal. The zero Value is an empty chest.
const (
	Chest Kind = iota
	Array
	Text
	Int
	Float
	Duration
	Bool
	None
)

// A Value is a parsed literal. A number has no type yet: it takes the one that
// its field declares or its use asks for.
type Value struct {
	Kind   Kind
	Neg    bool // an Int, Float or Duration below zero
	Pos    Pos
	Bits   uint64  // the magnitude of a number or duration, as in Token; 1 for true
	Text   string  // the content of a Text
	Fields []Field // the fields of a Chest, or the nameless elements of an Array
}

// A Field is one entry of a chest or an array.
type Field struct {
	Name  string
	Type  string // as declared, such as "u64[]", and checked against Value; "" if left out
	Pos   Pos    // of the name
	Value Value
}

// Field returns the chest's field of that name, or nil.
func (v *Value) Field(name string) *Field {
	for i := range v.Fields {
		if v.Fields[i].Name == name {
			return &v.Fields[i]
		}
	}
	return nil
}

// Int64 returns an Int or a Duration that is known to fit.
func (v *Value) Int64() int64 {
	if v.Neg {
		return -int64(v.Bits)
	}
	return int64(v.Bits)
}

// Float64 returns a Float or an Int.
func (v *Value) Float64() float64 {
	f := math.Float64frombits(v.Bits)
	if v.Kind == Int {
		f = float64(v.Bits)
	}
	if v.Neg {
		return -f
	}
	return f
}

// Scalar returns a value that is no array or chest as plain text, the way a
// command line or an environment takes it.
func (v *Value) Scalar() (text string, ok bool) {
	switch v.Kind {
	case Text:
		return v.Text, true
	case Int:
		if v.Neg {
			return "-" + strconv.FormatUint(v.Bits, 10), true
		}
		return strconv.FormatUint(v.Bits, 10), true
	case Float:
		return strconv.FormatFloat(v.Float64(), 'g', -1, 64), true
	case Duration:
		return time.Duration(v.Int64()).String(), true
	case Bool:
		return strconv.FormatBool(v.Bits == 1), true
	default:
		return "", false
	}
}

// Describe names v for a message of the form "found X, want Y".
func (v *Value) Describe() string {
	switch v.Kind {
	case Chest:
		return "a chest"
	case Array:
		return "an array"
	case None:
		return "none"
	case Text:
		return "text"
	default:
		text, _ := v.Scalar()
		if v.Kind == Float && !strings.ContainsAny(text, ".e") {
			text += ".0" // or 1e3 would be "found 1000, want u64"
		}
		return text
	}
}

// Check returns an *Error unless v can be read as typ, such as "u16" or "text[]".
func (v *Value) Check(typ string) error {
	if elem, ok := strings.CutSuffix(typ, "[]"); ok && v.Kind == Array {
		for i := range v.Fields {
			if err := v.Fields[i].Value.Check(elem); err != nil {
				return err
			}
		}
		return nil
	}
	width, integer := intWidth(typ)
	switch {
	case v.Kind == Int && integer && !v.fits(typ[0] == 'i', width):
		return v.Pos.Errorf("%s does not fit in %s", v.Describe(), typ)
	case v.Kind == Int && typ == "duration":
		return v.Pos.Errorf("found %s, want duration: add a unit, as in %[1]ss", v.Describe())
	case v.Kind == Int && (integer || typ == "f64"), typ == kindTypes[v.Kind]:
		return nil
	}
	return v.Pos.Errorf("found %s, want %s", v.Describe(), typ)
}

// kindTypes has the type of each kind of literal that has only one.
var kindTypes = [...]string{Chest: "chest", Text: "text", Float: "f64", Duration: "duration", Bool: "bool", None: "error"}

func (v *Value) fits(signed bool, width int) bool {
	switch {
	case !signed:
		return !v.Neg && v.Bits>>width == 0
	case v.Neg:
		return v.Bits <= 1<<(width-1)
	default:
		return v.Bits < 1<<(width-1)
	}
}

func intWidth(typ string) (width int, ok bool) {
	switch typ {
	case "i8", "u8":
		return 8, true
	case "i16", "u16":
		return 16, true
	case "i32", "u32":
		return 32, true
	case "i64", "u64":
		return 64, true
	}
	return 0, false
}

// IsType reports whether name is one of the types that need no brackets.
func IsType(name string) bool {
	switch name {
	case "bool", "f64", "text", "duration", "chest", "error":
		return true
	}
	_, ok := intWidth(name)
	return ok
}
