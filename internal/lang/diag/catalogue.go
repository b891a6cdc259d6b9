// Package diag is the catalogue of the .tri language's refusals and faults, and
// the form in which they are printed. Users keep these lines in transcripts, so
// their wording does not change.
package diag

// A Code names a rule of the language.
type Code string

// The rules that a refusal can name.
const (
	BadToken        Code = "L.token"
	Unsuffixed      Code = "L.int-unsuffixed"
	OutOfRange      Code = "L.range"
	BadSyntax       Code = "S.syntax"
	LateHeader      Code = "S.header"
	Limit           Code = "S.limit"
	Misplaced       Code = "S.placement"
	Unused          Code = "S.unused"
	Unknown         Code = "N.unknown"
	Duplicate       Code = "N.duplicate"
	WrongUse        Code = "N.use"
	Mismatch        Code = "T.mismatch"
	BadOperator     Code = "T.operator"
	BadCount        Code = "T.count"
	NoMember        Code = "T.member"
	UntypedField    Code = "T.field-untyped"
	BadConversion   Code = "T.convert"
	BadConstant     Code = "T.constant"
	NoResult        Code = "T.return"
	BadMain         Code = "M.signature"
	NothingToRun    Code = "M.missing"
	MissingArgument Code = "A.missing"
	ExtraArgument   Code = "A.extra"
	ArgumentType    Code = "A.type"
)

// The rules that a fault can name.
const (
	Assert    Code = "S.assert"
	Invariant Code = "S.invariant"
	TestBlock Code = "S.test"
	Must      Code = "S.must"
	Overflow  Code = "R.overflow"
	Divide    Code = "R.divide"
	Bounds    Code = "R.bounds"
	WrongType Code = "R.type"
	Depth     Code = "R.depth"
	Host      Code = "R.host"
)

// A Rule is one entry of the catalogue.
type Rule struct {
	Code  Code
	Class string // of a fault; "" for a refusal
	Help  string
}

// Catalogue returns every rule, in the manual's order.
func Catalogue() []Rule {
	return []Rule{
		{BadToken, "", "a file is UTF-8 text made of names, numbers, quoted text and operators"},
		{Unsuffixed, "", "a bare number has no unit, so write a duration with one, such as `90s` or `250ms`"},
		{OutOfRange, "", "a number takes the type of its destination or of the other operand, else `i64` or `f64`, and must fit it"},
		{BadSyntax, "", "a statement ends at a new line or `;`, a condition stands in `( )` and a body in `{ }`"},
		{LateHeader, "", "a file has one header, before its first statement; start a comment with `# {`"},
		{Limit, "", "split what is too large or too deep into named parts"},
		{Misplaced, "", "`break` and `continue` stand in a loop, `return` in a function, functions and invariants at the top level, and `fn` in the call of a test built-in"},
		{Unused, "", "only a call that has an effect can stand alone; assert, assign or print any other value"},
		{Unknown, "", "a name is a variable, a function of this file, a built-in, a binding or a module's path"},
		{Duplicate, "", "a name is declared once in its block, and a field once in its chest"},
		{WrongUse, "", "a function can only be called, and only a variable, an element or a field can be assigned"},
		{Mismatch, "", "no value changes its type by itself; convert it with `T(x)`"},
		{BadOperator, "", "numbers have arithmetic, durations `+`, `-` and scaling by an integer, and text `+`; only these have an order"},
		{BadCount, "", "give as many values as are asked for; `_` drops a result"},
		{NoMember, "", "only a chest has fields, only an array has elements, and each type has its own methods"},
		{UntypedField, "", "a field is read as the type that its place asks for; name one, as in `u64(c.size)`"},
		{BadConversion, "", "`T(x)` converts between numbers, between integers and durations, and from or to text"},
		{BadConstant, "", "arithmetic on literals is done before the program runs, and must have a result"},
		{NoResult, "", "every way through a function with a result ends in `return`"},
		{BadMain, "", "main is `bool main(...)`, `void main(...)`, `text main(text[] argv)` or `i64 main(text[] argv)`; a source test has the first"},
		{NothingToRun, "", "a program has a `main` or top-level statements"},
		{MissingArgument, "", "each parameter of `main` is filled from the field of that name in the case's `arguments`"},
		{ExtraArgument, "", "each field of a case's `arguments` fills the parameter of `main` with that name"},
		{ArgumentType, "", "an argument has the type of its parameter, or is a literal that fits that type"},

		{Assert, "contract", "`assert (expr, \"name\")`"},
		{Invariant, "contract", "`invariant (expr, \"name\")`"},
		{TestBlock, "contract", "`test(\"name\", fn() { })` has a name of its own, and stands outside fixtures"},
		{Must, "contract", "`must(call)` gives a call's other results only if its error is `none`"},
		{Overflow, "overflow", "a result must fit its type; no number wraps around"},
		{Divide, "divide", "the divisor of an integer or a duration must not be zero"},
		{Bounds, "bounds", "an index runs from 0 to `count() - 1`, and `has` says whether a chest has a field"},
		{WrongType, "type", "a value must be of the type that its place asks for"},
		{Depth, "depth", "calls nest 10,000 deep at most, values and test blocks 200"},
		{Host, "host", "a bound Go function reports trouble by its trailing `error`, not by a panic"},
	}
}

// Rule returns c's entry in the catalogue.
func (c Code) Rule() Rule {
	for _, rule := range Catalogue() {
		if rule.Code == c {
			return rule
		}
	}
	return Rule{Code: c}
}

// HelpLine returns the line that closes a diagnostic, without its newline.
func (c Code) HelpLine() string { return "help: " + string(c) + ": " + c.Rule().Help }
