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
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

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

	offered  string // the program's Accept-Encoding
	overlaps int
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
	began := len(r.calls)
	r.mu.Unlock()

	var sent []byte
	c.Request, sent, c.err = receive(r.endpoints[server].Name, from)
	if c.err != nil {
		refuse(w, c.err.Error())
		return
	}
	c.offered = from.Header.Get("Accept-Encoding")
	if changesState(from.Method) {
		time.Sleep(linger)
	}
	response, reached, err := r.forward(server, from, sent)
	// Before the program has a byte of the answer, or its next request might seem to overlap this one.
	r.mu.Lock()
	c.overlaps = len(r.calls) - began
	r.mu.Unlock()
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

var authority = regexp.MustCompile(`^([\w+.-]+:)?//[^/?#]*`)

// checkAnswer refuses an answer by its status and headers.
func (r *Recording) checkAnswer(c *call, from *http.Response) error {
	if from.StatusCode < http.StatusOK {
		return errors.New("the server switched to another protocol, which a tape cannot keep")
	}
	isRedirect := from.StatusCode/100 == 3 && from.StatusCode != http.StatusNotModified
	location := linksBetween(r.real, r.loopback, c.server).rewrite(from.Header.Get("Location"))
	to, err := url.Parse(authority.FindString(location)) // a client follows a path that is no valid one too
	if !isRedirect || c.skip || authority.FindString(location) == "" {
		return nil
	}
	if err != nil {
		return errors.New("it redirects to an address that is no URL")
	}
	scheme := cmp.Or(to.Scheme, r.real[c.server].scheme)
	isOurs := slices.ContainsFunc(r.loopback, func(o origin) bool { return o.key() == originOf(to).key() })
	if isOurs || to.Host == "" || scheme != "http" && scheme != "https" {
		return nil
	}
	const format = `it redirects to a server that a replay would really call: add OTHER = "%s://%s" to ` + "`http`"
	return fmt.Errorf(format, scheme, to.Host)
}

func isCompressed(r *tape.Response) bool {
	return compress(headerValue(r, "Content-Encoding"), io.Discard) != nil
}

// relay passes an answer on to the program as it comes, and keeps it.
func (r *Recording) relay(c *call, w http.ResponseWriter, from *http.Response) {
	c.err = r.checkAnswer(c, from)
	if c.err != nil {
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
	// The program may act on one part before the server sends the next. But the parts of a
	// compressed body would be compressed anew, so that waits unless it is a stream by its type.
	contentType := header.Get("Content-Type")
	isEndless := strings.Contains(contentType, "stream") || strings.Contains(contentType, "ndjson")
	inParts := kept.Streamed && (!isCompressed(kept) || isEndless && isText(contentType))
	if inParts {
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
	case c.err != nil && inParts:
		dropConnection()
	case c.err != nil:
		refuse(w, c.err.Error())
	case inParts:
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
	var sent bytes.Buffer
	if isCompressed(kept) {
		connection.Reader = io.TeeReader(io.LimitReader(from.Body, 2*tape.MaxBody), &sent)
	}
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
		kept.Compressed = sent.Bytes()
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
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := slices.DeleteFunc(r.calls, func(c *call) bool { return c.skip })
	exchanges = r.inPlaces(calls)
	for _, e := range r.endpoints {
		start.HTTP = append(start.HTTP, tape.Server{Name: e.Name, Path: tape.Text(r.redactor.Hide(e.Path))})
	}
	start.Issued = r.redactor.Issued()
	var incomplete error // which any failure outranks
	for i, c := range calls {
		e, hide := &exchanges[i], r.redactor.HideInStyle
		e.Request = r.onTape(e.Request)
		e.Response = edited(e.Response, func(_, value string) string { return hide(value) }, hide)
		e.Response.Overlaps = c.overlaps
		err := cmp.Or(c.err, r.redactor.checkArchive(c.Request.Body), r.redactor.checkArchive(c.Response.Body),
			r.keepCompressed(c, &e.Response))
		switch line := describe(&e.Request, start.HTTP); {
		case errors.As(err, new(incompleteError)):
			incomplete = cmp.Or(incomplete, error(&tape.Outcome{Verdict: tape.CaptureIncomplete, Reason: line + ": " + err.Error()}))
		case err != nil:
			return start, nil, fmt.Errorf("%s cannot be recorded: %s", line, r.redactor.Hide(err.Error()))
		}
	}
	return start, exchanges, incomplete
}

// inPlaces returns the exchanges without the secrets that they show to be such. It goes in
// their order, since whoever has a secret first decides its stand-in.
func (r *Recording) inPlaces(calls []*call) (exchanges []tape.Exchange) {
	from, to := slices.Concat(r.loopback, r.real), slices.Concat(r.standIns, r.standIns)
	for _, c := range calls {
		toStandIns := linksBetween(from, to, len(r.real)+c.server)
		request := r.redactor.inRequest(c.Request)
		response := r.redactor.inResponse(toStandIns.rewriteResponse(c.Response))
		exchanges = append(exchanges, tape.Exchange{Request: request, Response: response})
	}
	return exchanges
}

// keepCompressed decides what a tape has of a compressed answer.
func (r *Recording) keepCompressed(c *call, kept *tape.Response) error {
	// 1. If nothing had to be replaced, it has the server's bytes.
	sent := string(kept.Compressed)
	if sent == "" || kept.Body == c.Response.Body && r.redactor.HideInStyle(sent) == sent {
		return nil
	}
	kept.Compressed = nil
	// 2. A program that has asked for compression undoes it, so any bytes will do.
	encoding := strings.TrimPrefix(strings.ToLower(headerValue(kept, "Content-Encoding")), "x-")
	if strings.Contains(strings.ToLower(c.offered), encoding) && isText(headerValue(kept, "Content-Type")) {
		return nil
	}
	// 3. Any other gets a stored file, whose digest it may check.
	return fmt.Errorf("the body is a file in the encoding %s with a secret or a link to the server inside, "+
		"so a replay could not give the bytes that the server sent", encoding)
}
