package tapecase

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/httptape"
	"github.com/trigate/trigate/internal/tape/vault"
)

// A Recording is the session of a run against the real world.
//
// Without `http`, each read is written before the program gets its answer, so a run that
// is killed leaves a prefix. With it, all is kept in memory until the case has ended, since
// a later request may show that an earlier text contained a credential.
type Recording struct {
	recorder *tape.Recorder // nil until the first line is written

	vault   *vault.Vault // with `http`, the servers guard it while they run
	listed  []tape.Variable
	conceal func(...secret.Variable)

	// These are for a tape without `http`.
	create Creator
	causes bool

	hasHTTP bool
	to      io.Writer
	http    *httptape.Recording // nil until the real servers' addresses are known
	reads   []*tape.Read        // those that wait for the end of the case
}

// A Creator returns the place for a new tape, and what it knows of the first line. It is
// called once the program has compiled.
type Creator func(program *runner.File) (io.Writer, tape.Start, error)

// NewRecording returns the Session for a call that records one run outside any suite.
func NewRecording(create Creator) *Recording { return &Recording{create: create} }

// A WriteError is a failure to write a tape, which is no fault of the program.
type WriteError struct{ error }

func (e WriteError) Error() string { return "the tape cannot be written: " + e.error.Error() }

// begin starts the servers before Setup, which may then use their variables, unless it
// is Setup that is to say where the real ones are.
func (r *Recording) begin(call runner.Call) (runner.Call, error) {
	call.Session = r
	if _, lacking := realServers(call); !r.hasHTTP || lacking != "" {
		return call, nil
	}
	return r.startServers(call)
}

// Ready implements runner.Session.
func (r *Recording) Ready(call runner.Call) (runner.Call, error) {
	if err := needSecrets(call); err != nil || !r.hasHTTP {
		return call, err
	}
	if r.http == nil {
		return r.startServers(call)
	}
	r.http.WithVault(func(*vault.Vault) { r.declare(call) })
	return call, nil
}

func (r *Recording) declare(call runner.Call) {
	var variables []vault.Variable
	variables, r.listed = recordedSecrets(call)
	r.vault.Declare(variables...)
	r.conceal = call.Conceal
}

func (r *Recording) startServers(call runner.Call) (_ runner.Call, err error) {
	servers, lacking := realServers(call)
	if lacking != "" {
		cause := "a recording needs the real server's address, but " + lacking + " is not set"
		return call, &verdict.HoldError{Cause: cause}
	}
	r.vault = newVault(call, nil)
	r.declare(call)
	r.http, err = httptape.StartRecording(configOf(call, servers, r.vault))
	if err != nil {
		return call, call.Case.Errorf("http", "%v", err)
	}
	return withEndpoints(call, r.http.Endpoints()), nil
}

// StartRun is called before a .tri program runs.
func (r *Recording) StartRun(run *Run) error {
	if r.hasHTTP {
		return nil
	}
	if r.recorder != nil {
		return errors.New("a tape has one run, and the suite's runtime made a second")
	}
	to, start, err := r.create(run.Program)
	if err != nil {
		return WriteError{err}
	}
	r.vault = newVault(run.Call, run.Program.Source)
	r.declare(run.Call)
	run.Mask = r.vault.Hide
	if start.Case != nil {
		start.Case.Args = edited[tape.Text](run.Call.Case.Args, r.vault.Hide)
	}
	start.Args, start.Secrets = recordedArgs(r.vault, run.Args), r.listed
	r.causes = run.HasBindings // only a Go function can ask for the causes of an error
	r.recorder = tape.Record(to, start)
	if err := r.recorder.Err(); err != nil {
		return WriteError{err}
	}
	return nil
}

// KeepsCauses reports whether the tape is to have what an error wraps.
func (r *Recording) KeepsCauses() bool { return r.causes || r.hasHTTP }

// SkipRequests keeps requests off the tape until resume is called.
func (r *Recording) SkipRequests() (resume func()) {
	if !r.hasHTTP {
		return func() {}
	}
	r.http.Skip(true)
	return func() { r.http.Skip(false) }
}

// Add keeps a read that the world has answered.
func (r *Recording) Add(read *tape.Read) error {
	if r.hasHTTP {
		read.State = ""
		r.http.WithVault(func(v *vault.Vault) { r.reads = append(r.reads, inPlaces(v, read)) })
		return nil
	}
	if err := r.recorder.Read(inPlaces(r.vault, read).Edited(r.vault.Hide)); err != nil {
		return WriteError{fmt.Errorf("at %s, %s: %w", read.At, read.Name, err)}
	}
	return nil
}

// EndRun is called if the program has ended by itself.
func (r *Recording) EndRun(end *tape.End) error {
	if r.hasHTTP {
		return nil
	}
	if err := r.recorder.End(*end); err != nil {
		return WriteError{err}
	}
	return nil
}

// End implements runner.Session.
func (r *Recording) End(caseErr error) error {
	if r.vault != nil { // the report of a recording that fails shows what the program printed
		defer func() { r.conceal(r.vault.Learnt()...) }()
	}
	if r.http == nil {
		return caseErr
	}
	ctx, cancel := graceful()
	defer cancel()
	start, exchanges, err := r.http.Finish(ctx)
	var incomplete *tape.Outcome
	switch {
	case errors.As(err, &incomplete):
		return cmp.Or(caseErr, caseError(incomplete))
	case err != nil && caseErr != nil:
		return andThen(err, caseErr)
	case err != nil || caseErr != nil:
		return cmp.Or(err, caseErr)
	}
	if err := r.writeHTTP(start, exchanges); err != nil {
		return WriteError{err}
	}
	return nil
}

func (r *Recording) writeHTTP(start tape.Start, exchanges []tape.Exchange) error {
	buffer := bufio.NewWriter(r.to)
	start.Secrets = r.listed
	r.recorder = tape.Record(buffer, start)
	for _, read := range r.reads {
		_ = r.recorder.Read(read.Edited(r.http.Hide)) // EndHTTP reports the first error
	}
	for i := range exchanges {
		_ = r.recorder.Exchange(&exchanges[i])
	}
	return cmp.Or(r.recorder.EndHTTP(), buffer.Flush())
}

// Describe says what has been recorded in the file of that name. A run must have started.
func (r *Recording) Describe(name string) string {
	summary := r.recorder.Summary()
	content := tape.Reads(summary.Reads)
	switch {
	case r.hasHTTP && summary.Reads == 0:
		content = tape.Requests(summary.Requests)
	case r.hasHTTP:
		content = tape.Requests(summary.Requests) + ", " + content
	case !summary.Finished:
		content += " and no end record"
	}
	said := fmt.Sprintf("recorded %s: %s, SHA-256 %s", name, content, summary.Digest)
	const most = 20
	names := r.vault.Replaced()
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	if len(names) > 0 {
		said += "; replaced " + r.vault.Hide(strings.Join(names, ", "))
	}
	return said
}

// A draft is a case's recording, in a file beside the tape that it is to replace.
type draft struct {
	*Recording
	shown string
	file  *safefile.Draft
}

// Record implements runner.Tapes.
func (s *Suite) Record(ctx context.Context, f *runner.File, c *casefile.Case) (runner.Recording, error) {
	if !s.Mode.Record {
		return nil, nil //nolint:nilnil // there is nothing to record, and that is no error
	}
	name, err := nameOf(f, c)
	if err != nil {
		return nil, err
	}
	d, target := &draft{shown: shownName(f, c)}, filepath.Join(f.Root, name)
	if c.TapeDigest != "" {
		return nil, runner.NotRecordedError(d.shown + " is pinned by tapeDigest, so it is not recorded anew")
	}
	if args := s.argsThatWouldBeLost(ctx, f, c); len(args) > 0 {
		return nil, fmt.Errorf("%s is not recorded: tri recorded it with the arguments %q; "+
			"give the case those `args`, or pin it with `tapeDigest`", d.shown, args)
	}

	safefile.Sweep(filepath.Dir(target)) // a recording that was killed has left its draft
	// Now, so that the world is asked nothing for a tape that cannot be written.
	d.file, err = safefile.Create(target, tape.Mode)
	if err != nil {
		return nil, WriteError{err}
	}
	create := func(program *runner.File) (io.Writer, tape.Start, error) {
		path, err := filepath.Rel(filepath.Dir(target), program.Abs)
		start := tape.Start{Program: tape.Text(filepath.ToSlash(path)), Case: &tape.Case{Name: tape.Text(c.Name)}}
		return d.file, start, err
	}
	d.Recording = &Recording{create: create, hasHTTP: hasHTTP(c), to: d.file}
	return d, nil
}

// argsThatWouldBeLost returns the arguments of a run in the field that only c's tape has.
func (s *Suite) argsThatWouldBeLost(ctx context.Context, f *runner.File, c *casefile.Case) []tape.Text {
	if hasHTTP(c) || len(c.Args) > 0 {
		return nil
	}
	old, done, err := s.open(ctx, f, c)
	if err != nil {
		return nil
	}
	defer done()
	if old.Start.Case != nil {
		return nil
	}
	return old.Start.Args
}

// Name implements runner.Recording.
func (d *draft) Name() string { return d.shown }

// Finish implements runner.Recording.
func (d *draft) Finish(keep bool) (string, error) {
	if !keep {
		return "", d.file.Discard()
	}
	if d.recorder == nil || !d.recorder.Summary().Finished { // a wrapper has not let the program run, or hid its error
		return "", errors.Join(errors.New("the program did not run to its end"), d.file.Discard())
	}
	return d.Describe(d.shown), d.file.Commit()
}
