package httptape

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/trigate/trigate/internal/tape"
)

// A Recording forwards a case's requests to the real servers, each once. It keeps all in
// memory until the case has ended, since a later header may show that an earlier body
// contained a credential.
type Recording struct {
	session
	addresses []*url.URL
	real      []origin
	transport *http.Transport
	ctx       context.Context // of all that is forwarded
	stop      context.CancelFunc

	calls   []*call
	skipped atomic.Bool
}

// A call is an exchange as it was, secrets and all.
type call struct {
	tape.Exchange
	server int
	skip   bool
	err    error
}

// An incompleteError says why an answer was not recorded whole.
type incompleteError string

func (e incompleteError) Error() string { return string(e) }

const (
	errHungUp  = incompleteError("the program hung up before the answer came")
	errEndless = incompleteError("the answer had not ended when the case did")
)

// StartRecording starts the servers. The caller must call Finish.
func StartRecording(config Config) (*Recording, error) {
	r := &Recording{transport: &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		// net/http sends a request again if a connection that it reused fails, and so
		// does its HTTP/2. Without either, the server gets each request once.
		DisableKeepAlives:  true,
		Protocols:          new(http.Protocols),
		DisableCompression: true,
	}}
	r.transport.Protocols.SetHTTP1(true)
	r.ctx, r.stop = context.WithCancel(context.Background())
	r.init(config)
	if err := r.startAll(r.startServer); err != nil {
		r.stop()
		return nil, err
	}
	return r, nil
}

func (r *Recording) startServer(s Server) error {
	address, err := parseAddress(s)
	if err != nil {
		return err
	}
	r.addresses, r.real = append(r.addresses, address), append(r.real, originOf(address))
	return r.start(s.Name, address.EscapedPath(), r.serve)
}

// Skip says whether the requests that come from now on stay off the tape. They do while
// a function runs whose own result is recorded, as no replay will call it.
func (r *Recording) Skip(skip bool) { r.skipped.Store(skip) }

func (r *Recording) serve(server int, w http.ResponseWriter, from *http.Request) {
	r.ready.Wait()
	c := &call{server: server, skip: r.skipped.Load()}
	r.mu.Lock()
	r.calls = append(r.calls, c)
	r.redactor.learnHeaders(from.Header)
	r.mu.Unlock()

	var sent []byte
	c.Request, sent, c.err = receive(r.endpoints[server].Name, from)
	if c.err != nil {
		refuse(w, c.err.Error())
		return
	}
	response, reached, err := r.forward(server, from, sent)
	if err == nil {
		defer response.Body.Close() //nolint:errcheck // only read
	}
	switch {
	case from.Context().Err() != nil: // a replay would answer at once, and so take another course
		c.err = errHungUp
	case r.ctx.Err() != nil: // it was cut off by Finish, and not by the server
		c.err = errEndless
	case err == nil:
		r.relay(c, w, response)
	case reached:
		c.Response.Dropped = true
		dropConnection()
	default:
		c.err = fmt.Errorf("the real server cannot be reached: %w", err)
		refuse(w, "the real server cannot be reached")
	}
}

// forward sends a request on. If that fails, reached says whether the server had taken it.
func (r *Recording) forward(server int, from *http.Request, body []byte) (_ *http.Response, reached bool, _ error) {
	// A link that the program sends back must name the real server again.
	toReal := linksBetween(r.loopback, r.real, server)
	target := *r.addresses[server]
	target.Path, target.RawPath, target.RawQuery = from.URL.Path, from.URL.RawPath, toReal.rewrite(from.URL.RawQuery)
	if from.Header.Get("Content-Encoding") == "" {
		body = []byte(toReal.rewriteBody(from.Header.Get("Content-Type"), string(body)))
	}
	// Not the request's own context: a program may hang up on a body that it does not
	// need, and the tape must still have all of it.
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(r.ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, from.Method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	request.Header = endToEnd(from.Header)
	for _, values := range request.Header {
		for i := range values {
			values[i] = toReal.rewrite(values[i])
		}
	}
	request.Header.Del("Expect")                       // the body is here already
	request.Header.Set("User-Agent", from.UserAgent()) // if that is empty, net/http adds none of its own
	limitEncodings(request.Header)
	response, err := r.transport.RoundTrip(request)
	return response, connected.Load(), err
}

// limitEncodings keeps the server from compressing in a way that decompress does not know.
func limitEncodings(h http.Header) {
	const name = "Accept-Encoding"
	if h[name] == nil {
		return
	}
	accepted := slices.DeleteFunc(strings.Split(strings.Join(h[name], ","), ","), func(choice string) bool {
		encoding, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(choice)), ";")
		return encoding != "gzip" && encoding != "deflate"
	})
	h.Set(name, cmp.Or(strings.Join(accepted, ","), "identity"))
}

// relay passes an answer on to the program as it comes, and keeps it.
func (r *Recording) relay(c *call, w http.ResponseWriter, from *http.Response) {
	r.mu.Lock()
	r.redactor.learnHeaders(from.Header)
	r.mu.Unlock()
	if from.StatusCode < http.StatusOK {
		c.err = errors.New("the server switched to another protocol, which a tape cannot keep")
		refuse(w, c.err.Error())
		return
	}
	header, kept := endToEnd(from.Header), &c.Response
	for i, cookie := range header["Set-Cookie"] {
		header["Set-Cookie"][i] = forLoopback(cookie)
	}
	withBody := hasBody(c.Request.Method, from.StatusCode)
	*kept = tape.Response{Status: from.StatusCode, Headers: headerLines(header), Streamed: withBody && from.ContentLength < 0}

	toLoopback := linksBetween(r.real, r.loopback, c.server)
	live := toLoopback.rewriteResponse(*kept)
	pass := func(string) {}
	var out stream
	if kept.Streamed { // the program may act on one part before the server sends the next
		out = startStream(w, &live)
		pass = func(part string) { out.write(toLoopback.rewriteBody(header.Get("Content-Type"), part)) }
	}
	if withBody {
		c.err = r.readAnswer(kept, from, pass)
	}
	if withBody && !kept.Dropped { // it follows from the body, which may be edited
		header.Del("Content-Length")
	}
	kept.Headers, kept.Trailers = headerLines(header), headerLines(from.Trailer)
	live = toLoopback.rewriteResponse(*kept)
	switch {
	case c.err != nil && kept.Streamed:
		dropConnection()
	case c.err != nil:
		refuse(w, c.err.Error())
	case kept.Streamed:
		out.end(&live)
	default:
		respond(w, c.Request.Method, &live)
	}
}

// A watchedReader tells a connection that broke from a body that does not decompress.
type watchedReader struct {
	io.Reader
	broke bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.broke = w.broke || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// readAnswer fills in the body of kept, and hands each part to pass on the way.
func (r *Recording) readAnswer(kept *tape.Response, from *http.Response, pass func(string)) error {
	connection := &watchedReader{Reader: from.Body}
	plain, err := decompress(from.Header.Get("Content-Encoding"), connection)
	var body strings.Builder
	buffer, passed := make([]byte, 32<<10), 0
	for err == nil {
		var n int
		n, err = plain.Read(buffer)
		if body.Len()+n > tape.MaxBody {
			return tape.ErrBodyTooLarge
		}
		body.Write(buffer[:n])
		part := body.String()[passed:]
		if err == nil && isText(from.Header.Get("Content-Type")) {
			part = part[:len(part)-unfinished(part)]
		}
		pass(part)
		passed += len(part)
	}
	kept.Body = body.String()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case r.ctx.Err() != nil:
		return errEndless
	case connection.broke:
		kept.Dropped = true
		return nil
	}
	return err
}

// Finish waits for the answers that are under way, until ctx ends, and stops the
// servers. It returns the start of the tape and its exchanges. An error, which is a
// *tape.Outcome if an answer is not whole, means that there must be no tape.
func (r *Recording) Finish(ctx context.Context) (start tape.Start, exchanges []tape.Exchange, err error) {
	r.drain(ctx)
	r.stop()
	if err := r.close(); err != nil {
		return start, nil, err
	}
	for _, e := range r.endpoints {
		start.HTTP = append(start.HTTP, tape.Server{Name: e.Name, Path: tape.Text(r.Hide(e.Path))})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var incomplete error // which any failure outranks
	for _, c := range r.calls {
		if c.skip {
			continue
		}
		err := cmp.Or(c.err, r.redactor.checkArchive(c.Request.Body), r.redactor.checkArchive(c.Response.Body))
		toStandIns := linksBetween(slices.Concat(r.loopback, r.real), slices.Concat(r.standIns, r.standIns), len(r.real)+c.server)
		e := tape.Exchange{Request: r.onTape(c.Request), Response: r.redactor.hideResponse(toStandIns.rewriteResponse(c.Response))}
		switch line := describe(&e.Request, start.HTTP); {
		case errors.As(err, new(incompleteError)):
			incomplete = cmp.Or(incomplete, error(&tape.Outcome{Verdict: tape.CaptureIncomplete, Reason: line + ": " + err.Error()}))
		case err != nil:
			return start, nil, fmt.Errorf("%s cannot be recorded: %s", line, r.redactor.current().Replace(err.Error()))
		}
		exchanges = append(exchanges, e)
	}
	return start, exchanges, incomplete
}
