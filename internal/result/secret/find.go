package secret

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
)

// A Found is a secret in a text.
type Found struct {
	Start, End int
	Name       string // of its field, or of its form, such as "JWT"
	Value      string // without the escapes of its place
	Kind       Kind
	IsNumber   bool // it stands in JSON without quotes
	Escaped    bool // its place cannot contain a line end
}

// Find returns the secrets in a text of any format, in their order: the values of fields
// with the name of a credential, and those that have a well-known form.
func (n Names) Find(text string) []Found { return n.find(text, true) }

// FindForms is Find for data that is no text, and so has no fields.
func (n Names) FindForms(data string) []Found { return n.find(data, false) }

var inName = setOf(letters + digits + "_-.")

func (n Names) find(text string, hasFields bool) (all []Found) {
	for at := 0; at < len(text); {
		if !inName[text[at]] {
			at += sizeOfSign(text[at:])
			continue
		}
		end := at
		for end < len(text) && inName[text[end]] {
			end++
		}
		var found []Found
		if hasFields {
			found, end = n.inField(text, at, end)
		}
		if found == nil {
			found = n.inForm(text, at, end)
		}
		all, at = append(all, found...), end
		if found != nil {
			at = max(end, found[len(found)-1].End)
		}
	}
	return all
}

// sizeOfSign takes an escape whole, or its last letters would start the next name.
func sizeOfSign(text string) int {
	if text[0] != '%' && text[0] != '\\' {
		return 1
	}
	_, size := unescape(text)
	return max(size, 1)
}

var jsonToken = regexp.MustCompile(quoted + `(\s*:)?|[\[\]{}]`)

// inNested returns the secrets in a JSON list or object that has the name of a credential:
// the strings of a list, an object's "value", and whatever looks random.
func (n Names) inNested(name, text string, at int) (all []Found, next int) {
	kind, field := n.Kind(name), ""
	for depth := 1; depth > 0; {
		m := jsonToken.FindStringSubmatchIndex(text[at:])
		if m == nil {
			return all, at
		}
		base := at
		at += m[1]
		if m[2] < 0 {
			depth += 2*strings.Count("[{", text[at-1:at]) - 1
			continue
		}
		start, end := base+m[2], base+m[3]
		if isName := m[4] >= 0; isName {
			field = text[start:end]
			continue
		}
		f := Found{Start: start, End: end, Name: cmp.Or(field, name), Value: unquote(text[start:end]), Escaped: true}
		f.Kind = n.KindOf(f.Name, f.Value)
		isCode := LooksRandom(f.Value) && !strings.ContainsAny(f.Value, " :")
		mayBeOne := kind == Credential && isCode && !n.Excepts(field)
		if f.Kind == Public && field == "value" {
			f.Name, f.Kind = name, n.KindOf(name, f.Value)
		} else if f.Kind == Public && mayBeOne {
			f.Kind = Doubtful
		}
		if f.Kind != Public {
			all = append(all, f)
			continue
		}
		for _, inner := range n.Find(text[start:end]) {
			inner.Start, inner.End = inner.Start+start, inner.End+start
			all = append(all, inner)
		}
	}
	return all, at
}

// A form is a shape that only credentials have.
type form struct {
	name    string
	starts  []string
	pattern *regexp.Regexp // its group is the value
}

func formOf(name, starts, pattern string) form {
	return form{name, strings.Fields(starts), regexp.MustCompile(`^(?:` + pattern + `)`)}
}

var forms = []form{
	formOf("JWT", "eyJ", `(eyJ[\w-]{7,}(?:\.[\w-]*\.[\w-]+\.[\w-]+\.[\w-]+|\.[\w-]{2,}\.[\w-]*))`),
	formOf("private key", "-----BEGIN",
		`(-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)-----END [A-Z0-9 ]+-----)`),
	formOf("token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xoxs- xapp- sk_live_ sk_test_ "+
		"rk_live_ whsec_ sk- AIza ya29. npm_ pypi- hf_ hvs. shpat_ dop_v1_ SG.", `([\w.-]{19,}[\w-])`),
	formOf("access key", "AKIA ASIA", `([A-Z0-9]{20})\b`),
	formOf("bearer token", "Bearer", `Bearer +([\w.~+/-]+=*)`),
}

var (
	startsForm = setOf("e-gxsrwAynphdSB")
	userInfo   = regexp.MustCompile(`^:(?://|\\/\\/)([^\s:/@"'<>?#]*)(?::([^\s/"'<>]*))?@`)
)

// inForm returns the value of a well-known form that starts with the word text[start:end].
func (n Names) inForm(text string, start, end int) []Found {
	if strings.HasPrefix(text[end:], ":/") || strings.HasPrefix(text[end:], `:\/`) {
		if found := n.inUserInfo(text, end); found != nil {
			return found
		}
	}
	if !startsForm[text[start]] {
		return nil
	}
	rest := text[start:]
	for _, f := range forms {
		if !hasAnyPrefix(rest, f.starts) || n.Excepts(f.name) {
			continue
		}
		at := f.pattern.FindStringSubmatchIndex(rest)
		if at == nil {
			continue
		}
		value := rest[at[2]:at[3]]
		mayBeProse := strings.HasSuffix(f.name, "token")
		if !mayBeProse || LooksRandom(value) {
			found := Found{Start: start + at[2], End: start + at[3], Name: f.name, Value: unquote(value)}
			found.Kind, found.Escaped = Credential, !strings.Contains(value, "\n")
			return []Found{found}
		}
	}
	return nil
}

// inUserInfo returns the password of the URL whose scheme ends at that offset. Some servers
// take a key for the user, and any word or none for the password.
func (n Names) inUserInfo(text string, at int) (all []Found) {
	m := userInfo.FindStringSubmatchIndex(text[at:])
	if m == nil || n.Excepts("password") {
		return nil
	}
	part := func(start, end int) Found {
		value := unescapeQuery(text[at+start : at+end])
		return Found{Start: at + start, End: at + end, Name: "password", Value: value, Kind: Credential}
	}
	if hasPassword := m[5] > m[4]; hasPassword {
		all = []Found{part(m[4], m[5])}
	}
	if user := part(m[2], m[3]); LooksRandom(user.Value) && (all == nil || !LooksRandom(all[0].Value)) {
		return append([]Found{user}, all...)
	}
	return all
}

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func verbatim(text string) string { return text }

// unquote undoes the escapes that start with a backslash.
func unquote(text string) string {
	var plain strings.Builder
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			return plain.String() + text
		}
		meaning, size := backslash(text[i:])
		if size == 0 {
			meaning, size = `\`, 1
		}
		plain.WriteString(text[:i] + meaning)
		text = text[i+size:]
	}
}

func unquoteTwice(text string) string { return unquote(unquote(text)) }

// unescapeQuery leaves a + alone: in a token it is more often itself than a space, and
// a Replacer finds it either way.
func unescapeQuery(text string) string {
	text = unquote(text)
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func unescapeQueryTwice(text string) string { return unescapeQuery(unescapeQuery(text)) }
