package reads

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"

	"github.com/trigate/trigate/internal/tape"
)

// A tape cannot keep a Go value. So that errors.Is gives in a replay what it gave in
// the recording, it keeps the type and the message of each error that one is or wraps.

// maxCauses bounds the walk, as an error may wrap itself.
const maxCauses = 64

// sentinels are errors that others claim to be by an Is method, without wrapping them.
var sentinels = []error{
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, errors.ErrUnsupported,
	os.ErrDeadlineExceeded, context.DeadlineExceeded, context.Canceled,
}

func causeOf(err error) tape.Cause {
	return tape.Cause{Type: fmt.Sprintf("%T", err), Message: tape.Text(fmt.Sprint(err))}
}

func causesOf(err error) (causes []tape.Cause) {
	for queue := []error{err}; len(queue) > 0; queue = queue[1:] {
		if len(causes) >= maxCauses {
			return causes // errors.Is might not end either
		}
		switch e := queue[0].(type) { //nolint:errorlint // this is the unwrapping
		case nil:
			continue
		case interface{ Unwrap() error }:
			queue = append(queue, e.Unwrap())
		case interface{ Unwrap() []error }:
			queue = append(queue, e.Unwrap()...)
		}
		causes = append(causes, causeOf(queue[0]))
	}
	for _, sentinel := range sentinels {
		if cause := causeOf(sentinel); errors.Is(err, sentinel) && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return causes
}

// A recordedError is an error as a replay hands it to Go.
type recordedError struct {
	message string
	causes  []tape.Cause
}

func (e *recordedError) Error() string { return e.message }

func (e *recordedError) Is(target error) bool {
	if other, ok := target.(*recordedError); ok {
		return slices.Contains(e.causes, other.causes[0]) // which is the error itself
	}
	return slices.Contains(e.causes, causeOf(target))
}

// As panics where the real error may have filled the target: false would be a wrong
// answer, on which a negated claim would pass. The panic is a fault of the binding.
func (e *recordedError) As(target any) bool {
	want := reflect.TypeOf(target).Elem()
	hadType := slices.ContainsFunc(e.causes, func(c tape.Cause) bool { return c.Type == want.String() })
	if hadType || want.Kind() == reflect.Interface {
		panic(fmt.Sprintf("errors.As cannot make a %s of an error from a tape: look into it in the function that is bound with Outside", want))
	}
	return false
}
