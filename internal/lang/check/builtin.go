package check

import "slices"

// A builtin is a built-in function or method.
type builtin struct {
	name string
	op   Op
	Signature
	optional int // how many of the last parameters, all text, may be left out
}

func takes(kinds ...Kind) Signature {
	var s Signature
	for _, k := range kinds {
		s.Params = append(s.Params, k.Type())
	}
	return s
}

func (s Signature) gives(results ...Type) Signature {
	s.Results = results
	return s
}

var (
	aBool   = Bool.Type()
	anI64   = I64.Type()
	aText   = Text.Type()
	anError = Error.Type()
)

var functions = []builtin{
	{"print", Print, takes(anyValue), 0},
	{"eprint", Eprint, takes(anyValue), 0},
	{"hold", Hold, takes(Text), 0},
	{"error", NewError, takes(Text).gives(anError), 0},

	{"store.put", StorePut, takes(Text, Text), 0},
	{"store.get", StoreGet, takes(Text).gives(aText, anError), 0},
	{"store.delete", StoreDelete, takes(Text), 0},
	{"store.keys", StoreKeys, takes().gives(aText.Array()), 0},

	{"clock.now", Outside, takes().gives(Duration.Type()), 0},
	{"random.below", Outside, takes(anyInteger).gives(anyInteger.Type()), 0},
	{"env.get", Outside, takes(Text).gives(aText), 0},
	{"stdin.line", Outside, takes().gives(aText, anError), 0},
	{"stdin.read", Outside, takes().gives(aText, anError), 0},
	{"fs.read", Outside, takes(Text).gives(aText, anError), 0},

	{"test", Test, takes(Text, Body), 0},
	{"before_each", BeforeEach, takes(Body), 0},
	{"after_each", AfterEach, takes(Body), 0},
	{"assert_eq", AssertEq, takes(anyValue, anyValue, Text).gives(aBool), 1},
	{"assert_ne", AssertNe, takes(anyValue, anyValue, Text).gives(aBool), 1},
	{"assert_true", AssertTrue, takes(Bool, Text).gives(aBool), 1},
	{"assert_contains", AssertContains, takes(anyValue, anyValue, Text).gives(aBool), 1},
	{"assert_ok", AssertOK, takes(Error, Text).gives(aBool), 1},
	{"assert_err", AssertErr, takes(Error, Text, Text).gives(aBool), 2},
	{"assert_fault", AssertFault, takes(Body, Text, Text).gives(aBool), 2},
	{"fail", Fail, takes(Text).gives(aBool), 0},

	{"assert_false", AssertFalse, takes(Bool, Text).gives(aBool), 1},
	{"assert_match", AssertMatch, takes(Text, Text, Text).gives(aBool), 1},
	{"must", Must, takes(anyValue), 0},
}

// unlisted reports whether b leaves its name to programs: a binding may take it,
// and no refusal suggests it. Every built-in that is added must be unlisted, or it
// would break a binding of that name and change the refusals in users' transcripts.
func (b *builtin) unlisted() bool {
	return slices.Contains([]Op{AssertFalse, AssertMatch, Must, ToBytes, ToText}, b.op)
}

var (
	textMethods = []builtin{
		{"count", Count, takes().gives(anI64), 0},
		{"contains", Contains, takes(Text).gives(aBool), 0},
		{"startsWith", StartsWith, takes(Text).gives(aBool), 0},
		{"endsWith", EndsWith, takes(Text).gives(aBool), 0},
		{"split", Split, takes(Text).gives(aText.Array()), 0},
		{"trim", Trim, takes().gives(aText), 0},
		{"upper", Upper, takes().gives(aText), 0},
		{"lower", Lower, takes().gives(aText), 0},
		{"replace", Replace, takes(Text, Text).gives(aText), 0},
		{"slice", Slice, takes(anyInteger, anyInteger).gives(aText), 0},
		{"bytes", ToBytes, takes().gives(U8.Type().Array()), 0},
	}
	arrayMethods = []builtin{
		{"add", Add, takes(element), 0},
		{"count", Count, takes().gives(anI64), 0},
		{"contains", Contains, takes(element).gives(aBool), 0},
		{"remove", Remove, takes(anyInteger).gives(element.Type()), 0},
		{"slice", Slice, takes(anyInteger, anyInteger).gives(element.Type().Array()), 0},
		{"sort", Sort, takes(), 0},
		{"join", Join, takes(Text).gives(aText), 0},
	}
	byteMethods  = slices.Concat(arrayMethods, []builtin{{"text", ToText, takes().gives(aText), 0}})
	chestMethods = []builtin{
		{"has", Has, takes(Text).gives(aBool), 0},
		{"keys", Keys, takes().gives(aText.Array()), 0},
		{"count", Count, takes().gives(anI64), 0},
	}
	errorMethods = []builtin{{"message", Message, takes().gives(aText), 0}}
)

// methodsOf returns the methods of t. A field has those of any type that it may
// turn out to have, an array's first.
func methodsOf(t Type) []builtin {
	switch {
	case t == U8.Type().Array():
		return byteMethods
	case t.Rank > 0:
		return arrayMethods
	case t.Kind == Text:
		return textMethods
	case t.Kind == Chest:
		return chestMethods
	case t.Kind == Error:
		return errorMethods
	case t.Kind == Dynamic:
		return slices.Concat(byteMethods, textMethods, chestMethods, errorMethods)
	}
	return nil
}

func find(list []builtin, name string) *builtin {
	for i := range list {
		if list[i].name == name {
			return &list[i]
		}
	}
	return nil
}

// namesOf returns the names that a refusal may suggest.
func namesOf(list []builtin) []string {
	var names []string
	for _, b := range list {
		if !b.unlisted() && !slices.Contains(names, b.name) {
			names = append(names, b.name)
		}
	}
	return names
}

// Bindable reports whether a Go function may take this name: it may stand in for
// a built-in with a dotted name, but not for one such as print.
func Bindable(name string) bool {
	b := find(functions, name)
	return b == nil || b.unlisted() || b.op == Outside || StorePut <= b.op && b.op <= StoreKeys
}
