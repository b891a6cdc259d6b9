package httptape_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
)

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	fmt.Fprint(z, text)
	_ = z.Close()
	return b.String()
}

func flush(w http.ResponseWriter) { _ = http.NewResponseController(w).Flush() }

func everyKindOfAnswer(w http.ResponseWriter, r *http.Request) {
	self := "http://" + r.Host + "/v1"
	switch strings.TrimPrefix(r.URL.Path, "/v1/") {
	case "gzip":
		w.Header().Set("Content-Type", "text/plain")
		w.Header().Set("Content-Encoding", "gzip")
		fmt.Fprint(w, gzipped("readable "+self))
	case "deflate":
		w.Header().Set("Content-Encoding", "deflate")
		z := zlib.NewWriter(w)
		fmt.Fprint(z, "deflated")
		_ = z.Close()
	case "accepts":
		fmt.Fprint(w, r.Header.Get("Accept-Encoding"))
	case "binary":
		fmt.Fprint(w, "\x00\xff\r\n")
	case "stream": // with a link across two parts
		fmt.Fprint(w, "one "+self[:12])
		flush(w)
		fmt.Fprint(w, self[12:]+"/two")
		w.Header().Set(http.TrailerPrefix+"Sum", "2")
	case "empty":
		w.WriteHeader(http.StatusNoContent)
	case "moved":
		http.Redirect(w, r, self+"/relative", http.StatusFound)
	case "relative":
		http.Redirect(w, r, "/v1/page", http.StatusFound)
	case "page":
		fmt.Fprintf(w, "%s/own?link=%s", self, url.QueryEscape(self))
	case "own":
		fmt.Fprint(w, r.FormValue("link") == self)
	case "half":
		w.Header().Set("Content-Length", "100")
		fallthrough
	case "half-stream":
		fmt.Fprint(w, "half")
		flush(w)
		fallthrough
	case "drop":
		panic(http.ErrAbortHandler)
	default:
		http.Error(w, "busy", http.StatusServiceUnavailable)
	}
}

func TestEveryKindOfAnswerReplays(t *testing.T) {
	program := func(c *client) {
		for _, target := range []string{"gzip", "binary", "stream", "empty", "other", "half", "half-stream", "drop"} {
			c.ask("GET /"+target, "")
		}
		c.ask("HEAD /gzip", "")
		c.ask("GET /accepts", "", "Accept-Encoding", "br, gzip;q=0.5, zstd")
		next := c.ask("GET /moved", "")
		c.seen[len(c.seen)-1], _, _ = strings.Cut(c.seen[len(c.seen)-1], "?")
		c.ask("GET "+next, "")
		plain, _ := zlib.NewReader(strings.NewReader(c.ask("GET /deflate", "", "Accept-Encoding", "deflate")))
		text, _ := io.ReadAll(plain)
		c.seen[len(c.seen)-1] = string(text)
	}
	want := []string{
		`200 "readable $API" gzip`, `200 "\x00\xff\r\n"`, `200 "one $API/two" streamed2`, `204 ""`, `503 "busy\n"`,
		`200 "half" cut`, `200 "half" cut streamed`, "no answer",
		`200 ""`, `200 "gzip;q=0.5"`, `200 "$API/own`, `200 "true"`, "deflated",
	}
	text, live := record(t, httptape.Config{}, everyKindOfAnswer, program)
	out, replayed := replay(t, httptape.Config{}, text, program)
	if diff := cmp.Diff(want, live) + cmp.Diff(want, replayed); diff != "" || out.Verdict != tape.Completed {
		t.Errorf("%v\n%s", out, diff)
	}
	if !strings.Contains(text, "\n\"readable http://API.trigate.invalid/v1\"\n") || strings.Contains(text, "127.0.0.1") {
		t.Errorf("the tape is not readable, or names an address:\n%s", text)
	}
}

func TestTheServerGetsEachRequestOnce(t *testing.T) {
	var requests atomic.Int64
	record(t, httptape.Config{}, func(_ http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path == "/v1/drop" {
			panic(http.ErrAbortHandler)
		}
	}, func(c *client) {
		c.ask("GET /warm", "")
		c.ask("POST /drop", "pay", "Idempotency-Key", "k") // which net/http would retry on a reused connection
	})
	if requests.Load() != 2 {
		t.Errorf("got %d requests, want 2", requests.Load())
	}
}

func TestAStreamIsPassedOnAsItComes(t *testing.T) {
	read := make(chan struct{})
	record(t, httptape.Config{}, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "first")
		flush(w)
		<-read
	}, func(c *client) {
		defer close(read)
		response, err := c.send("GET /", "")
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close() //nolint:errcheck // only read
		if line, _ := bufio.NewReader(response.Body).ReadString('\n'); line != "first\n" {
			t.Errorf("got %q", line)
		}
	})
}

func TestNoCredentialReachesTheTape(t *testing.T) {
	const token, session, issued = `t0k/en+with="signs"`, "session-4711", "issued-by-login"
	encoded := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	serve := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/v1/login" {
			w.Header().Add("Set-Cookie", "id="+session+"; Path=/; Secure; Domain=example.com; Expires=Fri, 01 Jan 2100 00:00:00 GMT")
			w.Header().Add("Set-Cookie", "pin=77x")
			_ = json.NewEncoder(w).Encode([]string{issued, session})
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Link", "<"+r.URL.RequestURI()+">")
		_ = json.NewEncoder(w).Encode([]string{r.FormValue("key"), r.Header.Get("Authorization"), r.Header.Get("Cookie"), string(body), encoded(string(body)), hex.EncodeToString(body)})
	}
	program := func(token string) func(*client) {
		return func(c *client) {
			var login, echo []string
			_ = json.Unmarshal([]byte(c.ask("POST /login", "password="+url.QueryEscape(token), "Content-Type", "application/x-www-form-urlencoded")), &login)
			c.ask("GET /"+hex.EncodeToString([]byte(token))+"?csrf="+login[1], "", "Authorization", "Bearer "+login[0])
			c.ask("PUT /?in="+url.QueryEscape(encoded("me:"+token)), encoded("x"+token), "Authorization", "Basic "+encoded("me:"+token))
			_ = json.Unmarshal([]byte(c.ask("PUT /?key="+url.QueryEscape(token), "\x00"+token)), &echo)
			isOwn := echo[0] == token && echo[4] == encoded("\x00"+token) && echo[5] == hex.EncodeToString([]byte("\x00"+token))
			c.seen = []string{fmt.Sprint(isOwn, strings.Count(echo[2], "="))}
		}
	}
	text, _ := record(t, withToken(token), serve, program(token))
	for _, value := range []string{token, session, issued} {
		if secret.NewReplacer(value, "").Replace(text) != text {
			t.Errorf("%s is on the tape:\n%s", value, text)
		}
	}
	for _, today := range []string{token, "another/one", secret.StandIn("TOKEN")} {
		if out, seen := replay(t, withToken(today), text, program(today)); out.Verdict != tape.Completed || !slices.Equal(seen, []string{"true 2"}) {
			t.Errorf("with %s: %v, %q", today, out, seen)
		}
	}
	if !strings.Contains(text, `"Set-Cookie: id=trigate-1-cookie-id; Path=/","Set-Cookie: pin=trigate-2-cookie-pin"`) {
		t.Errorf("the cookie is not one that a client keeps:\n%s", text)
	}
}

func TestWhatCannotBeRecordedIsNamed(t *testing.T) {
	large := strings.Repeat("x", tape.MaxBody+1)
	answer := func(encoding, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/png")
			w.Header().Set("Content-Encoding", encoding)
			fmt.Fprint(w, body)
		}
	}
	get := func(c *client) { c.ask("GET /s3cret", "") }
	for _, tc := range []struct {
		serve   http.HandlerFunc
		program func(*client)
		want    string
	}{
		{answerOK, func(c *client) { c.ask("PUT /", large) }, "PUT $API/ cannot be recorded: the body is larger than the limit of 16 MiB"},
		{answer("gzip", gzipped(large)), get, "GET $API/trigate-secret-TOKEN cannot be recorded: the body is larger than the limit"},
		{answer("br", "x"), get, `the Content-Encoding "br"`},
		{answer("gzip", "this is not compressed"), get, "gzip: invalid header"},
		{answer("", gzipped("s3cret")), get, "a gzip file with a secret inside"},
		{answer("", gzipped(`{"password":"4f9a27c1"}`)), get, `add redact = ["!password"]`},
		{answer("gzip", gzipped("s3cret")), get, "a replay could not give the bytes that the server sent"},
		{http.RedirectHandler("https://files.invalid/a?sig=x", http.StatusFound).ServeHTTP, get, `add OTHER = "https://files.invalid" to`},
		{answerOK, func(c *client) { c.ask("GET /", "", "Connection", "Upgrade", "Upgrade", "websocket") }, "WebSocket"},
		{answerOK, func(c *client) { c.ask("GET "+strings.Replace(c.base, "http", "https", 1), "") }, "no HTTP/1 request"},
	} {
		if _, _, err := tryRecord(t.Context(), withToken("s3cret"), tc.serve, tc.program); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}

func TestAServerOutOfReachIsNotRecorded(t *testing.T) {
	// It is up, but its certificate is trusted by nobody, so no request reaches it.
	server := httptest.NewUnstartedServer(http.HandlerFunc(answerOK))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	recording, err := httptape.StartRecording(complete(httptape.Config{Servers: []httptape.Server{{Name: "API", Address: server.URL}}}))
	if err != nil {
		t.Fatal(err)
	}
	newClient(recording.Endpoints()[0]).ask("GET /", "")
	if _, _, err := recording.Finish(t.Context()); err == nil || !strings.Contains(err.Error(), "the real server cannot be reached") {
		t.Errorf("got %v", err)
	}
}

func TestAnAnswerWithoutEndIsIncomplete(t *testing.T) {
	ctx, endCase := context.WithCancel(t.Context())
	defer endCase()
	_, _, err := tryRecord(ctx, httptape.Config{}, func(w http.ResponseWriter, r *http.Request) {
		flush(w)
		<-r.Context().Done()
	}, func(c *client) {
		if response, err := c.send("GET /events", ""); err == nil {
			_ = response.Body.Close()
		}
		endCase()
	})
	var out *tape.Outcome
	if !errors.As(err, &out) || out.Error() != "captureIncomplete: GET $API/events: the answer had not ended when the case did" {
		t.Errorf("got %v", err)
	}
}

func TestBadAddresses(t *testing.T) {
	for _, address := range []string{"", "api.invalid", "ftp://api.invalid", "http://", "http://me:hidden@api.invalid", "http://api.invalid?hidden"} {
		_, err := httptape.StartRecording(httptape.Config{Servers: []httptape.Server{{Name: "API", Address: address}}})
		if err == nil || !strings.HasPrefix(err.Error(), "the address of API") || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestARequestThatIsGivenUpIsIncomplete(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	_, _, err := tryRecord(ctx, httptape.Config{}, func(_ http.ResponseWriter, r *http.Request) {
		giveUp()
		<-r.Context().Done()
	}, func(c *client) {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.base, nil)
		if response, err := c.Do(request); err == nil {
			_ = response.Body.Close()
		}
	})
	if out := new(tape.Outcome); !errors.As(err, &out) || out.Verdict != tape.CaptureIncomplete {
		t.Errorf("got %v", err)
	}
}

func TestACompressedBodyKeepsItsBytes(t *testing.T) {
	var file bytes.Buffer
	z := gzip.NewWriter(&file)
	z.Name = "notes"
	fmt.Fprint(z, "some notes")
	_ = z.Close()
	serve := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		if r.URL.Path == "/v1/streamed" {
			flush(w)
		}
		_, _ = w.Write(file.Bytes())
	}
	program := func(c *client) {
		for _, line := range []string{"GET /sized", "GET /streamed"} {
			if got := c.ask(line, "", "Accept-Encoding", "gzip"); got != file.String() {
				t.Errorf("%s: got %q, want %q", line, got, &file)
			}
		}
	}
	text, _ := record(t, httptape.Config{}, serve, program)
	wantCompleted(t, httptape.Config{}, text, program)

	// People read and edit the plain body, so that has the last word.
	_, seen := replay(t, httptape.Config{}, strings.ReplaceAll(text, "some notes", "edited"), sends("GET /sized"))
	if !slices.Equal(seen, []string{`200 "edited" gzip`}) {
		t.Errorf("got %q", seen)
	}
}
