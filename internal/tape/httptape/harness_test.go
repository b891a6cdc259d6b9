package httptape_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A client plays the program of a case, and notes what it sees.
type client struct {
	http.Client
	base string
	seen []string
}

func newClient(e httptape.Endpoint) *client {
	jar, _ := cookiejar.New(nil)
	return &client{Client: http.Client{Jar: jar, Transport: new(http.Transport)}, base: e.URL()}
}

// send takes "METHOD target", and then header names and values in turn.
func (c *client) send(line, body string, header ...string) (*http.Response, error) {
	method, target, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(target, "http") {
		target = c.base + target
	}
	request, err := http.NewRequestWithContext(context.Background(), method, target, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return c.Do(request)
}

// ask sends a request, and returns the body of the answer.
func (c *client) ask(line, body string, header ...string) string {
	response, err := c.send(line, body, header...)
	if err != nil {
		c.seen = append(c.seen, "no answer")
		return ""
	}
	defer response.Body.Close() //nolint:errcheck // only read
	answer, err := io.ReadAll(response.Body)
	seen := fmt.Sprintf("%d %q", response.StatusCode, answer)
	if err != nil {
		seen += " cut"
	}
	if response.Uncompressed {
		seen += " gzip"
	}
	if response.TransferEncoding != nil {
		seen += " streamed" + response.Trailer.Get("Sum")
	}
	c.seen = append(c.seen, strings.ReplaceAll(seen, c.base, "$API"))
	return string(answer)
}

// tryRecord runs a program against a server that is stopped again before it returns.
// The server's address has the path /v1.
func tryRecord(ctx context.Context, config httptape.Config, serve http.HandlerFunc, program func(*client)) (text string, seen []string, err error) {
	server := httptest.NewServer(serve)
	defer server.Close()
	config.Servers = []httptape.Server{{Name: "API", Address: server.URL + "/v1/"}}
	recording, err := httptape.StartRecording(complete(config))
	if err != nil {
		return "", nil, err
	}
	c := newClient(recording.Endpoints()[0])
	program(c)
	start, exchanges, err := recording.Finish(ctx)
	if err != nil {
		return "", nil, err
	}
	var file strings.Builder
	recorder := tape.Record(&file, start)
	for i := range exchanges {
		_ = recorder.Exchange(&exchanges[i]) // EndHTTP reports it too
	}
	err = recorder.EndHTTP()
	return file.String(), c.seen, err
}

func record(t *testing.T, config httptape.Config, serve http.HandlerFunc, program func(*client)) (text string, seen []string) {
	t.Helper()
	text, seen, err := tryRecord(t.Context(), config, serve, program)
	if err != nil {
		t.Fatal(err)
	}
	return text, seen
}

func open(t *testing.T, text string) *tape.Tape {
	t.Helper()
	opened, err := tape.Open(t.Context(), "x.tape", strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

func replay(t *testing.T, config httptape.Config, text string, program func(*client)) (out *tape.Outcome, seen []string) {
	t.Helper()
	config.Servers = []httptape.Server{{Name: "API"}}
	r, err := httptape.StartReplay(complete(config), open(t, text))
	if err != nil {
		t.Fatal(err)
	}
	c := newClient(r.Endpoints()[0])
	program(c)
	return r.Finish(t.Context(), false), c.seen
}

// withToken declares the secret TOKEN. The result serves one recording or replay.
func withToken(value string) httptape.Config {
	v := vault.New(nil, "")
	v.Declare(vault.Variable{Variable: secret.Variable{Name: "TOKEN", Value: value}, OnTape: secret.StandIn("TOKEN")})
	return httptape.Config{Vault: v}
}

func answerOK(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") }

// complete gives config no scrubs where a test has set none.
func complete(config httptape.Config) httptape.Config {
	unchanged := func(text string) string { return text }
	if config.Vault == nil {
		config.Vault = vault.New(nil, "")
	}
	if config.Literals == nil {
		config.Literals = unchanged
	}
	if config.Patterns == nil {
		config.Patterns = unchanged
	}
	if config.Identities == nil {
		config.Identities = func(string) []string { return nil }
	}
	return config
}
