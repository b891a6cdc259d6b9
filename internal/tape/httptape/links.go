package httptape

import (
	"encoding/json"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/tape"
)

// An origin is the scheme, the host and the port of a URL.
type origin struct{ scheme, host, port string }

func originOf(u *url.URL) origin {
	return origin{u.Scheme, strings.TrimSuffix(u.Host, ":"+u.Port()), u.Port()}
}

func (e Endpoint) origin() origin {
	host, port, _ := net.SplitHostPort(e.Host) // which the listener gave
	return origin{"http", host, port}
}

// standInOrigin is how a tape names a server. No lookup of .invalid ever succeeds.
func standInOrigin(name string) origin { return origin{"http", name + ".trigate.invalid", ""} }

// key leaves out the scheme: behind a proxy, many servers link to themselves by http.
func (o origin) key() string {
	if o.port == "80" || o.port == "443" {
		o.port = ""
	}
	return strings.ToLower(o.host) + ":" + o.port
}

// links says where the URLs of some origins are to lead instead.
type links map[string]origin

// linksBetween maps the origins of the first list to those of the second. If two
// names share an origin, it goes to the preferred one.
func linksBetween(from, to []origin, preferred int) links {
	l := links{}
	for i := range from {
		l[from[i].key()] = to[i]
	}
	l[from[preferred].key()] = to[preferred]
	return l
}

// urlStart matches an origin as it is, in JSON with escaped slashes, and inside a query.
var urlStart = regexp.MustCompile(`(?i)(?:(https?)(:|%3A))?(//|\\/\\/|%2F%2F)([\w-]+(?:\.[\w-]+)*|\[[0-9a-f:]+\])(?:(?::|%3A)(\d+))?`)

func (l links) rewrite(text string) string {
	if !l.mayBeIn(text) { // most texts, for which the expression would be slow
		return text
	}
	return urlStart.ReplaceAllStringFunc(text, func(found string) string {
		m := urlStart.FindStringSubmatch(found)
		scheme, colon, slashes := m[1], m[2], m[3]
		to, known := l[origin{host: m[4], port: m[5]}.key()]
		if !known {
			return found
		}
		found = slashes + to.host
		if scheme != "" {
			found = to.scheme + colon + found
		}
		switch {
		case to.port == "":
			return found
		case slashes[0] == '%':
			return found + "%3A" + to.port
		}
		return found + ":" + to.port
	})
}

func (l links) mayBeIn(text string) bool {
	text = strings.ToLower(text)
	for key := range l {
		if strings.Contains(text, key[:strings.LastIndex(key, ":")]) {
			return true
		}
	}
	return false
}

// isText reports whether a body of this Content-Type can change its length and
// still be read. The links in any other are left alone.
func isText(contentType string) bool {
	contentType = strings.ToLower(contentType)
	isOfficeArchive := strings.Contains(contentType, "openxml")
	for _, part := range []string{"text/", "json", "xml", "yaml", "javascript", "urlencoded", "multipart/form-data"} {
		if strings.Contains(contentType, part) && !isOfficeArchive {
			return true
		}
	}
	return contentType == ""
}

func (l links) rewriteBody(contentType, body string) string {
	mislabelled := looksLikeJSON(body) && json.Valid([]byte(body))
	if !isText(contentType) && !mislabelled || strings.Contains(body, "\x00") {
		return body
	}
	return l.rewrite(body)
}

func (l links) rewriteResponse(r tape.Response) tape.Response {
	return edited(r,
		func(_, value string) string { return l.rewrite(value) },
		func(body string) string { return l.rewriteBody(headerValue(&r, "Content-Type"), body) })
}

// unfinished returns how many bytes at the end of a part of a stream may be the start
// of an origin that the next part completes.
func unfinished(part string) int {
	const longest = 300 // a host name has at most 253 bytes
	tail := part[max(len(part)-longest, 0):]
	const originBytes = `abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:/\%[]`
	return len(tail) - len(strings.TrimRight(tail, originBytes))
}
