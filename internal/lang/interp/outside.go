package interp

import (
	"context"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/verdict"
)

// An Outside stands between a case and the world. Every read that could give
// another answer on another day comes through it and through nothing else: the
// clock, random numbers, the environment, standard input, files, and the Go
// functions that are bound as outside reads.
//
// A recorder calls Live, and keeps the read, its State and the answer. A replayer
// never calls Live: it compares the read and its State with those that were kept, and
// gives the kept answer back. Result.State is the state after the last read.
type Outside interface {
	// Answer answers one read. An error ends the case, past any test block or
	// assert_fault, and is what Run returns. So does an answer whose values are
	// not of the types that the read gives.
	Answer(*Read) (Answer, error)
}

// A Read is one question to the world. It is valid until it is answered.
type Read struct {
	Name  string // as called, such as "clock.now" or "rates.get"
	File  string // as diagnostics name it
	Pos   literal.Pos
	Args  []Datum
	Bound bool // it calls a Go function, and is not built in

	m *machine
}

// An Answer is how a read or a call of a bound function ended: with Values, one
// for each result, an error among them; as a hold; or as a fault, which is what a
// panic becomes. All but Note must be kept to give it back exactly.
type Answer struct {
	Values []Datum
	Hold   bool
	Fault  diag.Code
	Cause  string // of the hold or the fault
	Note   string // for the report, such as a panic's stack
}

// Live asks the world. An error says that there is no answer, as when the case's
// time has run out, and must be returned.
func (r *Read) Live() (Answer, error) {
	if r.Bound {
		return r.m.Host.Call(r.m.ctx, r.Name, r.Args)
	}
	values, err := r.m.readLive(r.Name, r.Args)
	return Answer{Values: values}, err
}

// State returns the digest of the store and the output so far, in constant time.
func (r *Read) State() Digest { return r.m.state() }

// A Host runs the Go functions of one case.
type Host interface {
	// Call calls one. An error ends the case.
	Call(ctx context.Context, name string, args []Datum) (Answer, error)
	// IsOutside reports whether its calls go through the case's Outside.
	IsOutside(name string) bool
}

// host runs x on its operands at the start of r, and leaves its results there.
func (m *machine) host(x *check.Expr, r []value) error {
	if x.Op == check.StoreGet {
		return m.storeGet(r)
	}
	// This is the program's mistake and no answer from the world, so it is not recorded.
	if x.Op == check.Outside && x.Text == "random.below" && (r[0].bits == 0 || r[0].negative()) {
		return faultf(diag.Bounds, "no number is at least 0 and below %s", show(r[0]))
	}
	s := m.site()
	read := &Read{Name: x.Text, File: s.fn.File.Source.Name, Pos: s.at.Pos, m: m, Bound: x.Op == check.Host}
	args, err := m.exportAll(len(x.Args), 0, func(i int) field { return field{value: r[i]} })
	if err != nil {
		return err
	}
	read.Args = args
	isOutside := !read.Bound || m.Host.IsOutside(read.Name)
	if isOutside && slices.ContainsFunc(args, containsHandle) { // on a tape, any two would match
		return faultf(diag.WrongType, "%s is an outside read, and a tape cannot keep a handle", x.Text)
	}
	var answer Answer
	if isOutside && m.Outside != nil {
		answer, err = m.Outside.Answer(read)
	} else {
		answer, err = read.Live()
	}
	if err != nil {
		return err
	}
	m.building = 0 // the copies that were handed over are garbage now
	return m.accept(x, answer, r)
}

func (m *machine) accept(x *check.Expr, answer Answer, r []value) (err error) {
	if answer.Note != "" && len(m.notes) < maxDifferences {
		m.notes = append(m.notes, answer.Note)
	}
	switch {
	case answer.Hold:
		return &verdict.HoldError{Cause: answer.Cause}
	case answer.Fault.Rule().Class != "":
		return faultf(answer.Fault, "%s", answer.Cause)
	case answer.Fault != "" || len(answer.Values) != len(x.Results):
		return m.badAnswer(x)
	}
	for i, t := range x.Results {
		// The machine trusts its types from here on, and the answer may be from an edited
		// tape.
		if !answer.Values[i].isA(t, 0) {
			return m.badAnswer(x)
		}
		r[i], err = m.load(&answer.Values[i])
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *machine) badAnswer(x *check.Expr) error {
	return fmt.Errorf("%s: the answer to %s is not what it gives: %v", m.place(), x.Text, x.Results)
}
