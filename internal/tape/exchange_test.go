package tape_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/internal/tape"
)

// A session is all that an HTTP tape contains.
type session struct {
	start     tape.Start
	reads     []tape.Read
	exchanges []tape.Exchange
}

// httpSample is what testdata/v2.tape contains.
func httpSample() session {
	get := func(target tape.Text) tape.Request { return tape.Request{Server: "API", Method: "GET", Target: target} }
	gone := tape.Value{Type: "error", Text: "stat: gone", Causes: []tape.Cause{{Type: "*fmt.wrapError", Message: "stat: gone"}, {Type: "*errors.errorString", Message: "gone"}}}
	return session{
		tape.Start{Version: 2, HTTP: []tape.Server{{Name: "API", Path: "/v1"}, {Name: "CDN"}}},
		[]tape.Read{{Name: "disk.stat", At: "x.tri:2:1", Values: []tape.Value{gone}}},
		[]tape.Exchange{
			{
				Request: tape.Request{Server: "API", Method: "POST", Target: "/v1/items?q=a b", Type: "text/plain", Authorization: true, Body: "one\r\ntwo"},
				Response: tape.Response{
					Status: 201, Headers: []tape.Text{"Content-Encoding: gzip", "Set-Cookie: id=trigate-cookie-id"},
					Body: "[" + strings.Repeat(`{"name":"forty bytes, more or less"},`, 3) + "null]\n",
				},
			},
			{Request: tape.Request{Server: "CDN", Method: "GET", Target: "/\xff"}, Response: tape.Response{Status: 200, Body: "\x00\xff\n\x01"}},
			{Request: get("/v1/events"), Response: tape.Response{Status: 200, Streamed: true, Trailers: []tape.Text{"Count: 1"}, Body: "data: é\n\n"}},
			{Request: get("/v1/half"), Response: tape.Response{Status: 200, Dropped: true, Headers: []tape.Text{"Content-Length: 9"}, Body: "half"}},
			{Request: get("/v1/none"), Response: tape.Response{Dropped: true}},
		},
	}
}

func httpText(tb testing.TB, s session) string {
	tb.Helper()
	var b strings.Builder
	recorder := tape.Record(&b, s.start)
	for i := range s.reads {
		_ = recorder.Read(&s.reads[i]) // EndHTTP reports it too
	}
	for i := range s.exchanges {
		_ = recorder.Exchange(&s.exchanges[i])
	}
	if err := recorder.EndHTTP(); err != nil {
		tb.Fatal(err)
	}
	return b.String()
}

var sameExchanges = cmp.Options{cmpopts.IgnoreFields(tape.Exchange{}, "Line"), cmpopts.EquateEmpty()}

// checkRoundTrip writes the exchanges of a finished tape again, and reads them back.
func checkRoundTrip(t *testing.T, opened *tape.Tape) {
	t.Helper()
	if !opened.Finished || len(opened.Start.HTTP) == 0 {
		return
	}
	again, err := open(httpText(t, session{start: opened.Start, exchanges: opened.Exchanges}))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(opened.Exchanges, again.Exchanges, sameExchanges); diff != "" {
		t.Error(diff)
	}
}

func TestSampleOfVersion2OpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v2.tape")
	if err != nil {
		t.Fatal(err)
	}
	want, clean := httpSample(), string(data)
	if diff := cmp.Diff(clean, httpText(t, want)); diff != "" {
		t.Errorf("the recorder no longer writes the sample:\n%s", diff)
	}
	for _, content := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n\r\n")} {
		opened, err := open(content)
		if err != nil {
			t.Fatal(err)
		}
		replayer, _ := opened.Replay()
		if replayer.EndOfReads() == nil {
			t.Error("a read was left over unnoticed")
		}
		replayer, _ = opened.Replay()
		read, err := replayer.Answer(&tape.Read{Name: "disk.stat"})
		if err := errors.Join(err, replayer.EndOfReads()); err != nil || !opened.Finished {
			t.Fatal(err, opened.Summary)
		}
		if diff := cmp.Diff(want.start, opened.Start) + cmp.Diff(&want.reads[0], read) + cmp.Diff(want.exchanges, opened.Exchanges, sameExchanges); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSampleOfVersion3OpensWhole(t *testing.T) {
	want := session{
		start: tape.Start{
			Version: 3, HTTP: []tape.Server{{Name: "API"}}, Issued: []string{"trigate-token-1"},
			Secrets: []tape.Variable{{Name: "LOGIN", StandIn: "ann:trigate-secret-LOGIN-key"}},
		},
		exchanges: []tape.Exchange{
			{
				Request:  tape.Request{Server: "API", Method: "PUT", Target: "/a", Headers: []tape.Text{"X-Api-Key: trigate-credential-1"}},
				Response: tape.Response{Status: 200, Overlaps: 1, Body: `{"token":"trigate-token-1"}`},
			},
			{
				Request: tape.Request{Server: "API", Method: "GET", Target: "/b"},
				Response: tape.Response{
					Status: 200, Headers: []tape.Text{"Content-Encoding: deflate"}, Body: "b", Compressed: []byte("x\x9cK\x02\x00\x00c\x00c"),
				},
			},
		},
	}
	data, err := os.ReadFile("testdata/v3.tape")
	if err != nil {
		t.Fatal(err)
	}
	opened, err := open(string(data))
	if err != nil || !opened.Finished {
		t.Fatal(err, opened)
	}
	if diff := cmp.Diff(want.start, opened.Start) + cmp.Diff(want.exchanges, opened.Exchanges, sameExchanges); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(string(data), httpText(t, want)); diff != "" {
		t.Errorf("the recorder no longer writes the sample:\n%s", diff)
	}
}

func TestNoCutLeavesAnAnswerThatSeemsWhole(t *testing.T) {
	want := httpSample()
	whole := httpText(t, want)
	for size := strings.Index(whole, "\n") + 1; size < len(whole)-len("\n"); size++ {
		opened, err := open(whole[:size])
		if err != nil || opened.Finished {
			t.Fatalf("cut at %d: %v, %v", size, opened, err)
		}
		for i, e := range opened.Exchanges {
			if diff := cmp.Diff(want.exchanges[i], e, sameExchanges); !e.Incomplete && diff != "" {
				t.Fatalf("cut at %d:\n%s", size, diff)
			}
		}
	}
}

func TestDamageToExchanges(t *testing.T) {
	whole := httpText(t, httpSample())
	lines := strings.SplitAfter(whole, "\n")
	edit := func(from, to string) string { return strings.Replace(whole, from, to, 1) }
	last := len(lines) - 2
	for want, content := range map[string]string{
		"version 1 has no `http`":                          edit(`"tape":2`, `"tape":1`),
		"want either a read or the end record":             `{"tape":1}` + "\n" + lines[2],
		"want one of a read, a request":                    edit(lines[1], "{}\n"),
		`names no server "APP"`:                            edit(`"server":"API"`, `"server":"APP"`),
		"lacks its method":                                 edit(`"POST"`, `""`),
		"the body above lacks 1 line":                      edit(lines[3], ""),
		"found a JSON string":                              edit(lines[3], lines[3]+lines[3]),
		"cannot have -2 lines":                             edit(`"lines":2`, `"lines":-2`),
		"found the status 101":                             edit("201", "101"),
		`found the header "Count"`:                         edit("Count: 1", "Count"),
		"want the response to the request above":           edit(lines[last-1], ""),
		"the response has no request above it":             edit(lines[last-2], ""),
		"a read follows a request":                         edit(lines[last], lines[1]),
		"the end record counts 5 requests, but the tape h": edit(lines[last-2]+lines[last-1], ""),
		"larger than the limit of 16 MiB":                  edit(`"two"`, `"`+strings.Repeat("x", tape.MaxBody)+`"`),
	} {
		if _, err := open(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOneChangedItemIsOneChangedLine(t *testing.T) {
	s := httpSample()
	list := func(second string) []string {
		s.exchanges[0].Response.Body = `[{"id":1},{"id":` + second + "}," + strings.Repeat(`{"id":3},`, 50) + strings.Repeat("é", 1000) + "]"
		return strings.Split(httpText(t, s), "\n")
	}
	before, after := list("2"), list("2222")
	changed := 0
	for i := range before {
		if before[i] != after[i] {
			changed++
		}
	}
	if changed != 1 || strings.Count(strings.Join(after, ""), "base64") != 2 {
		t.Errorf("%d lines changed:\n%s", changed, strings.Join(after, "\n"))
	}
}
