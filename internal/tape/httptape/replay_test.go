package httptape_test

import (
	"fmt"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

type request struct {
	line, body string
	header     []string
}

func (r request) program(c *client) { c.ask(r.line, r.body, r.header...) }

func get(target string) request { return request{line: "GET " + target} }

func with(header ...string) request { return request{"GET /", "", header} }

func signed(day, headers, signature string) request {
	const format = "AWS4-HMAC-SHA256 Credential=made-up-id/%s/r/s3/aws4_request, SignedHeaders=%s, Signature=%s"
	return with("Authorization", fmt.Sprintf(format, day, headers, signature))
}

func post(contentType, body string) request {
	return request{"POST /", body, []string{"Content-Type", contentType}}
}

func postJSON(body string) request { return post("application/json", body) }

func upload(content string) request {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	_ = form.WriteField("file", content)
	_ = form.Close()
	return post(form.FormDataContentType(), body.String())
}

func TestWhichRequestsAreEqual(t *testing.T) {
	scrub := regexp.MustCompile(`\d\d:\d\d|"at":\d+`)
	patterns := func(s string) string { return scrub.ReplaceAllString(s, "TIME") }
	const form = "application/x-www-form-urlencoded"
	for _, tc := range []struct {
		recorded, replayed request
		differs            string
	}{
		{get("/?a=1&b=x+y"), get("/?b=x%20y&a=1"), ""},
		{get("/?t=10%3A00"), get("/?t=11%3A30"), ""},
		{get("/%2Fwork%2F1?f=%2Fwork%2F1"), get("/%2Fwork%2F1?f=%2Fwork%2F2"), ""},
		{get("/?a=1"), get("/?a=2"), "query"},
		{get("/?a=1&a=1"), get("/?a=1"), "query"},
		{get("/?a=1%26b=2"), get("/?a=1&b=2"), "query"},
		{get("/?a=%2B"), get("/?a=+"), "query"},
		{get("/a%2Fb"), get("/a/b"), "path"},
		{get("/a"), get("/a/"), "path"},
		{get("/"), request{line: "DELETE /"}, "method"},
		{request{"GET /", "", []string{"Authorization", "one"}}, request{"GET /", "", []string{"Authorization", "two", "User-Agent", "x"}}, ""},
		{with("X-Amz-Date", "1", "Traceparent", "1", "X-Request-Id", "1"), with("X-Amz-Date", "2", "Date", "2"), ""},
		{with("Range", "bytes=0-1"), with("Range", "bytes=2-3"), "Range"},
		{with("If-Match", `"a"`), get("/"), "If-Match"},
		{with("X-Amz-Target", "GetItem"), with("X-Amz-Target", "DeleteItem"), "X-Amz-Target"},
		{with("Idempotency-Key", "1"), with("Idempotency-Key", "2"), ""},
		{with("Idempotency-Key", "1"), get("/"), "Idempotency-Key"},
		{with("X-Nonce", "1"), with("X-Nonce", "2"), "X-Nonce"},
		{with("X-At", "10:00"), with("X-At", "11:00"), ""},
		{with("X-Api-Key", "one"), with("X-Api-Key", "two"), ""},
		{with("X-Api-Key", "one"), with("X-Api-Key", ""), "X-Api-Key"},
		{with("X-Api-Key", "one"), get("/"), "X-Api-Key"},
		{with("Authorization", "Bearer one"), with("Authorization", "Bearer"), "Authorization"},
		{with("Authorization", "Bearer one"), with("Authorization", "Basic b25lOnR3bw=="), "Authorization"},
		{with("Authorization", "Basic YW5uOnR3bw=="), with("Authorization", "Basic Ym9iOnR3bw=="), "Authorization"},
		{with("Cookie", "a=1; lang=en"), with("Cookie", "lang=en; a=1"), ""},
		{with("Cookie", "lang=en"), with("Cookie", "lang=de"), "Cookie"},
		{with("X-Signature", "4f9a27c1", "X-Nonce", "1"), with("X-Signature", "77b0c3d9", "X-Nonce", "2"), ""},
		{with("X-Signature", "4f9a27c1"), get("/"), "X-Signature"},
		{signed("20260101", "host", "4f9a"), signed("20270101", "host", "77b0"), ""},
		{signed("20260101", "host;range", "4f9a"), signed("20260101", "host", "4f9a"), "Authorization"},
		{get("/?timestamp=1&sig=4f9a27c1"), get("/?timestamp=2&sig=77b0c3d9"), ""},
		{get("/?timestamp=1"), get("/?timestamp=2"), "query"},
		{get("/?key=4f9a27c1e8b35d60"), get("/?key=77b0c3d9e1f24a58"), "query"},
		{get("/?by=a&by=b"), get("/?by=b&by=a"), "query"},
		{request{"GET /", "", []string{"Authorization", "one"}}, get("/"), "Authorization"},
		{post("text/plain;charset=utf-8", "x"), post("Text/Plain; charset=utf-8", "x"), ""},
		{post("text/plain", "x"), post("text/html", "x"), "Content-Type"},
		{post("text/plain", "[1]"), post("text/plain", "[ 1 ]"), "body"},
		{post(form, "a=x+y&t=10%3A00"), post(form, "a=x%20y&t=11%3A00"), ""},
		{post(form, `{"a":1,"b":"+"}`), post(form, `{"b":"+","a":1}`), ""},
		{postJSON(`{"a":1.50,"b":["é",100,-0]}`), postJSON(` { "b": ["\u00e9", 1e2, 0.0], "a": 15e-1 }`), ""},
		{postJSON(`{"at":1,"b":2}`), postJSON(`{"b":2,"at":99}`), ""},
		{postJSON(`{"at":1,"b":2}`), postJSON(`{"b":3,"at":99}`), "body"},
		{postJSON(`[9007199254740993]`), postJSON(`[9007199254740992]`), "body"},
		{postJSON(`[1,2]`), postJSON(`[2,1]`), "body"},
		{postJSON(`[1]`), postJSON(`["1"]`), "body"},
		{postJSON(`[1]`), postJSON(`[-1]`), "body"},
		{postJSON(`{"a":null}`), postJSON(`{}`), "body"},
		{postJSON(`{"a":1,"a":2}`), postJSON(`{"a":2}`), "body"},
		{postJSON(`"\ud800"`), postJSON(`"\ud801"`), "body"},
		{postJSON(`{}`), postJSON(`{} {}`), "body"},
		{request{"PUT /", gzipped("x"), []string{"Content-Encoding", "gzip"}}, request{"PUT /", "x", nil}, ""},
		{upload("x"), upload("x"), ""},
		{upload("x"), upload("y"), "body"},
	} {
		in := func(dir string) httptape.Config {
			return httptape.Config{Patterns: patterns, Literals: strings.NewReplacer(dir, "$WORK").Replace}
		}
		text, _ := record(t, in("/work/1"), answerOK, tc.recorded.program)
		out, _ := replay(t, in("/work/2"), text, tc.replayed.program)
		if tc.differs == "" && out.Verdict != tape.Completed ||
			tc.differs != "" && (out.Verdict != tape.Diverged || !strings.Contains(out.Reason, "differs in its "+tc.differs+" (")) {
			t.Errorf("%v and %v: got %v, want a difference in %q", tc.recorded, tc.replayed, out, tc.differs)
		}
	}
}

func sends(lines ...string) func(*client) {
	return func(c *client) {
		for _, line := range lines {
			line, body, _ := strings.Cut(line, " < ")
			c.ask(line, body)
		}
	}
}

func TestVerdicts(t *testing.T) {
	const one, two, add = "GET /items?page=1", "GET /items?page=2", `POST /items < {"n": 1}`
	whole, _ := record(t, httptape.Config{}, answerOK, sends(one, two, add))
	lines := strings.SplitAfter(whole, "\n")
	without := func(n int) string { return strings.Join(lines[:len(lines)-1-n], "") }
	for _, tc := range []struct {
		text    string
		program func(*client)
		want    string
	}{
		{whole, sends(two, one, add), "completed: x.tape answered 3 requests"},
		{whole, sends(one, add, two), `diverged: a request comes before one that it followed (x.tape:8)
  tape:   GET $API/items?page=2, then POST $API/items
  replay: POST $API/items, then GET $API/items?page=2
if their order does not matter, add replay = { anyOrder = true }`},
		{whole, sends(one, "GET /items?page=3", add), `diverged: a request is not on the tape; the nearest differs in its query (x.tape:5)
  tape:   GET $API/items?page=2
  replay: GET $API/items?page=3`},
		{whole, sends(one, two, `POST /items < {"n": 2}`), `diverged: a request is not on the tape; the nearest differs in its body (x.tape:8)
  tape:   POST $API/items
          body: {"n":1}
  replay: POST $API/items
          body: {"n":2}`},
		{whole, sends(one, two, add, add), "diverged: a request is sent more often than it was recorded (x.tape:8)\n  tape:   POST $API/items\n  replay: POST $API/items"},
		{whole, sends(one, add), "diverged: a recorded request was not sent (x.tape:5)\n  tape:   GET $API/items?page=2\n  replay: nothing"},
		{whole, sends(slices.Repeat([]string{"GET /x"}, 9)...), "replay: GET $API/x\nand 4 more"},
		{without(1), sends(one, two, add), "prefixReproduced: x.tape has no whole end record, so it proves only a part of the case"},
		{without(1), sends(one, two, add, "GET /later"), "so it proves only a part of the case"},
		{without(1), sends(one, two), "replay: nothing"},
		{without(2), sends(one, two, add), "captureIncomplete: x.tape:8: the tape ends before the answer to POST $API/items does"},
	} {
		if out, _ := replay(t, httptape.Config{}, tc.text, tc.program); !strings.HasSuffix(out.Error(), tc.want) {
			t.Errorf("got\n%v\nwant\n%s", out, tc.want)
		}
	}
}

func TestOrderAmongReadsCountsOnlyIfTheyAreEqual(t *testing.T) {
	var tries atomic.Int64
	serve := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "" {
			fmt.Fprint(w, tries.Add(1))
		}
		fmt.Fprint(w, r.URL.RawQuery)
	}
	program := func(c *client) {
		answers := make([]string, 8)
		var wg sync.WaitGroup
		for i := range answers {
			own := *c
			wg.Go(func() { answers[i] = own.ask(fmt.Sprint("GET /?", i), "") })
		}
		retried := new(client)
		retried.base = c.base
		tries := retried.ask("GET /", "") + retried.ask("GET /", "") + retried.ask("GET /", "")
		wg.Wait()
		c.seen = []string{strings.Join(answers, ""), tries}
	}
	text, _ := record(t, httptape.Config{}, serve, program)
	for range 20 {
		if out, seen := replay(t, httptape.Config{}, text, program); out.Verdict != tape.Completed || strings.Join(seen, "") != "01234567123" {
			t.Fatalf("got %v and %q", out, seen)
		}
	}
}

// A program may write a request and exit, without a look at the answer.
func TestARequestThatNobodyWaitsForStillCounts(t *testing.T) {
	text, _ := record(t, httptape.Config{}, answerOK, sends())
	for sent, want := range map[string]string{
		"GET /v1/beacon HTTP/1.1\r\nHost: x\r\n\r\n":                   "x.tape has no requests\n  replay: GET $API/beacon",
		"OPTIONS * HTTP/1.1\r\nHost: x\r\n\r\n":                        "replay: OPTIONS http://$API_HOST*",
		"PUT /v1 HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nhalf": "PUT $API cannot be replayed: unexpected EOF",
		"hello\r\n": "no HTTP/1 request",
	} {
		for range 20 {
			out, _ := replay(t, httptape.Config{}, text, func(c *client) {
				address, _ := url.Parse(c.base)
				conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address.Host)
				if err != nil {
					t.Fatal(err)
				}
				_, _ = io.WriteString(conn, sent)
				_ = conn.Close()
			})
			if out.Verdict != tape.Diverged || !strings.Contains(out.Reason, want) {
				t.Fatalf("got %v, want %s", out, want)
			}
		}
	}
}

func TestTheHeaderMustFitTheTape(t *testing.T) {
	text, _ := record(t, httptape.Config{}, answerOK, sends())
	for _, tc := range []struct {
		text   string
		server httptape.Server
		want   string
	}{
		{text, httptape.Server{Name: "CDN"}, "recorded without the server CDN"},
		{text, httptape.Server{Name: "API", Address: "https://api.invalid/v2"}, "the address of API has another path"},
		{`{"tape":1}` + "\n", httptape.Server{Name: "API"}, "recorded without `http`"},
	} {
		if _, err := httptape.StartReplay(complete(httptape.Config{Servers: []httptape.Server{tc.server}}), open(t, tc.text)); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}

func TestAScrubDoesNotHideTheWrongID(t *testing.T) {
	id := regexp.MustCompile(`id\d`)
	config := httptape.Config{
		Patterns:   func(s string) string { return id.ReplaceAllString(s, "ID") },
		Identities: func(s string) []string { return id.FindAllString(s, -1) },
		AnyOrder:   true,
	}
	serve := func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path, " id1 id2") }
	text, _ := record(t, config, serve, sends("GET /", "DELETE /id1", "PUT /id7", "PUT /id8", "POST /id5"))

	// The program's own ids may be new, or come in another order.
	out, seen := replay(t, config, text, sends("GET /", "DELETE /id1", "PUT /id8", "PUT /id7", "POST /id6"))
	if out.Verdict != tape.Completed || !strings.Contains(seen[2], "/id8") {
		t.Errorf("got %v and %q", out, seen)
	}
	out, _ = replay(t, config, text, sends("GET /", "DELETE /id2", "PUT /id7", "PUT /id8", "POST /id5"))
	if !strings.Contains(out.Error(), "diverged: a request is not on the tape; the nearest differs in its ids") {
		t.Errorf("got %v", out)
	}
}

func TestAWriteKeepsItsOrder(t *testing.T) {
	const put, read, remove = "PUT /backup", "GET /backup", "DELETE /data"
	text, _ := record(t, httptape.Config{}, answerOK, sends(put, read, remove))
	for _, program := range []func(*client){sends(remove, put, read), sends(read, put, remove), sends(put, remove, read)} {
		if out, _ := replay(t, httptape.Config{}, text, program); !strings.Contains(out.Error(), "comes before one that it followed") {
			t.Errorf("got %v", out)
		}
		if out, _ := replay(t, httptape.Config{AnyOrder: true}, text, program); out.Verdict != tape.Completed {
			t.Errorf("in any order: %v", out)
		}
	}
}

func TestWritesThatWereUnderWayTogetherHaveNoOrder(t *testing.T) {
	var both, done sync.WaitGroup
	both.Add(2)
	text, _ := record(t, httptape.Config{}, func(http.ResponseWriter, *http.Request) { both.Done(); both.Wait() }, func(c *client) {
		for _, line := range []string{"PUT /a", "PUT /b"} {
			own := *c
			done.Go(func() { own.ask(line, "") })
		}
		done.Wait()
	})
	for _, program := range []func(*client){sends("PUT /a", "PUT /b"), sends("PUT /b", "PUT /a")} {
		if out, _ := replay(t, httptape.Config{}, text, program); out.Verdict != tape.Completed {
			t.Errorf("got %v", out)
		}
	}
}

func TestADivergenceNamesTheHeadersToIgnore(t *testing.T) {
	text, _ := record(t, httptape.Config{}, answerOK, with("X-Nonce", "1").program)
	out, _ := replay(t, httptape.Config{}, text, with("X-Nonce", "2").program)
	if !strings.HasSuffix(out.Reason, `add replay = { ignoreHeaders = ["X-Nonce"] }`) {
		t.Errorf("got %v", out)
	}
	if out, _ := replay(t, httptape.Config{IgnoreHeaders: []string{"x-non*"}}, text, with("X-Nonce", "2").program); out.Verdict != tape.Completed {
		t.Errorf("got %v", out)
	}
}

func TestATapeOfVersion2ComparesWhatItDid(t *testing.T) {
	const text = `{"tape":2,"http":[{"name":"API"}]}
{"request":{"server":"API","method":"PUT","target":"/?by=a&by=b&password=plain&again=trigate-authorization","authorization":true}}
{"response":{"status":200,"headers":["Set-Cookie: id=trigate-cookie-id"]}}
{"request":{"server":"API","method":"DELETE","target":"/trigate-secret-TOKEN"}}
{"response":{"status":200}}
{"end":{"reads":0,"requests":2}}
`
	for authorization, want := range map[string]tape.Verdict{"Bearer today-4f9a": tape.Completed, "Bearer another": tape.Diverged} {
		v := vault.New(nil, "")
		v.Declare(vault.Variable{Variable: secret.Variable{Name: "TOKEN", Value: "made-up-id:made-up-key"}})
		out, _ := replay(t, httptape.Config{Vault: v}, text, func(c *client) {
			c.ask("DELETE /made-up-id:made-up-key", "", "Range", "bytes=0-1")
			c.ask("PUT /?by=b&by=a&password=plain&again=today-4f9a", "", "Authorization", authorization)
		})
		if out.Verdict != want {
			t.Errorf("%s: got %v", authorization, out)
		}
	}
}
