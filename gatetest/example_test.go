package gatetest_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/trigate/trigate/gatetest"
)

var t *testing.T // each example is the body of a test function

// A compiler's cases are programs in its own language, and a second engine is
// checked against the same transcripts.
func ExampleBuild() {
	programs := []string{"**/*.lox"}
	t.Run("tree", func(t *testing.T) {
		gatetest.Run(t, gatetest.Suite{Match: programs, Runtime: gatetest.Build("./cmd/lox", "{file}")})
	})
	t.Run("vm", func(t *testing.T) {
		gatetest.Run(t, gatetest.Suite{Match: programs, Runtime: gatetest.Build("./cmd/lox", "-vm", "{file}"), NoUpdate: true})
	})
}

// Each case has a server of its own, which its header reaches by {env.URL}.
func ExampleCommand() {
	gatetest.Run(t, gatetest.Suite{
		Runtime: gatetest.Command("curl", "--silent"),
		Setup: func(inv *gatetest.Invocation) error {
			server := httptest.NewServer(http.NotFoundHandler())
			inv.Cleanup(server.Close)
			inv.Scrub(server.URL, "$URL")
			inv.Env = append(inv.Env, "URL="+server.URL)
			return nil
		},
	})
}

func ExampleFunc() {
	shout := func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		_, err := inv.Stdout.Write(bytes.ToUpper(inv.Source))
		return 0, err
	}
	gatetest.Run(t, gatetest.Suite{Match: []string{"*.txt"}, Runtime: gatetest.Func(shout)})
}

// Each file testdata/*.txt is a case, and its transcript lies beside it. go test -update records them.
func ExampleRun() {
	gatetest.Run(t, gatetest.Suite{Match: []string{"*.txt"}, Runtime: gatetest.Command("sort", "{file}")})
}

// Keys are set from outside for files that must not change, such as another project's corpus.
func ExampleSuite_headers() {
	gatetest.Run(t, gatetest.Suite{
		Match:   []string{"**/*.lox"},
		Runtime: gatetest.Build("./cmd/lox", "{file}"),
		Headers: []gatetest.Header{
			{Text: `expect = [{ pattern = "// expect: ?(.*)" }]`},
			{Match: []string{"limit/*.lox"}, Text: `known = "too slow"`},
		},
	})
}
