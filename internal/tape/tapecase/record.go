package tapecase

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
)

// A Recording is the session of a case whose requests go to the real servers.
type Recording struct {
	shown string
	draft *safefile.Draft
	http  *httptape.Recording // nil until the addresses are known

	start     tape.Start
	reads     []*tape.Read
	exchanges []tape.Exchange
}

// Record implements runner.Tapes.
func (s *Suite) Record(f *runner.File, c *casefile.Case) (runner.Recording, error) {
	if !s.Mode.Record || !HasHTTP(c) {
		return nil, nil //nolint:nilnil // there is nothing to record, and that is no error
	}
	target, err := Target(f, c)
	if err != nil {
		return nil, err
	}
	// Now, so that no request is sent for a tape that cannot be written.
	draft, err := safefile.Create(target, tape.Mode)
	if err != nil {
		return nil, fmt.Errorf("the tape cannot be written: %w", err)
	}
	return &Recording{shown: Shown(f, c), draft: draft}, nil
}

// Target returns the file that a new recording of c replaces.
func Target(f *runner.File, c *casefile.Case) (string, error) {
	name, err := Name(f, c)
	if err == nil && c.TapeDigest != "" {
		err = runner.NotRecordedError(Shown(f, c) + " is pinned by tapeDigest, so it is not recorded anew")
	}
	return filepath.Join(f.Root, name), err
}

var variable = regexp.MustCompile(`\{env\.([^{}]+)\}`)

// addresses returns the real servers, or the first variable that they lack. Only the
// recorder uses them, so a variable of this process will do as well as one of the case.
func addresses(call runner.Call) (servers []httptape.Server, lacking string) {
	for _, server := range call.Case.Extra().HTTP {
		server.Address = variable.ReplaceAllStringFunc(server.Address, func(found string) string {
			name := variable.FindStringSubmatch(found)[1]
			value := cmp.Or(envvar.Get(call.Env, name), os.Getenv(name))
			if value == "" {
				lacking = cmp.Or(lacking, name)
			}
			return value
		})
		servers = append(servers, httptape.Server(server))
	}
	return servers, lacking
}

// begin starts the servers before Setup, which may then use their variables, unless it
// is Setup that is to say where the real ones are.
func (r *Recording) begin(call runner.Call) (runner.Call, error) {
	call.Session = r
	if _, lacking := addresses(call); lacking != "" {
		return call, nil
	}
	return r.startServers(call)
}

func (r *Recording) startServers(call runner.Call) (_ runner.Call, err error) {
	servers, lacking := addresses(call)
	if lacking != "" {
		return call, &verdict.HoldError{Cause: "a recording needs the real server's address, but " + lacking + " is not set"}
	}
	r.http, err = httptape.StartRecording(configOf(call, servers))
	if err != nil {
		return call, call.Case.Errorf("http", "%v", err)
	}
	return withEndpoints(call, r.http.Endpoints()), nil
}

// Ready implements runner.Session.
func (r *Recording) Ready(call runner.Call) (runner.Call, error) {
	if err := needSecrets(call); err != nil {
		return call, err
	}
	if r.http == nil {
		return r.startServers(call)
	}
	r.http.SetSecrets(secretsOf(call))
	return call, nil
}

// Unrecorded runs a function whose result goes on the tape as a read. Its requests do
// not, since no replay will call it.
func (r *Recording) Unrecorded(call func()) {
	r.http.Skip(true)
	defer r.http.Skip(false)
	call()
}

// Add keeps an outside read of a .tri program.
func (r *Recording) Add(read *tape.Read) { r.reads = append(r.reads, read) }

// End implements runner.Session.
func (r *Recording) End(caseErr error) (err error) {
	if r.http == nil {
		return caseErr
	}
	ctx, cancel := graceful()
	defer cancel()
	r.start, r.exchanges, err = r.http.Finish(ctx)
	var incomplete *tape.Outcome
	switch {
	case err == nil:
		return caseErr
	case errors.As(err, &incomplete):
		return cmp.Or(caseErr, CaseError(incomplete))
	case caseErr != nil: // as text: a hold must not hide the failure
		return fmt.Errorf("%w\nand then: %s", err, caseErr.Error())
	}
	return err
}

// Name implements runner.Recording.
func (r *Recording) Name() string { return r.shown }

// Finish implements runner.Recording.
func (r *Recording) Finish(keep bool) (string, error) {
	if !keep {
		return "", r.draft.Discard()
	}
	file := bufio.NewWriter(r.draft)
	recorder := tape.Record(file, r.start)
	for _, read := range r.reads {
		_ = recorder.Read(read.Edited(r.http.Hide)) // EndHTTP reports the first error
	}
	for i := range r.exchanges {
		_ = recorder.Exchange(&r.exchanges[i])
	}
	if err := cmp.Or(recorder.EndHTTP(), file.Flush()); err != nil {
		return "", errors.Join(fmt.Errorf("the tape cannot be written: %w", err), r.draft.Discard())
	}
	summary := recorder.Summary()
	content := tape.Requests(summary.Requests)
	if summary.Reads > 0 {
		content += ", " + tape.Reads(summary.Reads)
	}
	return fmt.Sprintf("recorded %s: %s, SHA-256 %s", r.shown, content, summary.Digest), r.draft.Commit()
}
