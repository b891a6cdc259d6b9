// Package syntax parses .tri source into a tree. Every node knows its bytes in
// the source as given, BOM and CRs included, so that a tool can splice it.
package syntax

import (
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
)

// A File is a parsed source. If it has refusals, its tree lacks the statements
// that they are about.
type File struct {
	Source   *diag.Source
	Stmts    []Stmt
	Refusals []diag.Refusal
}

// A Span is the place of a node: Source.Text[Start:End], which begins at Pos.
type Span struct {
	Pos        literal.Pos
	Start, End int
}

// Where returns s, which makes a Node of all that embeds a Span.
func (s Span) Where() Span { return s }

// A Node is a part of the tree.
type Node interface{ Where() Span }

// An Expr is one of *Ident, *Literal, *Paren, *Unary, *Binary, *Call, *Index,
// *Select, *Array, *Chest and *Fn.
type Expr interface {
	Node
	isExpr()
}

// A Stmt is one of *Func, *Block, *Assign, *ExprStmt, *If, *While, *Repeat,
// *Foreach, *Branch, *Return and *Assert.
type Stmt interface {
	Node
	isStmt()
}

type (
	expr struct{ Span }
	stmt struct{ Span }
)

func (expr) isExpr() {}
func (stmt) isStmt() {}

// An Operator is an operator as written, such as "<=" or "+=".
type Operator struct {
	Span
	Text string
}

// A Type is a type as written: Name, and Rank pairs of brackets.
type Type struct {
	Span
	Name string
	Rank int
}

// A Var declares a parameter or the variable of a loop. In a foreach, Type may be nil.
type Var struct {
	Type *Type
	Name *Ident
}

// A Field is one entry of a chest literal. Type may be nil.
type Field struct {
	Type  *Type
	Name  *Ident // also if it was written as text
	Value Expr
}

// A Target is one left side of an assignment. With a Type it declares X, an *Ident.
type Target struct {
	Type *Type
	X    Expr
}

// The expressions.
type (
	// An Ident is a name; as the Fun of a Call it may be a type's.
	Ident struct {
		expr
		Name string
	}
	// A Literal is a number, a duration, text, or the Ident token true, false or none.
	Literal struct {
		expr
		Token literal.Token
	}
	// A Paren is (X).
	Paren struct {
		expr
		X Expr
	}
	// A Unary is !X or -X.
	Unary struct {
		expr
		Op Operator
		X  Expr
	}
	// A Binary is X Op Y.
	Binary struct {
		expr
		Op   Operator
		X, Y Expr
	}
	// A Call is Fun(Args).
	Call struct {
		expr
		Fun  Expr
		Args []Expr
	}
	// An Index is X[Index].
	Index struct {
		expr
		X, Index Expr
	}
	// A Select is X.Name: a field, a method or a step of a path.
	Select struct {
		expr
		X    Expr
		Name *Ident
	}
	// An Array is [Elems].
	Array struct {
		expr
		Elems []Expr
	}
	// A Chest is { Fields }.
	Chest struct {
		expr
		Fields []Field
	}
	// An Fn is fn() Body.
	Fn struct {
		expr
		Body *Block
	}
)

// The statements.
type (
	// A Func declares a function. A void one has no Results.
	Func struct {
		stmt
		Results []*Type
		Name    *Ident
		Params  []Var
		Body    *Block
	}
	// A Block is { Stmts }.
	Block struct {
		stmt
		Stmts []Stmt
	}
	// An Assign declares or assigns. A bare declaration has no Op and no Values.
	Assign struct {
		stmt
		Targets []Target
		Op      Operator
		Values  []Expr
	}
	// An ExprStmt is an expression that stands alone.
	ExprStmt struct {
		stmt
		X Expr
	}
	// An If has an Else that is nil, a *Block or an *If.
	If struct {
		stmt
		Cond Expr
		Then *Block
		Else Stmt
	}
	// A While is while (Cond) Body.
	While struct {
		stmt
		Cond Expr
		Body *Block
	}
	// A Repeat is repeat (Count, Counter = From) Body. From is nil if there is no counter.
	Repeat struct {
		stmt
		Count   Expr
		Counter Var
		From    Expr
		Body    *Block
	}
	// A Foreach is foreach (Index, Var in In) Body. Index.Name is nil if there is no index.
	Foreach struct {
		stmt
		Index, Var Var
		In         Expr
		Body       *Block
	}
	// A Branch is the Word break or continue.
	Branch struct {
		stmt
		Word string
	}
	// A Return is return Values.
	Return struct {
		stmt
		Values []Expr
	}
	// An Assert is the Word assert or invariant, and (Cond, Name). Name may be nil.
	Assert struct {
		stmt
		Word       string
		Cond, Name Expr
	}
)
