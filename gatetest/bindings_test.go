package gatetest_test

import (
	"context"
	"errors"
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

	"github.com/trigate/trigate/gatetest"
)

func TestAThousandCasesEachSeeFreshState(t *testing.T) {
	const cases = 1000
	source := "#{ cases = [\n"
	for i := range cases {
		source += fmt.Sprintf("{ name = \"c%d\", arguments = { n = %[1]d, shared = { list = [0] } } }\n", i)
	}
	source += `] }
i64[] own = [0]
bool main(i64 n, chest shared) {
    assert (store.keys() == [] && a.state.seen == [0] && own == [0] && shared.list == [0], "nothing is left over")
    store.put("k", text(n)); a.state.seen.add(n); own.add(n); shared.list.add(n)
    assert (count.add(n) == n && count.add(1) == n + 1, "the Go state is this case's")
    text stored, _ = store.get("k")
    return stored == text(echo(n)) && a.state.seen == [0, n]
}`
	dir := t.TempDir()
	if err := errors.Join(
		os.Mkdir(filepath.Join(dir, "a"), 0o777),
		os.WriteFile(filepath.Join(dir, "a", "state.tri"), []byte("i64[] seen = [0]"), 0o666),
		os.WriteFile(filepath.Join(dir, "fresh_test.tri"), []byte(source), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	var ended atomic.Int64
	gatetest.Run(t, gatetest.Suite{Dir: dir, Parallel: 8, Runtime: gatetest.Tri{Bind: func(b *gatetest.Bindings) {
		total := 0
		b.Func("count.add", func(n int) int { total += n; return total })
		b.Outside("echo", func(n int) int { return n })
		b.Cleanup(func() { ended.Add(1) })
	}}})
	if ended.Load() != cases {
		t.Errorf("%d cases ended, want %d", ended.Load(), cases)
	}
}

// The go command passes over testdata, so nothing else runs the example.
func TestTheBindingsExamplePasses(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-v", "-vet=off", ".")
	cmd.Dir, cmd.Env = "../testdata/bindings", append(os.Environ(), "GOFLAGS=", "GATE_SHARD=")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestClaims/rate_test.tri/twice-the-rate") {
		t.Errorf("%v\n%s", err, out)
	}
}

// A case under testdata can then say:
//
//	i64 left, error err = shop.take({ item = "nail", count = 6 })
//	assert_ok(err)
//	assert_eq(left, 4)
func ExampleBindings_Func() {
	var t *testing.T // that of the test function

	type order struct {
		Item  string
		Count int
	}
	gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Tri{Bind: func(b *gatetest.Bindings) {
		stock := map[string]int{"nail": 10} // each case has its own
		b.Func("shop.take", func(o order) (left int, err error) {
			if o.Count > stock[o.Item] {
				return stock[o.Item], errors.New("out of stock")
			}
			stock[o.Item] -= o.Count
			return stock[o.Item], nil
		})
	}}})
}

// A case under testdata can then say:
//
//	text body, error err = web.get("/rates")
func ExampleBindings_Outside() {
	var t *testing.T // that of the test function

	gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Tri{Bind: func(b *gatetest.Bindings) {
		server := httptest.NewServer(http.FileServer(http.Dir("site")))
		b.Cleanup(server.Close)
		b.Outside("web.get", func(ctx context.Context, path string) (string, error) {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+path, nil)
			if err != nil {
				return "", err
			}
			response, err := server.Client().Do(request)
			if err != nil {
				return "", err
			}
			body, err := io.ReadAll(response.Body)
			return string(body), errors.Join(err, response.Body.Close())
		})
	}}})
}
