// Package check resolves the names and types of a .tri file and of the modules
// that it reaches. Its result is a Program: a smaller tree than the syntax, in
// which every value has its type and every conversion is spelled out.
package check

import (
	"go/constant"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A Program is a file that passed, with its modules.
type Program struct {
	Loads   []*Func // the top-level statements of each file, in the order to run them: the entry file's last
	Main    *Func   // nil if there is none
	Argv    bool    // Main's one parameter takes the command line, unless an argument has its name
	Globals []*Var
}

// A Func is a function, the body of an fn, or a file's top level.
type Func struct {
	Name string // as a fault's trace shows it
	File *syntax.File
	At   syntax.Span
	Signature
	Args     []*Var
	Captures []*Var // the variables of enclosing functions that an fn uses
	Body     []Stmt
}

// A Var is a variable.
type Var struct {
	Name     string
	Type     Type
	At       syntax.Span
	Global   bool
	Index    int  // of a global, in Program.Globals
	Captured bool // an fn uses it, and may outlive its block
	Assigned bool // after its declaration

	owner   *Func
	reached bool // the top level has come past a global's declaration
	reads   int
}

// IsRead reports whether any expression of the program uses the variable's value.
func (v *Var) IsRead() bool { return v.reads > 0 }

// An Expr is Op applied to Args.
type Expr struct {
	Op       Op
	Operator Operator // of Arith and Compare
	Type     Type
	At       syntax.Span
	Args     []*Expr

	Bits    uint64 // of a Const
	Text    string // of a TextConst; the path of a Host or Outside call
	Var     *Var   // of a Load
	Func    *Func  // of a Call or a Closure
	Results []Type // of any call

	exact constant.Value // of a Const that has no type yet
}

// An Op says what an Expr does.
type Op uint8

// The operations. A boxed operand is one of type Dynamic.
const (
	Const     Op = iota + 1 // a scalar, or none
	TextConst               // Text
	Load                    // Var
	Arith                   // on one or two operands of Type; of a shift, and of a duration's * and /, the second is an i64
	Compare                 // two operands of one type
	Not
	And
	Or
	Box         // makes its operand Dynamic
	Read        // takes a boxed operand as Type, or faults
	ReadInteger // takes a boxed integer of any type as an i64, or faults
	Convert     // T(x), of a scalar or a boxed operand
	MakeArray   // of Args; if Type is Dynamic, so are they
	MakeChest   // of Args: a name, a boxed value, a name, ...
	Index       // an array of known type, by any integer
	Get         // a boxed chest or array, by a boxed name or index
	Closure     // Func
	Call        // Func
	Host        // a bound Go function, on boxed operands
	Outside     // an outside read that is built in, on boxed operands
	Watch       // its operand, which a failed assert shows
	Must        // the results of its operand, a call, but for the last: an error, which faults
	Spread      // its boxed operand if that is an array, else an array of just that

	// The built-ins, on boxed operands of which a method's receiver is the first.
	Concat
	Render
	NewError
	Print
	Eprint
	Hold
	StorePut
	StoreGet
	StoreDelete
	StoreKeys
	Test
	BeforeEach
	AfterEach
	AssertEq
	AssertNe
	AssertTrue
	AssertFalse
	AssertMatch
	AssertContains
	AssertOK
	AssertErr
	AssertFault
	Fail
	Count
	Contains
	Slice
	StartsWith
	EndsWith
	Split
	Trim
	Upper
	Lower
	Replace
	ToBytes
	ToText
	Add
	Remove
	Sort
	Join
	Has
	Keys
	Message
)

// An Operator is the operator of an Arith or a Compare.
type Operator uint8

// The operators.
const (
	Plus Operator = iota
	Minus
	Times
	Quo
	Rem
	Shl
	Shr
	BitAnd
	BitOr
	BitXor
	Negate
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
)

func (op Operator) String() string {
	return [...]string{"+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "-", "==", "!=", "<", "<=", ">", ">="}[op]
}

// A Stmt is one of the statement types below.
type Stmt interface{ isStmt() }

type stmt struct{}

func (stmt) isStmt() {}

// The statements.
type (
	// A Line says that a statement of the source starts here.
	Line struct {
		stmt
		Line int
	}
	// A Declare brings local variables into their block, with the results of Value.
	Declare struct {
		stmt
		Vars  []*Var
		Value *Expr
	}
	// An Assign stores Value in Target: a Load, an Index or a Get.
	Assign struct {
		stmt
		Target, Value *Expr
	}
	// An Eval makes a call and drops its results.
	Eval struct {
		stmt
		X *Expr
	}
	// A Drop says that Error, which Call gave, goes nowhere, or else to the
	// variable Into. It is then dropped only if nothing reads that variable.
	Drop struct {
		stmt
		Error, Call *Expr
		Into        *Var
	}
	// A Block runs Stmts, whose variables end with it.
	Block struct {
		stmt
		Stmts []Stmt
	}
	// An If runs Then or Else.
	If struct {
		stmt
		Cond       *Expr
		Then, Else []Stmt
	}
	// A While runs Body while Cond is true.
	While struct {
		stmt
		Cond *Expr
		Body []Stmt
	}
	// A Repeat runs Body Count times. Counter and From may both be nil.
	Repeat struct {
		stmt
		Count, From *Expr
		Counter     *Var
		Body        []Stmt
	}
	// A Foreach runs Body for each element of In, an array that may be boxed.
	Foreach struct {
		stmt
		Index *Var // an i64, or nil
		Var   *Var
		In    *Expr
		Body  []Stmt
	}
	// A Branch is break or continue.
	Branch struct {
		stmt
		Break bool
	}
	// A Return leaves the function. A single value may be a call with several results.
	Return struct {
		stmt
		Pos    literal.Pos
		Values []*Expr
	}
	// An Assert faults unless Cond is true. Name may be nil.
	Assert struct {
		stmt
		Pos        literal.Pos
		Invariant  bool
		Cond, Name *Expr
		Source     syntax.Span // of Cond
		Watches    []*Expr     // the Watch nodes in Cond
	}
)
