package httptape

import (
	"fmt"

	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A pairing says which of the program's own credentials is which on the tape. The tape
// has no values, so each counts as the one in whose place it is first sent.
type pairing struct {
	onTape, today map[string]string
	// given has each stand-in that is in an answer: true if no request had it before, so that
	// the program can only have it from there.
	given map[string]bool
}

func pairingOf(exchanges []tape.Exchange) *pairing {
	p := &pairing{map[string]string{}, map[string]string{}, map[string]bool{}}
	sent := map[string]bool{}
	for i := range exchanges {
		request, response := &exchanges[i].Request, &exchanges[i].Response
		for _, standIn := range vault.Own.FindAllString(textOf(request), -1) {
			sent[standIn] = true
		}
		for _, standIn := range vault.Own.FindAllString(fmt.Sprintln(response.Headers, response.Body), -1) {
			p.given[standIn] = p.given[standIn] || !sent[standIn]
		}
	}
	return p
}

// fits reports whether a request's credentials can be those of an equal one on the tape.
func (p *pairing) fits(kept, asked []string) bool {
	if len(kept) != len(asked) {
		return false
	}
	for i := range kept {
		onlyGiven, isGiven := p.given[kept[i]]
		if isGiven && kept[i] == asked[i] {
			continue
		}
		isTaken := p.today[kept[i]] != "" || p.onTape[asked[i]] != ""
		if onlyGiven || p.given[asked[i]] || isTaken && p.today[kept[i]] != asked[i] {
			return false
		}
		for j := range i {
			if (kept[i] == kept[j]) != (asked[i] == asked[j]) {
				return false
			}
		}
	}
	return true
}

// pair remembers credentials that fit.
func (p *pairing) pair(kept, asked []string) {
	for i := range kept {
		if p.today[kept[i]] == "" && p.onTape[asked[i]] == "" {
			p.today[kept[i]], p.onTape[asked[i]] = asked[i], kept[i]
		}
	}
}

// unnumbered returns a request in which all such credentials look the same.
func unnumbered(r tape.Request) tape.Request {
	blank := func(text string) string { return vault.Own.ReplaceAllLiteralString(text, standInPrefix+"credential") }
	r.Target, r.Body = tape.Text(blank(string(r.Target))), blank(r.Body)
	r.Headers = editHeaders(r.Headers, func(_, value string) string { return blank(value) })
	return r
}
