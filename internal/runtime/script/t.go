package script

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/gotest"
)

// A scriptT is the T that testscript gets. It keeps how a script ends from the subtest,
// whose verdict is not known until the transcript has been compared. It embeds the
// subtest because Env.T promises a testing.TB.
type scriptT struct {
	*testing.T
	run     *run
	entered bool
}

// Run runs the script in place, as it has its subtest already. Later calls are the user's.
func (t *scriptT) Run(name string, f func(testscript.T)) {
	if t.entered {
		userT{t.T}.Run(name, f)
		return
	}
	t.entered = true
	f(t)
}

func (t *scriptT) Parallel() {}

func (t *scriptT) Verbose() bool { return gotest.Verbose() }

func (t *scriptT) Log(args ...any) {
	t.run.mu.Lock()
	defer t.run.mu.Unlock()
	if text := strings.TrimRight(t.run.restore(fmt.Sprintln(args...)), "\n"); text != "" {
		t.run.log.WriteString(text + "\n")
	}
}

func (t *scriptT) FailNow() { panic(failed) }

func (t *scriptT) Fatal(args ...any) {
	t.Log(args...)
	t.FailNow()
}

func (t *scriptT) Skip(args ...any) {
	t.Log(args...)
	panic(skipped)
}

// A userT is a subtest that the user's own code starts through Env.T.
type userT struct{ *testing.T }

func (t userT) Run(name string, f func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { f(userT{t}) })
}

func (t userT) Verbose() bool { return gotest.Verbose() }
