package httptape

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A redactor knows the places in which HTTP has credentials.
type redactor struct{ *vault.Vault }

var lineEnds = strings.NewReplacer("\r", "%0D", "\n", "%0A")

// inRequest replaces the secrets that a request shows to be such.
func (v redactor) inRequest(r tape.Request) tape.Request {
	r.Headers = editHeaders(r.Headers, func(name, value string) string {
		return lineEnds.Replace(v.inRequestHeader(name, value)) // which Base64 may have contained
	})
	path, query, hasQuery := strings.Cut(v.HideVariables(string(r.Target)), "?")
	path = v.InPlaces(path, v.Sent)
	if hasQuery {
		query = v.inForm(query)
	}
	isForm := strings.HasPrefix(strings.ToLower(string(r.Type)), formType) && !looksLikeJSON(r.Body)
	if isForm {
		r.Body = v.inForm(v.HideVariables(r.Body))
	} else {
		r.Body = v.InPlaces(r.Body, v.Sent)
	}

	hasSignature := func(line tape.Text) bool { return strings.Contains(string(line), vault.Signature) }
	if slices.ContainsFunc(r.Headers, hasSignature) || strings.Contains(query+r.Body, vault.Signature) {
		r.Headers = slices.DeleteFunc(r.Headers, func(line tape.Text) bool {
			name, _ := splitHeader(line)
			return matchesAny(varyingIfSigned, name)
		})
	}
	if hasQuery {
		path += "?" + withoutNonces(query)
	}
	if isForm {
		r.Body = withoutNonces(r.Body)
	}
	r.Target = tape.Text(path)
	v.NoteSent(unescaped(path) + " " + r.Body)
	return r
}

// inForm is for a query or a form, in which a value goes on to the next &, whatever it contains.
func (v redactor) inForm(form string) string {
	pairs := strings.Split(form, "&")
	for i, pair := range pairs {
		key, raw, _ := strings.Cut(pair, "=")
		// Of user[password], the last name counts.
		name, value := strings.TrimRight(unescaped(key), "[]"), unescaped(raw)
		name = name[strings.LastIndexByte(name, '[')+1:]
		kind := sentKind(v.Names, name, value)
		switch {
		case v.Names.Excepts(name):
			continue
		case kind == secret.Public || strings.ContainsAny(name, " \n\"<"): // or it is no form after all
			pairs[i] = v.inEscaped(pair)
		case hasScope(name, value):
			id, _, _ := strings.Cut(value, "/")
			pairs[i] = key + "=" + v.Sent(name, id, kind)
		default:
			pairs[i] = key + "=" + url.QueryEscape(v.Sent(name, value, kind))
		}
	}
	return strings.Join(pairs, "&")
}

// inEscaped is for a parameter whose value may be a document, or another URL.
func (v redactor) inEscaped(pair string) string {
	key, raw, _ := strings.Cut(pair, "=")
	value, err := url.QueryUnescape(raw)
	if err != nil || strings.ContainsAny(key, " \n\"<") || raw == "" {
		return v.InPlaces(pair, v.Sent)
	}
	if hidden := v.InPlaces(value, v.Sent); hidden != value {
		return key + "=" + url.QueryEscape(hidden)
	}
	return pair
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// hasScope reports whether a value is a key's id followed by the day's date, as in AWS's signatures.
func hasScope(name, value string) bool {
	return strings.HasSuffix(strings.ToLower(name), "credential") && strings.HasSuffix(value, "_request")
}

// withoutNonces empties what varies in a form that the program has signed.
func withoutNonces(form string) string {
	if !strings.Contains(form, vault.Signature) {
		return form
	}
	pairs := strings.Split(form, "&")
	for i, pair := range pairs {
		if key, _, _ := strings.Cut(pair, "="); matchesAny(varyingIfSigned, key) {
			pairs[i] = key + "=" + varies
		}
	}
	return strings.Join(pairs, "&")
}

func (v redactor) inRequestHeader(name, value string) string {
	value = v.HideVariables(value)
	switch kind := sentKind(v.Names, name, value); {
	case v.Names.Excepts(name):
		return value
	case name == "Cookie":
		return v.inCookies(value)
	case strings.HasSuffix(name, "Authorization"):
		return v.inAuthorization(name, value)
	case v.Names.Kind(name) == secret.Signature && value != "": // which may have parameters, and so spaces
		return v.Sent(name, value, secret.Signature)
	case kind != secret.Public:
		return v.Sent(name, value, kind)
	}
	return v.InPlaces(value, v.Sent)
}

// inCookies also sorts them, as each client has its own order.
func (v redactor) inCookies(header string) string {
	cookies := strings.Split(strings.ReplaceAll(header, "; ", ";"), ";")
	slices.SortStableFunc(cookies, func(a, b string) int {
		first, _ := splitCookie(a)
		second, _ := splitCookie(b)
		return strings.Compare(first, second)
	})
	for i, cookie := range cookies {
		name, value := splitCookie(cookie)
		cookies[i] = name + "=" + v.cookie(name, value, false)
	}
	return strings.Join(cookies, "; ")
}

func (v redactor) cookie(name, value string, isSet bool) string {
	standIn := v.Cookie(name, value, isSet)
	if plain := unescaped(value); plain != value && standIn != value && secret.LooksRandom(plain) {
		v.Known(name, plain, standIn) // a program repeats it without the escapes, as against CSRF
	}
	return standIn
}

func splitCookie(cookie string) (name, value string) {
	name, value, named := strings.Cut(cookie, "=")
	if !named {
		name, value = "", name
	}
	return strings.TrimSpace(name), strings.Trim(value, ` "`)
}

var (
	signingScheme = regexp.MustCompile(`(?i)hmac|sig|sha\d|aws|sharedkey`)
	authParameter = regexp.MustCompile(`([\w-]+)=("[^"]*"|[^\s,=][^\s,]*)`)
	startsWithOne = regexp.MustCompile(`^[\w-]+=[^=]`)
	// What a scheme with parameters computes anew for each request.
	computed = slices.Concat(varyingIfSigned, strings.Fields(`created response cnonce nc mac *hash *signature sig`))
)

// inAuthorization keeps the scheme, and whatever else says who is asking and how.
func (v redactor) inAuthorization(name, header string) string {
	scheme, credential, hasScheme := strings.Cut(header, " ")
	credential = strings.TrimSpace(credential)
	decoded, err := base64.StdEncoding.DecodeString(credential)
	switch {
	case header == "" || slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(header)):
		return header // the credential is missing
	case !hasScheme:
		return v.Sent(name, header, secret.Credential)
	case strings.EqualFold(scheme, "Basic") && err == nil && strings.Contains(string(decoded), ":"):
		return scheme + " " + v.inBasic(name, credential, string(decoded))
	case startsWithOne.MatchString(credential):
		return scheme + " " + authParameter.ReplaceAllStringFunc(credential, v.inAuthParameter)
	case signingScheme.MatchString(scheme):
		if id, _, hasID := strings.Cut(credential, ":"); hasID {
			return scheme + " " + v.Sent(name, id, secret.Credential) + ":" + vault.Signature
		}
		return scheme + " " + v.Sent(name, credential, secret.Signature)
	}
	return scheme + " " + v.Sent(name, credential, secret.Credential)
}

// inBasic returns the user and the password without Base64, so that people can read a tape.
func (v redactor) inBasic(name, encoded, decoded string) string {
	user, password, _ := strings.Cut(v.HideVariables(decoded), ":")
	// Some servers take a key for the user, and any word or none for the password.
	isFiller := len(password) <= 1 || password == "x-oauth-basic"
	isKey := isFiller || secret.LooksRandom(user) && secret.Ordinary(password)
	if isKey && user != "" {
		user = v.Sent(name, unescaped(user), secret.Credential)
	}
	if password != "" {
		standIn := v.Sent(name, password, secret.Credential)
		if plain, err := url.QueryUnescape(password); err == nil && plain != password { // as OAuth has it
			v.Known(name, plain, standIn)
		}
		password = standIn
	}
	hidden := user + ":" + password
	v.Alias(encoded, base64.StdEncoding.EncodeToString([]byte(hidden)))
	return hidden
}

func (v redactor) inAuthParameter(parameter string) string {
	name, value, _ := strings.Cut(parameter, "=")
	value = unescaped(strings.Trim(value, `"`))
	kind := sentKind(v.Names, name, value)
	switch {
	case matchesAny(computed, name):
		return name + "=" + vault.Signature
	case hasScope(name, value):
		id, _, _ := strings.Cut(value, "/")
		return name + "=" + v.Sent(name, id, secret.Credential)
	case kind != secret.Public || secret.LooksRandom(value) && !strings.ContainsAny(value, "/; "):
		return name + "=" + v.Sent(name, value, secret.Credential)
	}
	return parameter
}

// inResponse replaces the secrets that an answer shows to be such.
func (v redactor) inResponse(r tape.Response) tape.Response {
	return edited(r, v.inResponseHeader, func(body string) string { return v.InPlaces(body, v.Given) })
}

func (v redactor) inResponseHeader(name, value string) string {
	value = v.HideVariables(value)
	scheme, credential, hasScheme := strings.Cut(value, " ")
	switch kind := v.Names.KindOf(name, value); {
	case v.Names.Excepts(name):
		return value
	case name == "Set-Cookie":
		first, _, _ := strings.Cut(value, ";")
		cookie, content := splitCookie(first)
		return cookie + "=" + v.cookie(cookie, content, true) + value[len(first):]
	case kind != secret.Public && hasScheme && strings.HasSuffix(name, "Authorization"):
		return scheme + " " + v.Given(name, credential, kind)
	case kind != secret.Public:
		return v.Given(name, value, kind)
	}
	return v.InPlaces(value, v.Given)
}

// forLoopback takes from a Set-Cookie what would make a client refuse the cookie
// from the loopback server, today or in a later replay.
func forLoopback(line string) string {
	// A client keeps such a cookie only if it is Secure, and takes loopback to be that.
	start := strings.ToLower(strings.TrimSpace(line))
	needsSecure := strings.HasPrefix(start, "__host-") || strings.HasPrefix(start, "__secure-")
	parts := strings.Split(line, ";")
	kept := slices.DeleteFunc(parts[1:], func(attribute string) bool {
		name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(attribute)), "=")
		if name == "expires" { // a date in the past deletes the cookie, and stays
			cookie, err := http.ParseSetCookie("a=b;" + attribute)
			return err == nil && cookie.Expires.After(time.Now())
		}
		return name == "domain" || name == "secure" && !needsSecure
	})
	return strings.Join(parts[:1+len(kept)], ";")
}

// checkArchive refuses a gzip file with a secret inside, which cannot be replaced
// without changing the file.
func (v redactor) checkArchive(body string) error {
	if !strings.HasPrefix(body, "\x1f\x8b") {
		return nil
	}
	plain, err := decompress("gzip", strings.NewReader(body))
	if err != nil {
		return nil //nolint:nilerr // it only started like one
	}
	data, _ := readBody(plain) // what could be read is still searched
	content := string(data)
	if v.HideInStyle(content) != content {
		return errors.New("the body is a gzip file with a secret inside")
	}
	var name string
	v.InPlaces(content, func(found, value string, kind secret.Kind) string {
		if kind == secret.Credential && !secret.Ordinary(value) {
			name = found
		}
		return value
	})
	if name != "" {
		return fmt.Errorf(`the body is a gzip file with a secret inside; if its %s is none, add redact = ["!%[1]s"]`, name)
	}
	return nil
}

func unchanged(s string) string { return s }

func jsonEscaped(s string) string {
	quoted, _ := json.Marshal(s) // which takes any string
	return string(quoted[1 : len(quoted)-1])
}

// restorers put today's variables into answers: a server may repeat one, and the program finds its own again.
type restorers struct{ plain, inURL, inJSON func(string) string }

func restorersOf(v *vault.Vault) restorers {
	return restorers{v.Restorer(unchanged), v.Restorer(url.QueryEscape), v.Restorer(jsonEscaped)}
}

func (restore restorers) response(r tape.Response) tape.Response {
	inBody := restore.plain
	if strings.Contains(headerValue(&r, "Content-Type"), "json") {
		inBody = restore.inJSON
	}
	return edited(r, func(name, value string) string {
		if name == "Location" || name == "Link" {
			return restore.inURL(value)
		}
		return restore.plain(value)
	}, inBody)
}
