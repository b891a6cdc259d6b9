package httptape

import (
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
)

// varying are the request headers that a tape leaves out. All others are compared.
var varying = strings.Fields(`
	content-length content-encoding content-type expect
	content-md5 digest content-digest repr-digest *-content-sha256 x-amz-checksum-crc* x-amz-checksum-sha*
	user-agent *-user-agent x-goog-api-client x-stainless-* amz-sdk-*
	date x-date x-amz-date x-ms-date x-goog-date timestamp *-timestamp signature-input
	traceparent tracestate baggage b3 x-b3-* sentry-trace x-cloud-trace-context x-datadog-* *-trace-id
	request-id *-request-id *-correlation-id`)

// varyingIfSigned are the headers and parameters that make each signature a new one.
var varyingIfSigned = strings.Fields(`nonce *-nonce *_nonce ts *-ts *_ts
	timestamp *-timestamp *_timestamp expires 
	x-amz-date x-goog-date x-time x-request-date x-request-time x-auth-date x-auth-time x-sign*-date x-sign*-time`)

// varies stands for a value of which it only counts that it is there.
const varies = "trigate-varies"

func matchesAny(patterns []string, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), name) // a bad pattern matches nothing
		return matched
	})
}

// comparedHeaders returns those of a request that a tape keeps.
func comparedHeaders(h http.Header) []tape.Text {
	h = endToEnd(h)
	for name := range h {
		if matchesAny(varying, name) {
			delete(h, name)
		} else if strings.HasSuffix(name, "Idempotency-Key") { // a program that stops sending one may pay twice
			h.Set(name, varies)
		}
	}
	// The list grows with a client's version, and a tape has no use for more than this.
	if strings.Contains(strings.Join(h["Accept-Encoding"], ","), "gzip") {
		h.Set("Accept-Encoding", "gzip")
	} else {
		h.Del("Accept-Encoding")
	}
	return headerLines(h)
}

// sentKind is Names.KindOf for a header or a parameter of a request. One named "key" is
// a credential more often there than in a document.
func sentKind(names secret.Names, name, value string) secret.Kind {
	const shortest = 12
	kind := names.KindOf(name, value)
	isOneLongWord := len(value) >= shortest && !strings.ContainsAny(value, " /")
	if kind == secret.Public && names.Kind(name) == secret.Doubtful && isOneLongWord {
		return secret.Doubtful
	}
	return kind
}

func editHeaders(lines []tape.Text, edit func(name, value string) string) (changed []tape.Text) {
	for _, line := range lines {
		name, value := splitHeader(line)
		changed = append(changed, tape.Text(name+": "+edit(name, value)))
	}
	return changed
}

// changesState reports whether a request with this method may change what a server has.
func changesState(method string) bool {
	return !slices.Contains([]string{"GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PROPFIND", "REPORT"}, method)
}
