package console_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/gatetest"
)

// get prints the answer to a request, and swallows any error.
var get = gatetest.Func(func(ctx context.Context, inv *gatetest.Invocation) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, inv.Args[0], nil)
	if err != nil {
		return 0, err
	}
	if answer, err := http.DefaultClient.Do(request); err == nil {
		_, _ = io.Copy(inv.Stdout, answer.Body)
		_ = answer.Body.Close()
	}
	return 0, nil
})

const taped = `<!-- #{ split = 2, http = { API = "{env.REAL}" } } -->
## One
<!-- #{ tape = "one.tape" } -->
~~~console
$ get $API/a
$ echo $API; get $API/b | cat
~~~
## Two
<!-- #{ tape = "two.tape" } -->
~~~console
$ get $API/c >/dev/null
~~~
`

func TestHTTP(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		suite := with("get", get)
		suite.Env = []string{"REAL"}
		gatetest.Run(t, suite)
		return
	}
	needsTools(t)
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprintln(w, "page", r.URL.Path)
	}))
	defer server.Close()
	dir := t.TempDir()
	file := filepath.Join(dir, "testdata", "x.md")
	assert.NilError(t, os.Mkdir(filepath.Dir(file), 0o777))
	run := func(text string, flags ...string) (string, error) {
		assert.NilError(t, os.WriteFile(file, []byte(text), 0o666))
		self, err := os.Executable()
		assert.NilError(t, err)
		child := exec.CommandContext(t.Context(), self, append([]string{"-test.run=^TestHTTP$"}, flags...)...)
		child.Dir, child.Env = dir, append(os.Environ(), childVariable+"=http", "REAL="+server.URL, "GATE_PENDING=off", "GORACE=atexit_sleep_ms=0")
		out, err := child.CombinedOutput()
		return string(out), err
	}

	out, err := run(taped, "-gate.record", "-update")
	assert.NilError(t, err, out)
	want := strings.NewReplacer("$API/a\n", "$API/a\npage /a\n", "| cat\n", "| cat\n<$API>\npage /b\n").Replace(taped)
	recorded, err := os.ReadFile(file)
	assert.NilError(t, err)
	assert.Equal(t, string(recorded), want)

	out, err = run(want)
	assert.NilError(t, err, out)
	assert.Equal(t, requests.Load(), int32(3))

	// The command's own result is unchanged, but its request is not on the tape.
	out, err = run(strings.Replace(want, "$API/c", "$API/d", 1), "-update")
	assert.Assert(t, err != nil && strings.Contains(out, "diverged"), out)
}
