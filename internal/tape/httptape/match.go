package httptape

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/tape"
)

// A key is a request in the form in which equal ones are identical.
type key struct {
	server, method, path, query, contentType string
	authorization                            bool   // for a tape of version 2
	headers                                  string // a line for each
	body                                     string
	issuedIDs                                string // those that a server gave, which no scrub makes equal
}

func (r *Replay) scrubbedKey(request *tape.Request, scrub func(string) string) key {
	// Sorted before the scrubs, which may number what they find in the order that it comes,
	// and again after them.
	path, query, _ := strings.Cut(string(request.Target), "?")
	if query != "" {
		path += "?" + r.sortedQuery(query)
	}
	path, query, _ = strings.Cut(scrub(path), "?")
	k := key{
		server: request.Server, method: request.Method, path: path, query: r.sortedQuery(query),
		authorization: request.Authorization, body: bodyKey(request, scrub),
	}
	if !matchesAny(r.config.IgnoreHeaders, "Content-Type") {
		k.contentType = scrub(string(request.Type))
	}
	for _, line := range request.Headers {
		if name, _ := splitHeader(line); !matchesAny(r.config.IgnoreHeaders, name) {
			k.headers += name + ": " + strings.TrimPrefix(scrub(string(line)), name+": ") + "\n"
		}
	}
	return k
}

// sortedQuery keeps the order of one name's values, which are a list. Version 2 did not.
func (r *Replay) sortedQuery(query string) string {
	pairs := strings.Split(query, "&")
	slices.SortStableFunc(pairs, func(a, b string) int {
		if !r.isVersion2() {
			a, _, _ = strings.Cut(a, "=")
			b, _, _ = strings.Cut(b, "=")
		}
		return strings.Compare(a, b)
	})
	return strings.Join(pairs, "&")
}

func looksLikeJSON(body string) bool {
	start := strings.TrimLeft(body, " \t\r\n")
	return strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
}

func bodyKey(r *tape.Request, scrub func(string) string) string {
	scrubbed := scrub(r.Body)
	// curl -d calls JSON a form, unless it is told otherwise.
	untyped := r.Type == "" || r.Type == formType
	if !strings.Contains(string(r.Type), "json") && (!untyped || !looksLikeJSON(r.Body)) {
		return scrubbed
	}
	if canonical, ok := canonicalJSON(scrubbed); ok {
		return canonical
	}
	// A scrub such as "at":\d+ to "at":TIME leaves no JSON, so it comes second.
	if canonical, ok := canonicalJSON(r.Body); ok && scrub(canonical) != canonical {
		return scrub(canonical)
	}
	return scrubbed
}

// canonicalJSON spells a value in one way: no white space, sorted names, exact numbers.
// It refuses what readers may understand differently, which is then compared byte by byte.
func canonicalJSON(text string) (_ string, ok bool) {
	if !json.Valid([]byte(text)) { // which also bounds the depth
		return "", false
	}
	from := json.NewDecoder(strings.NewReader(text))
	from.UseNumber()
	canonical, err := canonicalValue(from)
	return canonical, err == nil
}

var errAmbiguous = errors.New("a name twice, or text that is not Unicode")

func canonicalValue(from *json.Decoder) (string, error) {
	token, err := from.Token()
	switch token := token.(type) {
	case json.Delim:
		return canonicalParts(from, token == '{')
	case json.Number:
		return canonicalNumber(string(token)), nil
	case string:
		if strings.ContainsRune(token, utf8.RuneError) { // it stands for any bad byte
			return "", errAmbiguous
		}
		return strconv.Quote(token), nil
	case bool:
		return strconv.FormatBool(token), nil
	}
	return "null", err
}

func canonicalParts(from *json.Decoder, isObject bool) (string, error) {
	var parts []string
	for from.More() {
		part, err := canonicalValue(from)
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	if _, err := from.Token(); err != nil && !errors.Is(err, io.EOF) { // the closing bracket
		return "", err
	}
	if !isObject {
		return "[" + strings.Join(parts, ",") + "]", nil
	}
	members := map[string]string{}
	for member := range slices.Chunk(parts, 2) {
		members[member[0]] = member[0] + ":" + member[1]
	}
	if 2*len(members) != len(parts) {
		return "", errAmbiguous
	}
	return "{" + strings.Join(slices.Sorted(maps.Values(members)), ",") + "}", nil
}

// canonicalNumber makes 1.50, 15e-1 and 1.5 alike, without rounding any number.
func canonicalNumber(number string) string {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	exponent, err := strconv.Atoi(power)
	const maxExponent = 400 // past that of any float64; the zeros are written out
	if power != "" && err != nil || exponent > maxExponent || exponent < -maxExponent {
		return number
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	zeros := strings.Repeat("0", max(exponent, -exponent))
	digits, point := zeros+whole+fraction+zeros, len(zeros)+len(whole)+exponent
	whole, fraction = strings.TrimLeft(digits[:point], "0"), strings.TrimRight(digits[point:], "0")
	sign := mantissa[:len(mantissa)-len(unsigned)]
	switch {
	case whole == "" && fraction == "":
		return "0"
	case fraction == "":
		return sign + whole
	case whole == "":
		return sign + "0." + fraction
	}
	return sign + whole + "." + fraction
}

// A part is one of the things that requests are compared by.
type part struct{ name, value string }

// parts are in the order of their weight.
func (k *key) parts() []part {
	return []part{
		{"server", k.server},
		{"path", k.path},
		{"method", k.method},
		{"query", k.query},
		{"Content-Type", k.contentType},
		{"Authorization", map[bool]string{false: "absent", true: "present"}[k.authorization]},
		{"body", k.body},
		{"ids", k.issuedIDs},
		{"headers", k.headers},
	}
}

// likeness is greater the nearer two requests are, when compared by slices.Compare.
func likeness(a, b *key) []int {
	const same = 1 << 30
	scores, others := []int{}, b.parts()
	for i, p := range a.parts() {
		score := same
		if p.value != others[i].value {
			score = diff.CommonPrefix(p.value, others[i].value)
		}
		scores = append(scores, score)
	}
	return scores
}

// differences names the parts in which two requests differ. It also shows those that
// a request's line does not, each on a new line.
func differences(kept, asked *key) (names []string, keptDetail, askedDetail string) {
	const indent = "\n          "
	others := asked.parts()
	for i, p := range kept.parts() {
		other := others[i].value
		if p.value == other {
			continue
		}
		if p.name == "headers" {
			for _, name := range otherHeaders(kept, asked) {
				names = append(names, name)
				a, b := kept.header(name), asked.header(name)
				keptDetail += fmt.Sprint(indent, name, ": ", excerpt(a, diff.CommonPrefix(a, b)))
				askedDetail += fmt.Sprint(indent, name, ": ", excerpt(b, diff.CommonPrefix(a, b)))
			}
			continue
		}
		names = append(names, p.name)
		inLine := i < 4 && max(len(p.value), len(other)) < shownBytes/2
		if !inLine {
			at := diff.CommonPrefix(p.value, other)
			keptDetail += fmt.Sprint(indent, p.name, ": ", excerpt(p.value, at))
			askedDetail += fmt.Sprint(indent, p.name, ": ", excerpt(other, at))
		}
	}
	return names, keptDetail, askedDetail
}

// header returns the values of one, or "" if there is none.
func (k *key) header(name string) string {
	var values []string
	for line := range strings.Lines(k.headers) {
		if value, found := strings.CutPrefix(line, name+": "); found {
			values = append(values, cmp.Or(strings.TrimSuffix(value, "\n"), `""`))
		}
	}
	return strings.Join(values, "\n")
}

// otherHeaders returns the names of those in which two requests differ.
func otherHeaders(a, b *key) (names []string) {
	for line := range strings.Lines(a.headers + b.headers) {
		if name, _, _ := strings.Cut(line, ": "); a.header(name) != b.header(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

const shownBytes = 200

// excerpt shows the surroundings of an offset.
func excerpt(text string, at int) string {
	if text == "" {
		return "(none)"
	}
	if start := at - shownBytes/2; start > 0 {
		return "..." + printable(text[start:])
	}
	return printable(text)
}

// printable puts the start of any bytes on one line.
func printable(text string) string {
	more := ""
	if len(text) > shownBytes {
		text, more = text[:shownBytes], "..."
	}
	if strconv.CanBackquote(text) {
		return text + more
	}
	return strconv.Quote(text) + more
}
