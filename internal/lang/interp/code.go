// Package interp runs checked .tri programs. It compiles each once to code for a
// register machine, which any number of cases then run side by side, each with
// its own state. The machine keeps its own stack, so no program can overflow
// Go's, and all the memory that a case uses can be measured.
package interp

import (
	"sync/atomic"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// A Program is compiled code. Running it does not change it.
type Program struct {
	code  []instr
	sites []site // one for each instruction
	funcs []*function
	texts []value
	hits  []*atomic.Bool

	loads          []*function
	main           *function
	paramTypes     []string // main's, as a header writes them
	argv           bool
	mainAlwaysTrue bool
	globals        []*check.Var
}

type function struct {
	*check.Func
	entry int32 // its first instruction
	size  int32 // how many registers it uses; its arguments, or its cells, come first
}

// A site says where an instruction comes from.
type site struct {
	fn     *function
	at     syntax.Span
	expr   *check.Expr   // where the instruction needs more than fits in it
	assert *check.Assert // of an opFault
}

// An instr is one instruction. Its a, b and c are registers of the current call,
// of which a takes the result; in a jump, c is the instruction to go to.
type instr struct {
	op       opcode
	kind     check.Kind // of scalar operands; Invalid where they are boxed
	operator check.Operator
	a, b, c  int32
	imm      uint64
}

type opcode uint8

const (
	opConst     opcode = iota // a = imm
	opMoveWord                // a = b, a scalar
	opMove                    // a = b
	opText                    // a = texts[b]
	opBox                     // a = b, with its kind
	opClear                   // registers from a and before b refer to nothing
	opGetGlobal               // a = globals[b]
	opSetGlobal               // globals[a] = b
	opAddSigned               // a = b + c, in 64 bits
	opSubSigned
	opAddUnsigned
	opSubUnsigned
	opAddConst     // a = b + imm, signed, in 64 bits
	opJump         // forwards
	opLoop         // backwards
	opJumpIf       // if a == imm
	opJumpUnless   // if a != imm
	opJumpEqual    // if a == b
	opJumpNotEqual // if a != b
	opJumpLess     // if a < b; imm has the sign bit if they are signed
	opJumpNotLess
	opJumpBelow // if a < imm, signed
	opJumpNotBelow
	opRepeat     // count a down and a+1 up, to imm at most; jump unless a is 0
	opNext       // a+3 = a[a+1] and a+1 counts up, and jump, while a+1 is below a+2
	opCall       // funcs[b], whose registers start at a; that is where its results land
	opReturnWord // a, a scalar
	opReturn     // b values from a; c registers may refer to something
	opIndexWord  // a = b[c], a scalar
	opPushWord   // a.add(b), a scalar
	opAsserting  // an assert is about to be checked

	opArith   // a = b operator c
	opCompare // a = b operator c
	opConvert // a = b as the kind c
	opRead    // a = b as the site's type
	opReadInteger
	opNewCell // a = a cell that contains a
	opGetCell // a = the content of the cell b
	opSetCell // the cell a now contains b
	opClosure // a = funcs[b], with c cells from a
	opArray   // a = an array of the site's type, with room for its elements
	opChest   // a = a chest, with room for b fields
	opPush    // a.add(b)
	opField   // a gains the field b with the value c
	opGet     // a = b[c]
	opSet     // a[b] = c; kind is that of b
	opCount   // a is how often to repeat; jump if it is not above 0
	opIterate // a+1 = 0, and a+2 = a.count()
	opBuiltin // a = the site's built-in on b operands from a
	opHost    // the same, for what may have several results
	opFault   // an assert has failed; its watches start at a, and its name is b or -1
	opMust    // fault unless the error a is none
	opDrop    // the error a is not used
	opSpread  // a = b if that is an array, else [b]
	opCover   // hits[a] is reached
)
