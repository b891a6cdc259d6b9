package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const standInPrefix = "trigate-secret-"

// StandIn returns the plain stand-in of a variable. No encoding but hex and Base64
// changes how it is spelled.
func StandIn(name string) string { return standInPrefix + name }

// IsStandIn reports whether a value contains the stand-in of a variable, or with no name of any.
func IsStandIn(name, value string) bool { return strings.Contains(value, StandIn(name)) }

// StandIn returns the value that v has on a tape, and in a replay where it is not set.
// A JWT and an ID:SECRET keep their shape, since programs take those apart.
func (v Variable) StandIn() string {
	plain := StandIn(v.Name)
	if token, ok := parseJWT(strings.TrimSpace(v.Value)); ok {
		return token.standIn(plain, func(string) bool { return false })
	}
	id, _, ok := v.pair()
	if !ok {
		return plain
	}
	if len(id) >= minFragment { // a shorter one is the name of a user, which requests contain
		id = plain + "-id"
	}
	return id + ":" + plain + "-key"
}

// Hide has v and its parts replaced by their stand-ins, given that of the whole.
func (v Variable) Hide(r *Replacer, standIn string) {
	v.addTo(r, standIn)
	r.Add(standIn, standIn) // so that Base64 around it is spelled as that around the value
	for half, with := range v.halves(standIn) {
		r.AddWord(half, with)
		r.AddWord(with, with)
	}
	if IsStandIn(v.Name, v.Value) {
		return
	}
	for i, part := range v.parts() {
		r.AddWord(part, fmt.Sprint(StandIn(v.Name), "-part", i+1))
	}
}

// Restored returns the stand-ins of v and what each stands for, in turn and the longest first.
func (v Variable) Restored(standIn string) []string {
	pairs := []string{standIn, v.Value}
	for half, with := range v.halves(standIn) {
		pairs = append(pairs, with, half)
	}
	if IsStandIn(v.Name, v.Value) {
		return pairs
	}
	parts := v.parts()
	for i := len(parts); i > 0; i-- {
		pairs = append(pairs, fmt.Sprint(StandIn(v.Name), "-part", i), parts[i-1])
	}
	return pairs
}

// halves maps those of an ID:SECRET to those of its stand-in.
func (v Variable) halves(standIn string) map[string]string {
	id, password, isPair := v.pair()
	forID, forPassword, wasPair := strings.Cut(standIn, ":")
	if !isPair || !wasPair {
		return nil
	}
	halves := map[string]string{password: forPassword}
	if IsStandIn(v.Name, forID) {
		halves[id] = forID
	}
	return halves
}

// Shaped returns the n-th stand-in for what servers have issued. It has the shape of
// value, so that a client can still parse it.
func Shaped(name, value string, n int) string {
	number := strconv.Itoa(n)
	// The number comes first, so that no name makes it look like a stand-in of another kind.
	word := "trigate-" + number + "-" + strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
	padded := func(start, filler string, size int) string {
		return start + strings.Repeat(filler, max(size-len(start)-len(number), 0)) + number
	}
	if token, ok := parseJWT(value); ok {
		isPublic := func(claim string) bool { return claim != "jti" && Names(nil).Kind(claim) == Public }
		return token.standIn(word, isPublic)
	}
	const shortestCode = 16
	unpadded := strings.TrimRight(value, "=")
	isBase64 := len(value)%4 == 0 && consistsOf(unpadded, letters+digits+"+/") && strings.ContainsAny(value, "+/=")
	switch {
	case strings.HasPrefix(value, "-----BEGIN "):
		label, _, _ := strings.Cut(value[len("-----BEGIN "):], "-----")
		body := base64.StdEncoding.EncodeToString([]byte(word))
		lineEnd := value[len(strings.TrimSpace(value)):]
		return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----" + lineEnd
	case consistsOf(value, digits):
		return padded("90", "0", len(value))
	case isUUID(value):
		return padded("00000000-0000-4000-8000-", "0", len(value))
	case len(value) >= shortestCode && consistsOf(value, hexDigits):
		return padded("5ec2e7", "0", len(value))
	case len(value) >= shortestCode && isBase64:
		return padded("trigate", "0", len(unpadded)-1) + "A" + value[len(unpadded):]
	}
	return word
}

func isSeparator(r rune) bool { return r > '~' || !isAlphanumeric(byte(r)) }

// A jwt is a signed JSON Web Token. Its signature is what makes it a credential.
type jwt struct {
	header string
	claims map[string]json.RawMessage
}

func parseJWT(value string) (token jwt, ok bool) {
	parts := strings.Split(value, ".")
	if len(parts) != 3 || !strings.HasPrefix(value, "eyJ") {
		return token, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	token.header = parts[0]
	return token, err == nil && json.Unmarshal(payload, &token.claims) == nil && token.claims != nil
}

// standIn returns the token with word for its signature, and for each claim that is
// neither a number nor one to keep.
func (t jwt) standIn(word string, keeps func(claim string) bool) string {
	for name, claim := range t.claims {
		number, err := strconv.ParseFloat(string(claim), 64)
		switch {
		case name == "exp" && number > float64(time.Now().Unix()): // or a later replay would find it expired
			t.claims[name] = json.RawMessage("4102444800") // the year 2100
		case err != nil && !keeps(name):
			t.claims[name] = json.RawMessage(`"trigate"`)
		default:
			t.claims[name] = withoutSecrets(claim)
		}
	}
	t.claims["_trigate"] = json.RawMessage("true")             // a token without a signature must change too
	payload, _ := json.Marshal(t.claims)                       // which were valid JSON
	signature := word + strings.Repeat("-", (4-len(word)%4)%4) // whole groups of Base64
	return t.header + "." + base64.RawURLEncoding.EncodeToString(payload) + "." + signature
}

// withoutSecrets blanks those inside a claim.
func withoutSecrets(claim json.RawMessage) json.RawMessage {
	text := string(claim)
	for _, found := range slices.Backward(Names(nil).Find(text)) {
		blank := "trigate"
		if found.IsNumber {
			blank = "0"
		}
		text = text[:found.Start] + blank + text[found.End:]
	}
	if !json.Valid([]byte(text)) {
		return json.RawMessage(`"trigate"`)
	}
	return json.RawMessage(text)
}

// Identity returns what stays the same when a client makes a credential anew: for a JWT,
// the claims that are not about its time. Any other value is its own identity.
func Identity(value string) string {
	token, ok := parseJWT(value)
	if !ok {
		return value
	}
	for _, claim := range []string{"iat", "nbf", "exp", "jti", "nonce"} {
		delete(token.claims, claim)
	}
	claims, _ := json.Marshal(token.claims) // which were valid JSON
	return token.header + string(claims)
}
