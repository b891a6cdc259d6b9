package keys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trigate/trigate/internal/lang/literal"
)

// An Error is a fault in a header. Line and Col count from 1, in characters.
// If the header has further faults, Msg has a line for each, with its place.
type Error struct {
	Path      string
	Line, Col int
	Msg       string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Col, e.Msg) }

// locate turns an error of package literal into an *Error.
func locate(path string, err error) error {
	var errs errorList
	errs.add(path, err)
	return errs.err()
}

// An errorList gathers the faults of a header, so that one run reports them all.
type errorList []Error

const maxErrors = 20

// add enters an error of package literal, or several that are joined.
func (l *errorList) add(path string, err error) {
	if err == nil {
		return
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			l.add(path, err)
		}
		return
	}
	e := &literal.Error{Pos: literal.Pos{Line: 1, Col: 1}, Msg: err.Error()}
	errors.As(err, &e)
	*l = append(*l, Error{Path: path, Line: int(e.Pos.Line), Col: int(e.Pos.Col), Msg: e.Msg})
}

// err returns the faults as one *Error, or nil.
func (l *errorList) err() error {
	if len(*l) == 0 {
		return nil
	}
	slices.SortFunc(*l, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Col-b.Col, cmp.Compare(a.Msg, b.Msg))
	})
	all := slices.Compact(*l) // each case finds the faults in the file's steps again
	first := all[0]
	for _, e := range all[1:min(len(all), maxErrors)] {
		first.Msg += "\n" + e.Error()
	}
	if more := len(all) - maxErrors; more > 0 {
		first.Msg += fmt.Sprintf("\n... and %d more errors", more)
	}
	return &first
}
