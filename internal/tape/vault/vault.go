// Package vault keeps the secrets of one run off its tape, by giving each a stand-in.
//
//  1. A variable has a stand-in with its name. A replay puts today's value back.
//  2. What the world gives the program is issued: its stand-in has its shape. A replay hands
//     that out, and so the program must send exactly that.
//  3. What the program sends first is its own: its stand-in is a number. A replay may have
//     other values, and compares only which requests share one.
//
// The stand-ins are spelled so:
//   - A variable's is trigate-secret-NAME. A JWT and an ID:SECRET keep their shape, and each half
//     counts by itself; an ID below 8 bytes stays. A replay sets an unset or empty variable to that.
//   - An issued one is a number, hex, Base64, a UUID, PEM, or a word such as trigate-1-access-token.
//     A JWT keeps its header and claims, and does not expire.
//   - The program's own is trigate-credential-1. Any value but null and its like fits it.
//   - If the case file spells that value, or it stands under a name such as key, where it may be only
//     an id, it is trigate-digest- and 32 bits of its hash, and a replay must send the same.
//
// A secret is first replaced in the place that shows it to be one, such as a field
// "password". [Vault.Hide] then replaces it elsewhere, unless it is an ordinary word.
package vault

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/trigate/trigate/internal/result/secret"
)

// The stand-ins for what a program has of its own.
const (
	OwnPrefix = "trigate-credential-"
	Signature = "trigate-signature"
	// A value must count if it may be only an id, and can if the case spells it anyway.
	// Its stand-in is a short digest.
	digestPrefix = "trigate-digest-"
)

var (
	// Own matches the numbered stand-ins.
	Own = regexp.MustCompile(OwnPrefix + `\d+`)
	// Digest matches those that are made from the value.
	Digest = regexp.MustCompile(digestPrefix + `[0-9a-f]{8}`)

	isOwnWhole = regexp.MustCompile(`^(` + Own.String() + `|` + Signature + `|` + Digest.String() + `)$`)
)

// A Vault knows the secrets that a run has shown so far. It is not safe for concurrent use.
type Vault struct {
	Names secret.Names

	source    string // of the case, which is on the disk anyway
	words     func() map[string]bool
	variables []Variable
	declared  secret.Replacer
	learnt    secret.Replacer

	standIns map[string]string // by value
	issued   []string
	taken    map[string]bool // in a replay: the stand-ins that the tape hands out, and its digests
	sent     map[string]bool // the random words of requests
	owns     int
	values   []secret.Variable
	replaced map[string]bool // names
}

// New returns an empty vault for a case with that source. A replay gives none: its tape decides.
func New(names secret.Names, source string) *Vault {
	return &Vault{
		Names: names, source: source, words: sync.OnceValue(func() map[string]bool { return wordsOf(source) }),
		standIns: map[string]string{}, taken: map[string]bool{}, replaced: map[string]bool{},
		sent: map[string]bool{},
	}
}

// Sent returns the stand-in for a value of that kind in a request.
func (v *Vault) Sent(name, value string, kind secret.Kind) string {
	if standIn, known := v.lookUp(name, value); known {
		return standIn
	}
	if scheme, credential, ok := secret.CutScheme(value); ok {
		return scheme + v.Sent(name, credential, kind)
	}
	if secret.IsNoValue(value) || kind == secret.Doubtful && v.wasSent(value) {
		return value
	}
	identity := secret.Identity(value)
	standIn := v.standIns[identity]
	digest := fmt.Sprintf("%s%.4x", digestPrefix, sha256.Sum256([]byte(value)))
	isSpelled := !secret.Ordinary(value) && strings.Contains(v.source, value) || v.words()[value]
	switch {
	case isSpelled, v.taken[digest]:
		standIn = digest
	case kind == secret.Signature:
		standIn = Signature
	case kind == secret.Doubtful:
		standIn = digest
	case standIn == "":
		standIn = v.nextOwn()
		v.standIns[identity] = standIn
	}
	v.learn(name, value, standIn, !secret.Ordinary(value))
	return standIn
}

// wordsOf returns those of a source. An ordinary value is in it by chance, unless it stands whole.
func wordsOf(source string) map[string]bool {
	words := map[string]bool{}
	separates := func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'\\=:&,", r) }
	for word := range strings.FieldsFuncSeq(source, separates) {
		words[word] = true
	}
	return words
}

func (v *Vault) nextOwn() string {
	for {
		v.owns++
		if standIn := OwnPrefix + strconv.Itoa(v.owns); !v.taken[standIn] {
			return standIn
		}
	}
}

// Given returns the stand-in for a value of that kind in an answer.
func (v *Vault) Given(name, value string, kind secret.Kind) string {
	if standIn, known := v.lookUp(name, value); known {
		return standIn
	}
	if scheme, credential, ok := secret.CutScheme(value); ok { // a program may send it with or without that
		return scheme + v.Given(name, credential, kind)
	}
	if kind == secret.Doubtful && v.isProgramsID(value) {
		return value
	}
	standIn := v.issue(name, value)
	v.learn(name, value, standIn, !secret.Ordinary(value))
	return standIn
}

// Read is Given for the answer to an outside read. The program's output enters the tape's
// states, so even an ordinary word must be replaced wherever it stands, or else nowhere.
func (v *Vault) Read(name, value string, kind secret.Kind) string {
	if !v.CanHideEverywhere(value) {
		return value
	}
	standIn := v.Given(name, value, kind)
	v.learnt.AddWord(value, standIn)
	return standIn
}

// CanHideEverywhere reports whether a program is unlikely to have a value from anywhere but a read.
func (v *Vault) CanHideEverywhere(value string) bool {
	const shortest = 4
	return len(value) >= shortest && !strings.Contains(v.source, value)
}

// Cookie returns the stand-in for a cookie, which a server has set or else the program sends.
// Cookies also keep settings, such as a region, which the program may know by itself.
func (v *Vault) Cookie(name, value string, isSet bool) string {
	kind, key := v.Names.Kind(name), "cookie\x00"+name+"="+value
	isRandom := secret.LooksRandom(value) || kind != secret.Public && !secret.Ordinary(value)
	isSetting := kind != secret.Credential && (!isRandom || isSet && v.isProgramsID(value))
	if standIn := v.standIns[key]; standIn != "" {
		return standIn
	}
	if value == "" || v.Names.Excepts(name) {
		return value
	}
	switch standIn, known := v.lookUp(name, value); {
	case known && (!isSetting || !secret.Ordinary(value)):
		return standIn
	case isSetting && isSet:
		v.standIns[key], v.replaced["cookie "+name] = v.issue("cookie "+name, value), true
		return v.standIns[key]
	case isSetting && kind == secret.Public:
		return value
	case isSet:
		return v.Given("cookie "+name, value, secret.Credential)
	}
	return v.Sent("cookie "+name, value, secret.Credential)
}

// NoteSent takes what a request has outside the places of credentials.
func (v *Vault) NoteSent(text string) {
	for code := range strings.FieldsFuncSeq(text, endsCode) {
		if secret.LooksRandom(code) {
			v.sent[code] = true
		}
	}
}

func endsCode(r rune) bool { return r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// wasSent reports whether a request has had all that looks random in a value as plain data.
func (v *Vault) wasSent(value string) (was bool) {
	for code := range strings.FieldsFuncSeq(value, endsCode) {
		if secret.LooksRandom(code) && !v.sent[code] {
			return false
		}
		was = was || v.sent[code]
	}
	return was
}

// isProgramsID reports whether a value that may be an id is one that a replay's program has by itself.
func (v *Vault) isProgramsID(value string) bool {
	return strings.Contains(v.source, value) || v.wasSent(value)
}

func (v *Vault) issue(name, value string) string {
	standIn := secret.Shaped(name, v.declared.ReplaceInStyle(value), len(v.issued)+1)
	v.issued = append(v.issued, standIn)
	return standIn
}

// lookUp returns the stand-in that a value has, or is.
func (v *Vault) lookUp(name, value string) (standIn string, known bool) {
	if v.taken[value] || isOwnWhole.MatchString(value) || v.isOfVariables(value) {
		return value, true
	}
	for _, spelling := range spellings(value) {
		if standIn, known := v.standIns[spelling]; known {
			v.replaced[name] = true
			return standIn, true
		}
	}
	// A token that the tape has handed out may have today's variables inside.
	hidden := v.declared.ReplaceInStyle(value)
	return hidden, v.taken[hidden]
}

// spellings allows for a + in a query, which may be a space.
func spellings(value string) []string { return []string{value, strings.ReplaceAll(value, "+", " ")} }

func (v *Vault) learn(name, value, standIn string, elsewhere bool) {
	v.standIns[value], v.replaced[name] = standIn, true
	if !elsewhere {
		return
	}
	for _, spelling := range slices.Compact(spellings(value)) {
		v.learnt.AddWord(spelling, standIn)
	}
	v.learnt.AddWord(standIn, standIn) // so that Base64 around it is spelled as that around the value
	v.values = append(v.values, secret.Variable{Name: name, Value: value, Guessed: true})
}

// Known gives another spelling of a secret the same stand-in.
func (v *Vault) Known(name, value, standIn string) {
	if _, known := v.standIns[value]; !known {
		v.learn(name, value, standIn, !secret.Ordinary(value))
	}
}

// Alias has a text that gives a secret away replaced wherever it stands.
func (v *Vault) Alias(text, with string) { v.learnt.Add(text, with) }

// Take tells a replay of stand-ins that its tape hands out, and of its digests.
func (v *Vault) Take(standIns ...string) {
	for _, standIn := range standIns {
		v.taken[standIn] = true
		v.learnt.AddWord(standIn, standIn)
	}
}

// InPlaces replaces each secret that a text shows to be one. standIn is Sent, Given or Read.
func (v *Vault) InPlaces(text string, standIn func(name, value string, kind secret.Kind) string) string {
	text = v.HideVariables(text)
	find := v.Names.Find
	isBinary := strings.Contains(text, "\x00") || !utf8.ValidString(text)
	if isBinary && !strings.HasPrefix(text, "--") {
		find = v.Names.FindForms // but for a multipart form, which has fields beside its files
	}
	var out strings.Builder
	done := 0
	for _, found := range find(text) {
		with := standIn(found.Name, found.Value, found.Kind)
		if with == found.Value {
			continue
		}
		if found.Escaped {
			with = strings.ReplaceAll(with, "\n", `\n`)
		}
		if inURL := strings.Contains(text[found.Start:found.End], "%20"); inURL {
			with = strings.ReplaceAll(with, " ", "%20")
		}
		if found.IsNumber && strings.Trim(with, "0123456789") != "" {
			with = `"` + with + `"`
		}
		out.WriteString(text[done:found.Start] + with)
		done = found.End
	}
	return out.String() + text[done:]
}

// Hide replaces all known secrets in a text that is compared, so that the result does not
// depend on their values.
func (v *Vault) Hide(text string) string {
	return v.noteVariables(v.learnt.Replace(v.declared.Replace(text)))
}

// HideInStyle is Hide for a text that a program is going to read.
func (v *Vault) HideInStyle(text string) string {
	return v.noteVariables(v.learnt.ReplaceInStyle(v.declared.ReplaceInStyle(text)))
}

// Issued returns the stand-ins that the tape hands out.
func (v *Vault) Issued() (standIns []string) {
	for _, standIn := range v.issued {
		standIns = append(standIns, v.HideInStyle(standIn))
	}
	return standIns
}

// Learnt returns the values that no variable has, so that no report shows them either.
func (v *Vault) Learnt() []secret.Variable { return v.values }

// Replaced returns the names of what has been replaced.
func (v *Vault) Replaced() []string { return slices.Sorted(maps.Keys(v.replaced)) }
