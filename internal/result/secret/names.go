package secret

import (
	"slices"
	"strings"
)

// A Kind says what a name tells about its value.
type Kind uint8

// The kinds.
const (
	Public     Kind = iota
	Doubtful        // such as "key": a secret if its value looks random, and perhaps only an id
	Signature       // a secret that a client computes anew for each request
	Credential      // a secret, whatever its value
)

// Names are the entries of the key redact. Each adds a name to those that credentials
// usually have or, after "!", takes one away. The last entry for a name counts.
type Names []string

// The usual names. They are compared without letter case, separators and a last number.
var (
	credentialEndings = strings.Fields(`token secret password passwd passphrase passcode apikey accesskey accesskeyid
		secretkey privatekey authkey signingkey encryptionkey sessionkey licensekey subscriptionkey masterkey
		clientkey appkey applicationkey accountkey sharedkey secretkeybase secretstring sessionid sessid
		authorization passwordconfirmation passwordconfirm passwordhash codeverifier clientassertion samlresponse`)
	credentialWords = strings.Fields(`pass pwd jwt otp totp credential credentials cookie csrf xsrf`)
	signatureWords  = strings.Fields(`signature sig hmac`)
	doubtfulWords   = strings.Fields(`key keys code session sid auth authentication assertion bearer ticket
		tokens secrets passwords pat sign`)
)

// Kind says what a header, a parameter, a field or a variable of that name contains.
func (n Names) Kind(name string) Kind {
	if added, listed := n.lists(name); listed && added {
		return Credential
	} else if listed {
		return Public
	}
	name = strings.TrimRight(name, digits+"_-")
	whole, last := squashed(name), lastWord(name)
	endsWith := func(ending string) bool { return strings.HasSuffix(whole, ending) }
	switch {
	case name == "PWD": // the working directory
		return Public
	case slices.ContainsFunc(credentialEndings, endsWith), slices.Contains(credentialWords, last):
		return Credential
	case slices.Contains(signatureWords, last), strings.Contains(whole, "hmacsha"):
		return Signature
	case slices.Contains(doubtfulWords, last), endsWith("secretid"):
		return Doubtful
	}
	return Public
}

// KindOf is Kind for a name with its value, which may show that it is no secret after all.
func (n Names) KindOf(name, value string) Kind {
	kind := n.Kind(name)
	added, _ := n.lists(name)
	isCount := len(value) < minEncoded && consistsOf(value, digits) && !added // as in pass=3
	switch {
	case IsNoValue(value), isCount, !added && isEndpoint(name, value):
		return Public
	case kind == Doubtful && (!LooksRandom(value) || strings.ContainsAny(value, " \n")):
		return Public
	case kind == Doubtful && n.FindForms(value) != nil:
		return Credential
	case kind == Signature && (Ordinary(value) || strings.Contains(value, " ")): // as that of a function
		return Public
	}
	return kind
}

// IsNoValue reports whether a text is a switch, or what programs print for a value that they lack.
func IsNoValue(text string) bool {
	words := []string{"", "true", "false", "null", "none", "nil", "<nil>", "(null)", "undefined", "[object object]"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, text) })
}

// isEndpoint reports whether a field says where to get a credential, as in "token": "/oauth/token".
func isEndpoint(name, value string) bool {
	isURL := strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://")
	isRoute := strings.HasPrefix(value, "/") && strings.Count(value, "/") > 1 && value == strings.ToLower(value)
	return (isURL || isRoute) && slices.Contains([]string{"token", "authorization"}, squashed(name)) && !LooksRandom(value)
}

// CutScheme splits a value such as "Bearer abc" after the space.
func CutScheme(value string) (scheme, credential string, ok bool) {
	scheme, credential, _ = strings.Cut(value, " ")
	isScheme := slices.Contains([]string{"bearer", "basic", "token", "jwt"}, strings.ToLower(scheme))
	return scheme + " ", credential, isScheme && credential != "" && !strings.Contains(credential, " ")
}

// Excepts reports whether an entry takes the name away.
func (n Names) Excepts(name string) bool {
	added, listed := n.lists(name)
	return listed && !added
}

func (n Names) lists(name string) (added, listed bool) {
	for _, entry := range slices.Backward(n) {
		if squashed(entry) == squashed(name) {
			return !strings.HasPrefix(entry, "!"), true
		}
	}
	return false, false
}

// InVariable reports whether a variable that nobody has declared contains a secret.
func (n Names) InVariable(name, value string) bool {
	if n.Excepts(name) || isPath(value) && !LooksRandom(value) {
		return false
	}
	return n.KindOf(name, value) != Public || len(n.Find(value)) > 0
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, "./") || strings.Index(value, `:\`) == 1
}

func squashed(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("!_-. ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// lastWord returns that of api_key, apiKey or API-KEY, in lower case.
func lastWord(name string) string {
	i := len(name)
	for i > 0 && isLower(name[i-1]) {
		i--
	}
	if endsInLower := i < len(name); endsInLower && i > 0 && isUpper(name[i-1]) {
		i--
	} else if !endsInLower {
		for i > 0 && isUpper(name[i-1]) {
			i--
		}
	}
	return strings.ToLower(name[i:])
}

// LooksRandom reports whether a value contains a stretch that no person would have chosen:
// a long one, or one that keeps changing between digits, capitals and small letters.
func LooksRandom(value string) bool {
	const long, mixed, changes = 20, 8, 3
	if isUUID(value) {
		return true
	}
	for word := range strings.FieldsFuncSeq(value, isSeparator) {
		n := 0
		for i := 1; i < len(word); i++ {
			if isDigit(word[i]) != isDigit(word[i-1]) || isUpper(word[i]) && isLower(word[i-1]) {
				n++
			}
		}
		if len(word) >= long || len(word) >= mixed && n >= changes {
			return true
		}
	}
	return false
}

func isUUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && consistsOf(value, hexDigits+"-")
}

const hexDigits = digits + "abcdefABCDEF"

// Ordinary reports whether a value is a short word or number. Text is full of those, so
// finding one somewhere does not show that a secret stands there.
func Ordinary(value string) bool {
	const tiny, short = 6, 12
	isWordOrNumber := consistsOf(value, letters+"-_. ") || consistsOf(value, digits+"-.")
	return len(value) < tiny || len(value) < short && isWordOrNumber && !LooksRandom(value)
}
