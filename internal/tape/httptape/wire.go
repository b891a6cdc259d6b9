package httptape

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/tape"
)

// receive reads a request. It also returns its body as it came, perhaps compressed.
func receive(server string, r *http.Request) (request tape.Request, sent []byte, err error) {
	request = tape.Request{
		Server: server, Method: r.Method, Target: tape.Text(r.URL.RequestURI()),
		Type: tape.Text(r.Header.Get("Content-Type")), Headers: comparedHeaders(r.Header),
	}
	if r.Method == http.MethodConnect || strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return request, nil, errors.New("a tape cannot keep a WebSocket or a tunnel")
	}
	sent, err = readBody(r.Body)
	if err != nil {
		return request, nil, err
	}
	plain, err := decompress(r.Header.Get("Content-Encoding"), bytes.NewReader(sent))
	if err != nil {
		return request, nil, err
	}
	body, err := readBody(plain)
	request.Body = string(body)
	return request, sent, err
}

func readBody(from io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(from, tape.MaxBody+1))
	if len(body) > tape.MaxBody {
		return nil, tape.ErrBodyTooLarge
	}
	return body, err
}

// decompress undoes a Content-Encoding. One that it does not know is refused, as a
// secret inside could not be found.
func decompress(encoding string, from io.Reader) (plain io.Reader, err error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return from, nil
	case "gzip", "x-gzip":
		plain, err = gzip.NewReader(from)
	case "deflate":
		plain, err = zlib.NewReader(from)
	default:
		return nil, fmt.Errorf("the body has the Content-Encoding %q, and a tape keeps only gzip and deflate", encoding)
	}
	if errors.Is(err, io.EOF) { // no bytes at all
		return strings.NewReader(""), nil
	}
	return plain, err
}

type compressor interface {
	io.WriteCloser
	Flush() error
}

// compress returns nil if the encoding leaves the bytes as they are.
func compress(encoding string, to io.Writer) compressor {
	switch strings.ToLower(encoding) {
	case "gzip", "x-gzip":
		return gzip.NewWriter(to)
	case "deflate":
		return zlib.NewWriter(to)
	}
	return nil
}

// endToEnd returns a copy of h without the headers that are about one connection.
func endToEnd(h http.Header) http.Header {
	h = h.Clone()
	for name := range strings.SplitSeq(strings.Join(h["Connection"], ","), ",") {
		h.Del(strings.TrimSpace(name))
	}
	for _, name := range []string{"Connection", "Keep-Alive", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Alt-Svc"} {
		h.Del(name)
	}
	return h
}

func headerLines(h http.Header) (lines []tape.Text) {
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, value := range h[name] {
			lines = append(lines, tape.Text(name+": "+value))
		}
	}
	return lines
}

func splitHeader(line tape.Text) (name, value string) {
	name, value, _ = strings.Cut(string(line), ": ")
	return http.CanonicalHeaderKey(name), value
}

func headerValue(r *tape.Response, name string) string {
	for _, line := range r.Headers {
		if found, value := splitHeader(line); found == name {
			return value
		}
	}
	return ""
}

// edited returns r with each header's value and its body changed.
func edited(r tape.Response, header func(name, value string) string, body func(string) string) tape.Response {
	r.Headers, r.Trailers, r.Body = editHeaders(r.Headers, header), editHeaders(r.Trailers, header), body(r.Body)
	return r
}

// isAsSent reports whether r has the server's own bytes for its body, as that is now.
func isAsSent(r *tape.Response) bool {
	if r.Compressed == nil {
		return false
	}
	plain, err := decompress(headerValue(r, "Content-Encoding"), bytes.NewReader(r.Compressed))
	if err != nil {
		return false
	}
	body, err := readBody(plain)
	return err == nil && string(body) == r.Body
}

func hasBody(method string, status int) bool {
	return method != http.MethodHead && status != http.StatusNoContent && status != http.StatusNotModified
}

// A stream is an answer that is being sent. A failure to write is ignored throughout:
// a program is free to hang up on an answer.
type stream struct {
	w          http.ResponseWriter
	compressor compressor // nil if there is none
}

func setHeaders(w http.ResponseWriter, r *tape.Response) {
	h := w.Header()
	h["Date"], h["Content-Type"] = nil, nil // or net/http would make them up
	for _, line := range r.Headers {
		h.Add(splitHeader(line))
	}
}

// startStream sends the status and the headers of r at once.
func startStream(w http.ResponseWriter, r *tape.Response) stream {
	setHeaders(w, r)
	w.WriteHeader(r.Status)
	s := stream{w, compress(w.Header().Get("Content-Encoding"), w)}
	_ = http.NewResponseController(w).Flush()
	return s
}

func (s stream) write(part string) {
	if s.compressor == nil {
		_, _ = io.WriteString(s.w, part)
	} else {
		_, _ = io.WriteString(s.compressor, part)
		_ = s.compressor.Flush()
	}
	_ = http.NewResponseController(s.w).Flush()
}

func (s stream) end(r *tape.Response) {
	if r.Dropped {
		dropConnection()
	}
	if s.compressor != nil {
		_ = s.compressor.Close()
	}
	for _, line := range r.Trailers {
		name, value := splitHeader(line)
		s.w.Header().Add(http.TrailerPrefix+name, value)
	}
}

// dropConnection ends the calling handler. It is net/http's way to close a connection
// without completing the answer.
func dropConnection() { panic(http.ErrAbortHandler) }

// respond sends a whole answer, which must be the last that its handler does.
func respond(w http.ResponseWriter, method string, r *tape.Response) {
	switch {
	case r.Status == 0:
		dropConnection()
	case !hasBody(method, r.Status):
		setHeaders(w, r)
		w.WriteHeader(r.Status)
	case r.Streamed:
		s, body := startStream(w, r), r.Body
		if isAsSent(r) {
			s.compressor, body = nil, string(r.Compressed)
		}
		s.write(body)
		s.end(r)
	default:
		respondSized(w, r)
	}
}

func respondSized(w http.ResponseWriter, r *tape.Response) {
	setHeaders(w, r)
	var body bytes.Buffer
	c := compress(w.Header().Get("Content-Encoding"), &body)
	switch {
	case c == nil:
		body.WriteString(r.Body)
	case isAsSent(r):
		body.Write(r.Compressed)
	case r.Dropped:
		_, _ = io.WriteString(c, r.Body)
		_ = c.Flush()
	default:
		_, _ = io.WriteString(c, r.Body)
		_ = c.Close()
	}
	// The length is that of today's body, in which addresses and secrets have changed.
	length := body.Len()
	if r.Dropped {
		promised, _ := strconv.Atoi(w.Header().Get("Content-Length"))
		length = max(promised, length+1)
	}
	w.Header().Set("Content-Length", strconv.Itoa(length))
	w.WriteHeader(r.Status)
	_, _ = w.Write(body.Bytes())
	if r.Dropped {
		_ = http.NewResponseController(w).Flush()
		dropConnection()
	}
}
