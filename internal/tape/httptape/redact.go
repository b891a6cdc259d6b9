package httptape

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
)

const (
	standInPrefix        = "trigate-"
	authorizationStandIn = standInPrefix + "authorization"
)

func cookieStandIn(name string) string { return standInPrefix + "cookie-" + url.QueryEscape(name) }

// A redactor knows the values that must not reach a tape: the declared secrets, and
// the credentials and cookies that it has seen in headers.
type redactor struct {
	declared []Secret
	pairs    []string // values and their stand-ins
	known    map[string]bool
	replacer *secret.Replacer // nil if pairs has changed
}

func (r *redactor) declare(secrets []Secret) {
	r.declared = secrets
	for _, s := range secrets {
		for pair := range slices.Chunk(s.Pairs(), 2) {
			r.add(pair[0], pair[1])
		}
	}
}

func (r *redactor) add(value, standIn string) {
	if !r.known[value] {
		r.known[value], r.pairs, r.replacer = true, append(r.pairs, value, standIn), nil
	}
}

// current returns a replacer of all that is known so far.
func (r *redactor) current() *secret.Replacer {
	if r.replacer == nil {
		r.replacer = secret.NewReplacer(r.pairs...)
	}
	return r.replacer
}

// learn adds a value that was found in a header.
func (r *redactor) learn(value, standIn string) {
	switch {
	case slices.ContainsFunc(r.declared, func(s Secret) bool { return s.Value != "" && strings.Contains(value, s.Value) }):
		return // it is hidden already, and by its own name
	case strings.HasPrefix(value, standInPrefix): // in a replay, the tape gave it
		standIn = value
	case strings.Trim(value, "0123456789") == "": // it may stand in JSON as a number
		standIn = strings.Repeat("9", len(value))
	}
	r.add(value, standIn)
}

// minLearned is the length below which a header's value is not looked for elsewhere.
// It would be found in ordinary words, which the replay would then give back changed.
const minLearned = 6

func (r *redactor) learnHeaders(h http.Header) {
	for _, value := range slices.Concat(h["Authorization"], h["Proxy-Authorization"]) {
		r.learnAuthorization(value)
	}
	var cookies []string
	for _, line := range h["Cookie"] {
		cookies = append(cookies, strings.Split(line, ";")...)
	}
	for _, line := range h["Set-Cookie"] {
		first, _, _ := strings.Cut(line, ";")
		cookies = append(cookies, first)
	}
	for _, cookie := range cookies {
		name, value := splitCookie(cookie)
		// Cookies also keep settings, and theme=default is no reason to lose that word.
		isPlainWord := len(value) < 8 && !strings.ContainsAny(value, "0123456789")
		if len(value) < minLearned || isPlainWord {
			continue
		}
		r.learn(value, cookieStandIn(name))
		if plain, err := url.PathUnescape(value); err == nil && len(plain) >= minLearned {
			r.learn(plain, cookieStandIn(name))
		}
	}
}

func (r *redactor) learnAuthorization(header string) {
	scheme, credential, hasScheme := strings.Cut(header, " ")
	if !hasScheme {
		credential = header
	}
	values := []string{strings.TrimSpace(credential)}
	if decoded, err := base64.StdEncoding.DecodeString(values[0]); err == nil && strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		if password == "" { // the user is then a key
			password = user
		}
		values = append(values, password)
	}
	if hasScheme && values[0] != "" && len(values[0]) < minLearned { // with its scheme, it is distinct enough
		r.learn(header, scheme+" "+authorizationStandIn)
	}
	for _, value := range values {
		if len(value) >= minLearned {
			r.learn(value, authorizationStandIn)
		}
	}
}

func splitCookie(cookie string) (name, value string) {
	name, value, named := strings.Cut(cookie, "=")
	if !named {
		name, value = "", name
	}
	return strings.TrimSpace(name), strings.Trim(value, ` "`)
}

// hideResponse returns an answer as the tape keeps it.
func (r *redactor) hideResponse(response tape.Response) tape.Response {
	hide := r.current().ReplaceInStyle
	return edited(response, func(name, value string) string {
		switch hidden := hide(value); {
		case name == "Set-Cookie":
			return hideCookie(value, hide)
		case name == "Cookie", strings.HasSuffix(name, "Authorization") && hidden == value: // too short to be known
			return authorizationStandIn
		default:
			return hidden
		}
	}, hide)
}

// hideCookie replaces the value in a Set-Cookie, however short it is.
func hideCookie(line string, hide func(string) string) string {
	first, _, _ := strings.Cut(line, ";")
	name, value := splitCookie(first)
	if value == "" { // which deletes the cookie
		return hide(line)
	}
	// The same stand-in as in the bodies, for a form that repeats its cookie.
	standIn := hide(value)
	if standIn == value {
		standIn = cookieStandIn(hide(name))
	}
	return hide(name) + "=" + standIn + hide(line[len(first):])
}

// forLoopback takes from a Set-Cookie what would make a client refuse the cookie
// from the loopback server, today or in a later replay.
func forLoopback(line string) string {
	parts := strings.Split(line, ";")
	kept := slices.DeleteFunc(parts[1:], func(attribute string) bool {
		name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(attribute)), "=")
		if name == "expires" { // a date in the past deletes the cookie, and stays
			cookie, err := http.ParseSetCookie("a=b;" + attribute)
			return err == nil && cookie.Expires.After(time.Now())
		}
		return name == "domain" || name == "secure"
	})
	return strings.Join(parts[:1+len(kept)], ";")
}

// checkArchive refuses a gzip file with a secret inside, which cannot be replaced
// without changing the file.
func (r *redactor) checkArchive(body string) error {
	if !strings.HasPrefix(body, "\x1f\x8b") {
		return nil
	}
	plain, err := decompress("gzip", strings.NewReader(body))
	if err != nil {
		return nil //nolint:nilerr // it only started like one
	}
	content, _ := readBody(plain) // what could be read is still searched
	if r.current().ReplaceInStyle(string(content)) != string(content) {
		return errors.New("the body is a gzip file with a secret inside")
	}
	return nil
}

// restorer returns a function that puts today's secrets in place of their stand-ins,
// each escaped as its place needs.
func restorer(secrets []Secret, escape func(string) string) func(string) string {
	var escaped, raw []string
	// The longest name first, as one stand-in may start with another.
	for _, s := range slices.SortedFunc(slices.Values(secrets), func(a, b Secret) int { return len(b.Name) - len(a.Name) }) {
		standIn := secret.StandIn(s.Name)
		value := cmp.Or(s.Value, standIn)
		escaped, raw = append(escaped, standIn, escape(value)), append(raw, standIn, value)
	}
	// Inside hex or Base64 a value has no escapes, and with them no mask would find it.
	plain, encoded := strings.NewReplacer(escaped...), secret.NewReplacer(raw...)
	return func(text string) string { return encoded.ReplaceInStyle(plain.Replace(text)) }
}

func unchanged(s string) string { return s }

func jsonEscaped(s string) string {
	quoted, _ := json.Marshal(s) // which takes any string
	return string(quoted[1 : len(quoted)-1])
}

// restoreResponse is for a server that repeats a secret: the program finds its own again.
func restoreResponse(r tape.Response, secrets []Secret) tape.Response {
	inHeader, inURL := restorer(secrets, unchanged), restorer(secrets, url.QueryEscape)
	inBody := inHeader
	if strings.Contains(headerValue(&r, "Content-Type"), "json") {
		inBody = restorer(secrets, jsonEscaped)
	}
	return edited(r, func(name, value string) string {
		if name == "Location" || name == "Link" {
			return inURL(value)
		}
		return inHeader(value)
	}, inBody)
}
