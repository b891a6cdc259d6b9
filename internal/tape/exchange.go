package tape

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxBody is the most bytes that a request or a response may have, uncompressed.
const MaxBody = 16 << 20

// ErrBodyTooLarge is the error for a body past MaxBody.
var ErrBodyTooLarge = fmt.Errorf("the body is larger than the limit of %d MiB", MaxBody>>20)

// A Server is one name of a case's `http`. Its address is not kept, as a replay needs none.
type Server struct {
	Name string `json:"name"`
	Path Text   `json:"path,omitempty"` // of its address, which its variable ends with too
}

// An Exchange is an HTTP request and its answer.
type Exchange struct {
	Request  Request
	Response Response

	// These are set by Open.
	Line       int
	Incomplete bool // the tape ends before the answer does
}

// A Request is all of one that a replay compares.
type Request struct {
	Server        string `json:"server"`
	Method        string `json:"method"`
	Target        Text   `json:"target"`                  // the path and the query, with no more escapes than they need
	Type          Text   `json:"type,omitempty"`          // its Content-Type
	Headers       []Text `json:"headers,omitempty"`       // "Name: value", for the others that do not vary
	Authorization bool   `json:"authorization,omitempty"` // all that version 2 has of those
	Body          string `json:"-"`
}

// A Response is what the server answered. Its Body is not compressed, whatever its headers say.
type Response struct {
	Status     int    `json:"status,omitempty"`   // 0 if the connection was dropped before it
	Dropped    bool   `json:"dropped,omitempty"`  // the server closed the connection before the end
	Streamed   bool   `json:"streamed,omitempty"` // it had no Content-Length
	Headers    []Text `json:"headers,omitempty"`  // "Name: value"
	Trailers   []Text `json:"trailers,omitempty"`
	Overlaps   int    `json:"overlaps,omitempty"`   // how many later requests began before the server answered
	Compressed []byte `json:"compressed,omitempty"` // the body as the server sent it, if nothing was replaced in it
	Body       string `json:"-"`
}

// A body follows its record as Lines lines of Text, so that a diff of two tapes shows
// the lines that changed.
type (
	requestLine struct {
		Request
		Lines int `json:"lines,omitempty"`
	}
	responseLine struct {
		Response
		Lines int `json:"lines,omitempty"`
	}
)

// Exchange adds a request and its answer. All reads must have been added.
func (r *Recorder) Exchange(e *Exchange) error {
	if r.err == nil && max(len(e.Request.Body), len(e.Response.Body)) > MaxBody {
		r.err = ErrBodyTooLarge
	}
	sent, answered := bodyLines(e.Request.Body), bodyLines(e.Response.Body)
	r.write(&entry{Request: &requestLine{e.Request, len(sent)}})
	for _, line := range sent {
		r.write(line)
	}
	r.write(&entry{Response: &responseLine{e.Response, len(answered)}})
	for _, line := range answered {
		r.write(line)
	}
	r.requests++
	return r.err
}

// EndHTTP completes an HTTP tape.
func (r *Recorder) EndHTTP() error {
	r.ended = r.write(&entry{End: &ending{Reads: r.reads, Requests: r.requests}})
	return r.err
}

const (
	textWidth   = 100 // bytes after which a line of a body is cut at the next chance
	binaryWidth = 768
)

// bodyLines cuts a body into the lines that a tape has for it.
func bodyLines(body string) (lines []Text) {
	cut := func(s string, at func(string) int) {
		for s != "" {
			n := at(s)
			lines, s = append(lines, Text(s[:n])), s[n:]
		}
	}
	if strings.Contains(body, "\x00") { // binary, so its newlines mean nothing
		cut(body, func(s string) int { return min(len(s), binaryWidth) })
		return lines
	}
	for line := range strings.Lines(body) {
		if len(line) > textWidth {
			cut(line, textCut)
		} else {
			lines = append(lines, Text(line))
		}
	}
	return lines
}

// textCut returns where to cut a long line. The end of a JSON object is preferred
// even early on: a change to one item of a list then leaves the others' lines alone.
func textCut(line string) int {
	if i := strings.Index(line[:min(len(line), textWidth)], "},"); i >= 0 {
		return i + len("},")
	}
	if len(line) <= textWidth {
		return len(line)
	}
	end := min(len(line), binaryWidth)
	if i := strings.IndexAny(line[textWidth:end], ",> "); i >= 0 {
		return textWidth + i + 1
	}
	for end < len(line) && end < binaryWidth+utf8.UTFMax && !utf8.RuneStart(line[end]) {
		end++ // or both halves would be written in Base64
	}
	return end
}

// An exchangeReader puts exchanges together from their lines.
type exchangeReader struct {
	exchanges      []Exchange
	awaitsResponse bool
	linesLeft      int // of the body that is being read
	body           bytes.Buffer
}

func (x *exchangeReader) request(line *requestLine, number int, servers []Server) error {
	switch {
	case !slices.ContainsFunc(servers, func(s Server) bool { return s.Name == line.Server }):
		return fmt.Errorf("the first line names no server %q", clip(line.Server))
	case line.Method == "" || line.Target == "":
		return errors.New("the request lacks its method or its target")
	}
	if err := checkHeaders(line.Headers); err != nil {
		return err
	}
	x.exchanges = append(x.exchanges, Exchange{Request: line.Request, Line: number, Incomplete: true})
	x.awaitsResponse = true
	return x.startBody(line.Lines)
}

var headerLine = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+: [^\r\n]*$")

func checkHeaders(headers []Text) error {
	for _, header := range headers {
		if !headerLine.MatchString(string(header)) {
			return fmt.Errorf(`found the header %q, want "Name: value"`, clip(string(header)))
		}
	}
	return nil
}

func (x *exchangeReader) response(line *responseLine) error {
	isFinal := 200 <= line.Status && line.Status <= 999
	switch {
	case !x.awaitsResponse:
		return errors.New("the response has no request above it")
	case !isFinal && (line.Status != 0 || !line.Dropped):
		return fmt.Errorf("found the status %d, want 200 to 999", line.Status)
	case line.Overlaps < 0:
		return fmt.Errorf("an answer cannot overlap %d requests", line.Overlaps)
	}
	if err := checkHeaders(slices.Concat(line.Headers, line.Trailers)); err != nil {
		return err
	}
	x.exchanges[len(x.exchanges)-1].Response = line.Response
	x.awaitsResponse = false
	return x.startBody(line.Lines)
}

func (x *exchangeReader) startBody(lines int) error {
	if lines < 0 {
		return fmt.Errorf("a body cannot have %d lines", lines)
	}
	x.linesLeft = lines
	x.body.Reset()
	x.endBody()
	return nil
}

func (x *exchangeReader) bodyLine(line []byte) error {
	var part Text
	if err := decode(line, &part); err != nil {
		return fmt.Errorf("the body above lacks %s: %w", counted(x.linesLeft, "line"), err)
	}
	if x.body.Len()+len(part) > MaxBody {
		return ErrBodyTooLarge
	}
	x.body.WriteString(string(part))
	x.linesLeft--
	x.endBody()
	return nil
}

// endBody gives the body to its record, once it is whole.
func (x *exchangeReader) endBody() {
	if x.linesLeft > 0 {
		return
	}
	e := &x.exchanges[len(x.exchanges)-1]
	if x.awaitsResponse {
		e.Request.Body = x.body.String()
	} else {
		e.Response.Body, e.Incomplete = x.body.String(), false
	}
}
