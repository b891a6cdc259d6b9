package gatetest_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trigate/trigate/gatetest"
)

const ratesProject = "../testdata/tapes"

// A ratesClient is the Go code whose answers the example's tapes contain.
type ratesClient struct{ url string }

type quote struct{ PerMillion uint64 }

func (c ratesClient) get(ctx context.Context, from, to string) (q quote, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url+"?"+url.Values{"pair": {from + to}}.Encode(), nil)
	if err != nil {
		return q, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return q, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusOK {
		return q, fmt.Errorf("no rate for %s: %s", to, response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&q)
	return q, err
}

func serveRates(t *testing.T, requests *atomic.Int64) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if rate, ok := map[string]int{"EURUSD": 1_083_000, "EURGBP": 850_000}[r.FormValue("pair")]; ok {
			fmt.Fprintf(w, `{"perMillion": %d}`, rate)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

// TestRates replays the example's tapes. Only -gate.record makes use of the server.
func TestRates(t *testing.T) {
	client := ratesClient{os.Getenv("RATES_URL")}
	if client.url == "" {
		client.url = serveRates(t, new(atomic.Int64)).URL
	}
	gatetest.Run(t, gatetest.Suite{
		Dir:     cmp.Or(os.Getenv("RATES_PROJECT"), ratesProject),
		Runtime: gatetest.Tri{Bind: func(b *gatetest.Bindings) { b.Outside("rates.get", client.get) }},
	})
}

// TestRatesFromRecordingToBug takes a copy of the example through its whole life.
func TestRatesFromRecordingToBug(t *testing.T) {
	var requests atomic.Int64
	dir, server := t.TempDir(), serveRates(t, &requests)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.CopyFS(dir, os.DirFS(ratesProject)))
	check(os.Remove(filepath.Join(dir, "cases/prices.tape")))
	check(os.Remove(filepath.Join(dir, "a/_test/rounding.tape")))
	goTest := func(pass bool, want string, flags ...string) {
		t.Helper()
		self, err := os.Executable()
		check(err)
		cmd := exec.CommandContext(t.Context(), self, append(flags, "-test.v", "-test.run=^TestRates$")...)
		cmd.Env = []string{"RATES_URL=" + server.URL, "RATES_PROJECT=" + dir, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + t.TempDir()}
		if out, err := cmd.CombinedOutput(); (err == nil) != pass || !strings.Contains(string(out), want) || requests.Load() != 4 {
			t.Fatalf("got %v after %d requests, want the recording's 4 and %q in:\n%s", err, requests.Load(), want, out)
		}
	}
	goTest(true, "prices.tape: 3 reads", "-gate.record")
	goTest(true, "gate.cases 2")
	server.Close()
	goTest(true, "gate.cases 2")

	module := filepath.Join(dir, "a/exchange.tri")
	source, err := os.ReadFile(module)
	check(err)
	plant := func(from, to string) {
		check(os.WriteFile(module, []byte(strings.Replace(string(source), from, to, 1)), 0o666))
	}
	plant(`"EUR", currency`, `currency, "EUR"`)
	goTest(false, "diverged: a/exchange.tri:3:30: read 1 has other arguments")
	plant(" + 500_000", "")
	goTest(false, `diverged: a/exchange.tri:3:30: at read 2, rates.get("EUR", "XXX"), the state differs`)
}
