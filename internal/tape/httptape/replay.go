package httptape

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// maxShown is how many requests a report shows.
const maxShown = 5

// A Replay answers a case's requests from a tape.
type Replay struct {
	session
	tape  *tape.Tape
	bases []tape.Server

	keys     []key           // of each exchange
	ids      [][]string      // likewise: what the scrubs number in its request
	owns     [][]string      // likewise: the stand-ins of the program's own credentials
	used     []bool          // likewise
	issued   map[string]bool // for each id on the tape, whether an answer had it before any request
	waiting  map[key][]int   // the exchanges that are not yet used, in their order
	unknown  []string        // a report of each of the first requests that the tape lacks
	unknowns int
	cut      *tape.Exchange // one that was asked for, and whose answer is not whole

	pairing     *pairing
	order       *order // nil if any will do
	overtakings []overtaking
	restorers   restorers
}

func (r *Replay) isVersion2() bool { return r.tape.Start.Version < tape.Version3 }

// StartReplay starts the servers. The caller must call Finish.
func StartReplay(config Config, from *tape.Tape) (*Replay, error) {
	if from.Start.HTTP == nil {
		return nil, diverged("%s was recorded without `http`: record it again", from.Name())
	}
	r := &Replay{tape: from, bases: slices.Clone(from.Start.HTTP), waiting: map[key][]int{}, issued: map[string]bool{}}
	r.used = make([]bool, len(from.Exchanges))
	r.init(config)
	r.pairing, r.restorers = pairingOf(from.Exchanges), restorersOf(config.Vault)
	config.Vault.Take(from.Start.Issued...)
	for standIn, onlyGiven := range r.pairing.given {
		if onlyGiven {
			config.Vault.Take(standIn)
		}
	}
	if !config.AnyOrder && !r.isVersion2() {
		r.order = orderOf(from.Exchanges)
	}
	for i := range from.Exchanges {
		e := &from.Exchanges[i]
		k, ids := r.keyOf(&e.Request)
		r.keys, r.ids, r.waiting[k] = append(r.keys, k), append(r.ids, ids), append(r.waiting[k], i)
		r.owns = append(r.owns, r.ownsOf(&e.Request))
		config.Vault.Take(vault.Digest.FindAllString(textOf(&e.Request), -1)...)
		r.noteIDs(ids, false)
		r.noteIDs(r.config.Identities(fmt.Sprintln(e.Response.Headers, e.Response.Body)), true)
	}
	if err := r.startAll(r.startServer); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Replay) noteIDs(ids []string, inAnswer bool) {
	for _, id := range ids {
		if _, known := r.issued[id]; !known {
			r.issued[id] = inAnswer
		}
	}
}

// keyOf also returns the request's ids. One that the tape gave the program is the same in
// every replay, so it stays in the key: a program that deletes the wrong one must diverge.
func (r *Replay) keyOf(request *tape.Request) (_ key, ids []string) {
	alike := unnumbered(*request)
	k := r.scrubbedKey(&alike, r.config.Patterns)
	if len(r.config.Identities(textOf(&alike))) == 0 {
		return k, nil
	}
	ids = r.config.Identities(r.spelled(&alike))
	k.issuedIDs = strings.Join(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.issued[id] }), " ")
	return k, ids
}

func textOf(r *tape.Request) string { return fmt.Sprintln(r.Target, r.Headers, r.Body) }

// spelled returns a request as one text, in which the order of things does not depend on the program's spelling.
func (r *Replay) spelled(request *tape.Request) string {
	exact := r.scrubbedKey(request, unchanged)
	return exact.path + "?" + exact.query + "\n" + exact.headers + exact.body
}

// ownsOf returns the stand-ins of the program's own credentials in a request.
func (r *Replay) ownsOf(request *tape.Request) []string {
	if !strings.Contains(textOf(request), vault.OwnPrefix) {
		return nil
	}
	return vault.Own.FindAllString(r.spelled(request), -1)
}

// Declare gives variables the values that a set-up has left them with.
func (r *Replay) Declare(variables []vault.Variable) {
	r.WithVault(func(v *vault.Vault) {
		v.Declare(variables...)
		r.restorers = restorersOf(v)
	})
}

func (r *Replay) restore() restorers {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.restorers
}

func (r *Replay) startServer(s Server) error {
	i := slices.IndexFunc(r.bases, func(base tape.Server) bool { return base.Name == s.Name })
	if i < 0 {
		return diverged("%s was recorded without the server %s: record it again", r.tape.Name(), s.Name)
	}
	path := r.restore().plain(string(r.bases[i].Path))
	if s.Address != "" {
		address, err := parseAddress(s)
		if err != nil {
			return err
		}
		if address.EscapedPath() != path {
			return diverged("the address of %s has another path (%s)\n  tape:   %q\n  replay: %q",
				s.Name, r.tape.Place(1), r.bases[i].Path, address.EscapedPath())
		}
	}
	return r.start(s.Name, path, r.serve)
}

// Restore undoes Hide, with this run's servers and secrets.
func (r *Replay) Restore(text string) string {
	return r.restore().plain(linksBetween(r.standIns, r.loopback, 0).rewrite(text))
}

func (r *Replay) serve(server int, w http.ResponseWriter, from *http.Request) {
	r.ready.Wait()
	request, _, err := receive(r.endpoints[server].Name, from)
	e := r.answer(request, from, err)
	if e == nil {
		refuse(w, "the tape has no answer to this request")
		return
	}
	response := r.restore().response(linksBetween(r.standIns, r.loopback, server).rewriteResponse(e.Response))
	respond(w, request.Method, &response)
}

// answer returns the first unused exchange with an equal request, or notes why there is none.
func (r *Replay) answer(request tape.Request, from *http.Request, readErr error) *tape.Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isVersion2() {
		r.redactor.learnAsVersion2(from.Header)
		request.Headers, request.Authorization = nil, len(from.Header["Authorization"]) > 0
	} else {
		request = r.redactor.inRequest(request)
	}
	request = r.onTape(request)
	asked, ids := r.keyOf(&request)
	queue, owns := r.waiting[asked], r.ownsOf(&request)
	fits := func(i int) bool { return r.pairing.fits(r.owns[i], owns) }
	// Concurrent requests that differ only in an id must not get each other's answers.
	at := slices.IndexFunc(queue, func(i int) bool { return slices.Equal(r.ids[i], ids) && fits(i) })
	if at < 0 {
		at = slices.IndexFunc(queue, fits)
	}
	if readErr != nil || at < 0 {
		r.unknowns++
		if r.unknowns <= maxShown {
			r.unknown = append(r.unknown, r.explain(&request, &asked, readErr))
		}
		return nil
	}
	chosen := queue[at]
	copy(queue[1:], queue[:at])
	r.waiting[asked], r.used[chosen] = queue[1:], true
	r.pairing.pair(r.owns[chosen], owns)
	r.keepOrder(from.Context(), chosen)
	e := &r.tape.Exchanges[chosen]
	if e.Incomplete {
		r.cut = e
		return nil
	}
	return e
}

// explain shows a request that has no answer beside the nearest that has, or had.
func (r *Replay) explain(request *tape.Request, asked *key, readErr error) string {
	line := describe(request, r.bases)
	if readErr != nil {
		return fmt.Sprintf("%s cannot be replayed: %v", line, readErr)
	}
	nearest := r.nearest(asked)
	if nearest < 0 {
		return fmt.Sprintf("%s has no requests\n  replay: %s", r.tape.Name(), line)
	}
	kept := &r.tape.Exchanges[nearest]
	names, keptDetail, askedDetail := differences(&r.keys[nearest], asked)
	what := "a request is not on the tape; the nearest differs in its " + strings.Join(names, " and ")
	switch {
	case names == nil && r.used[nearest]:
		what = "a request is sent more often than it was recorded"
	case names == nil:
		what = "a request has another of the program's credentials than it had"
	}
	cure := ""
	if headers := otherHeaders(&r.keys[nearest], asked); headers != nil && len(headers) == len(names) {
		cure = "\nif that may vary, add replay = { ignoreHeaders = [\"" + strings.Join(headers, `", "`) + `"] }`
	}
	return fmt.Sprintf("%s (%s)\n  tape:   %s%s\n  replay: %s%s%s",
		what, r.tape.Place(kept.Line), describe(&kept.Request, r.bases), keptDetail, line, askedDetail, cure)
}

// nearest returns the exchange that is most like a request, or -1. Of equally near
// ones it takes the first that is unused, which the program was likely to send next.
func (r *Replay) nearest(asked *key) int {
	best, bestScore := -1, []int(nil)
	for i := range r.keys {
		score := likeness(&r.keys[i], asked)
		order := slices.Compare(score, bestScore)
		if order > 0 || order == 0 && r.used[best] && !r.used[i] {
			best, bestScore = i, score
		}
	}
	return best
}

// Finish waits for the requests that are under way, until ctx ends, and stops the servers.
//
// If the program did not end by itself, answers that are left over prove nothing: with
// cutShort set, they are not held against it.
func (r *Replay) Finish(ctx context.Context, cutShort bool) *tape.Outcome {
	r.drain(ctx)
	notHTTP := r.close()
	var unused []*tape.Exchange
	for i, used := range r.used {
		if e := &r.tape.Exchanges[i]; !used && !e.Incomplete {
			unused = append(unused, e)
		}
	}
	name := r.tape.Name()
	// An unknown request may be one of those that an unfinished tape has lost.
	pastTheEnd := !r.tape.Finished && len(unused) == 0
	switch {
	case r.unknowns > 0 && !pastTheEnd:
		return diverged("%s", list(r.unknown, r.unknowns))
	case r.disorder() != "":
		return diverged("%s", r.disorder())
	case notHTTP != nil:
		return diverged("%v", notHTTP)
	case r.cut != nil:
		return &tape.Outcome{Verdict: tape.CaptureIncomplete, Reason: fmt.Sprintf(
			"%s: the tape ends before the answer to %s does", r.tape.Place(r.cut.Line), describe(&r.cut.Request, r.bases))}
	case len(unused) > 0 && !cutShort:
		return r.leftOver(unused)
	case !r.tape.Finished:
		return &tape.Outcome{Verdict: tape.PrefixReproduced, Reason: name + " has no whole end record, so it proves only a part of the case"}
	}
	return &tape.Outcome{Verdict: tape.Completed, Reason: fmt.Sprintf("%s answered %s",
		name, tape.Requests(len(r.used)-len(unused)))}
}

func (r *Replay) leftOver(unused []*tape.Exchange) *tape.Outcome {
	var shown []string
	for _, e := range unused[:min(len(unused), maxShown)] {
		shown = append(shown, fmt.Sprintf("a recorded request was not sent (%s)\n  tape:   %s\n  replay: nothing",
			r.tape.Place(e.Line), describe(&e.Request, r.bases)))
	}
	return diverged("%s", list(shown, len(unused)))
}

func list(shown []string, all int) string {
	if all > len(shown) {
		return fmt.Sprintf("%s\nand %d more", strings.Join(shown, "\n"), all-len(shown))
	}
	return strings.Join(shown, "\n")
}
