package httptape

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/tape"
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
	used     []bool          // likewise
	issued   map[string]bool // for each id on the tape, whether an answer had it before any request
	waiting  map[key][]int   // the exchanges that are not yet used, in their order
	unknown  []string        // a report of each of the first requests that the tape lacks
	unknowns int
	cut      *tape.Exchange // one that was asked for, and whose answer is not whole
}

// StartReplay starts the servers. The caller must call Finish.
func StartReplay(config Config, from *tape.Tape) (*Replay, error) {
	if from.Start.HTTP == nil {
		return nil, diverged("%s was recorded without `http`: record it again", from.Name())
	}
	r := &Replay{tape: from, bases: slices.Clone(from.Start.HTTP), waiting: map[key][]int{}, issued: map[string]bool{}}
	r.used = make([]bool, len(from.Exchanges))
	r.init(config)
	for i := range from.Exchanges {
		e := &from.Exchanges[i]
		k, ids := r.keyOf(&e.Request)
		r.keys, r.ids, r.waiting[k] = append(r.keys, k), append(r.ids, ids), append(r.waiting[k], i)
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
	k := keyOf(request, r.config.Patterns)
	if len(r.config.Identities(string(request.Target)+"\n"+request.Body)) == 0 {
		return k, nil
	}
	exact := keyOf(request, unchanged) // so that their order does not depend on the spelling
	ids = r.config.Identities(exact.path + "?" + exact.query + "\n" + exact.body)
	k.issuedIDs = strings.Join(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.issued[id] }), " ")
	return k, ids
}

func (r *Replay) startServer(s Server) error {
	i := slices.IndexFunc(r.bases, func(base tape.Server) bool { return base.Name == s.Name })
	if i < 0 {
		return diverged("%s was recorded without the server %s: record it again", r.tape.Name(), s.Name)
	}
	path := restorer(r.secrets(), unchanged)(string(r.bases[i].Path))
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
	return restorer(r.secrets(), unchanged)(linksBetween(r.standIns, r.loopback, 0).rewrite(text))
}

func (r *Replay) serve(server int, w http.ResponseWriter, from *http.Request) {
	r.ready.Wait()
	request, _, err := receive(r.endpoints[server].Name, from)
	e := r.answer(request, from.Header, err)
	if e == nil {
		refuse(w, "the tape has no answer to this request")
		return
	}
	response := restoreResponse(linksBetween(r.standIns, r.loopback, server).rewriteResponse(e.Response), r.secrets())
	respond(w, request.Method, &response)
}

// answer returns the first unused exchange with an equal request, or notes why there is none.
func (r *Replay) answer(request tape.Request, header http.Header, readErr error) *tape.Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.redactor.learnHeaders(header)
	request = r.onTape(request)
	asked, ids := r.keyOf(&request)
	queue := r.waiting[asked]
	if readErr != nil || len(queue) == 0 {
		r.unknowns++
		if r.unknowns <= maxShown {
			r.unknown = append(r.unknown, r.explain(&request, &asked, readErr))
		}
		return nil
	}
	// Concurrent requests that differ only in an id must not get each other's answers.
	at := max(slices.IndexFunc(queue, func(i int) bool { return slices.Equal(r.ids[i], ids) }), 0)
	chosen := queue[at]
	copy(queue[1:], queue[:at])
	r.waiting[asked], r.used[chosen] = queue[1:], true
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
	if names == nil {
		what = "a request is sent more often than it was recorded"
	}
	return fmt.Sprintf("%s (%s)\n  tape:   %s%s\n  replay: %s%s",
		what, r.tape.Place(kept.Line), describe(&kept.Request, r.bases), keptDetail, line, askedDetail)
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
