package shell

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/runtime/screen"
	"github.com/trigate/trigate/internal/sys/proc"
)

// An Expectation is what a command that ends in `term screen` must print.
type Expectation struct {
	// Stored returns the command's stdout as it would be stored, so scrubbed.
	Stored func(stdout string) string
	// Fits reports whether that is what is expected. It is nil if nothing is yet.
	Fits func(stored string) bool
	// Later is how many commands after this one end in `term screen`.
	Later int
}

const termUsage = "want `term start [--size 80x24] PROGRAM [ARG...]`, or `term [JOB]` and one of " +
	"`keys KEY...`, `type TEXT`, `size 80x24` and `screen [--styles]`"

// term runs a program on a terminal with a screen, and sits at that terminal.
func (c *call) term() error {
	if c.job != nil {
		return c.failf("a job cannot control jobs, and `term start` needs no `&`")
	}
	args, spec := c.args, ""
	if len(args) > 0 && args[0] == "start" {
		return c.termStart(args[1:])
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "%") {
		spec, args = args[0], args[1:]
	}
	act, err := c.termAction(args)
	if err != nil {
		return c.failf("%w", err)
	}
	j, err := c.findScreen(spec)
	if err != nil {
		return c.failf("%w", err)
	}
	return act(j)
}

// termAction reads what follows `term [JOB]`, so that no key is typed if one has no name.
func (c *call) termAction(args []string) (act func(*job) error, err error) {
	if len(args) == 0 {
		return nil, errors.New(termUsage)
	}
	var keys []screen.Key
	switch verb, rest := args[0], args[1:]; {
	case verb == "screen" && (len(rest) == 0 || slices.Equal(rest, []string{"--styles"})):
		return func(j *job) error { return c.termScreen(j, len(rest) > 0) }, nil
	case verb == "size" && len(rest) == 1:
		size, err := screen.ParseSize(rest[0])
		return func(j *job) error { return c.screenError(j, j.screen.Resize(c.ctx, size)) }, err
	case verb == "type" && len(rest) > 0:
		keys, err = screen.Spell(strings.Join(rest, " "))
	case verb == "keys" && len(rest) > 0:
		keys = make([]screen.Key, len(rest))
		for i := 0; i < len(rest) && err == nil; i++ {
			keys[i], err = screen.ParseKey(rest[i])
		}
	default:
		err = errors.New(termUsage)
	}
	return func(j *job) error { return c.screenError(j, j.screen.Press(c.ctx, keys)) }, err
}

// findScreen returns the latest job with a screen, or the one named. Its last screen outlasts a `wait`.
func (c *call) findScreen(spec string) (*job, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isNamed := func(j *job) bool {
		return spec == "" || spec == "%%" || spec == "%+" || spec == "%"+strconv.Itoa(j.number)
	}
	for _, j := range slices.Backward(c.screens) {
		if isNamed(j) {
			return j, nil
		}
	}
	if spec == "" {
		return nil, errors.New("there is no terminal: start a program with `term start`")
	}
	return nil, fmt.Errorf("found %q, want a job that `term start` has started", spec)
}

// screenError ends the case for an error at a job's terminal, unless that is nil.
func (c *call) screenError(j *job, err error) error {
	if err == nil {
		return nil
	}
	if c.ctx.Err() != nil {
		return c.interrupted(j, "its terminal")
	}
	if errors.Is(err, screen.ErrEnded) {
		<-j.done // if it has crashed, that is the cause
		err = fmt.Errorf("the program has ended with status %d, and takes no more input", j.exit)
	}
	return c.fail(j.explain(fmt.Errorf("%s: %w", c.name, err)))
}

func (c *call) termStart(args []string) (err error) {
	size := screen.DefaultSize
	if len(args) > 0 && strings.HasPrefix(args[0], "--size=") {
		args = append(strings.SplitN(args[0], "=", 2), args[1:]...)
	}
	if len(args) > 1 && args[0] == "--size" {
		size, err = screen.ParseSize(args[1])
		args = args[2:]
	}
	if err != nil {
		return c.failf("%w", err)
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return c.failf(termUsage)
	}
	_, ownStdout := c.Stdout.(*stream)
	_, ownStderr := c.Stderr.(*stream)
	if c.Stdin != nil || !ownStdout || !ownStderr {
		return c.failf("the program's streams are its terminal; to redirect one, write `term start sh -c '...'`")
	}

	j := &job{text: "term " + strings.Join(c.args, " "), output: newCapture(c.Shell), done: make(chan struct{})}
	child := &call{state: c.subshell(), name: args[0], args: args[1:]}
	child.enterScope(&scope{mode: Mode{Judge: c.mode.Judge, Merge: true}, output: j.output, job: j})
	program, err := child.lookUp()
	if err != nil {
		return c.abort(err)
	}
	if program.Func != nil {
		return c.failf("%s is a Func, which runs in the test's own process and can have no terminal; use Build", args[0])
	}
	program.Env = slices.Concat(screen.Env, program.Env)
	j.screen, err = screen.Open(c.ctx, size, j.done)
	if err != nil {
		return c.fail(err)
	}
	c.linger(j.screen.Close)
	c.addJob(j)
	go child.runOnScreen(program)
	select {
	case <-j.screen.Seat.Taken():
	case <-j.done:
	}
	return nil
}

// runOnScreen is the whole of a job that `term start` has started.
func (c *call) runOnScreen(program Program) {
	j := c.job
	defer close(j.done)
	exit, err := c.process(program)
	if err != nil {
		// The report of a crash is often longer than the screen.
		flooded := errors.As(err, new(*proc.OutputError))
		if c.ctx.Err() == nil && j.written != nil && !flooded {
			text := strings.TrimSpace(escapes.ReplaceAllString(j.written.String(), ""))
			err = fmt.Errorf("%w\nthe last that it wrote:\n%s", err, c.maskScreen(text[max(len(text)-lastWords, 0):]))
		}
		_ = c.abort(err) // the command that is running reports it
		return
	}
	j.exit = exit
	if exit == statusOf(os.Interrupt) && j.screen.Interrupted() {
		j.stopped.Store(true)
	}
}

// lastWords is how many bytes of a program's output an error shows.
const lastWords = 4 << 10

var escapes = regexp.MustCompile(`\x1b(\[[ -?]*[@-~]|\][^\a\x1b]*|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f]`)

// useScreen gives the process its job's terminal. Its output is watched for a crash, and is no part of the result.
func (c *call) useScreen(spec *proc.Spec, w *wiring) {
	c.job.written = &w.tail
	spec.Stdin, spec.Stdout, spec.Stderr, spec.OutputLimit = nil, nil, nil, c.cfg.OutputLimit
	spec.Terminal = &proc.Terminal{Seat: c.job.screen.Seat, Screen: tailWriter{&w.tail}}
}

type tailWriter struct{ *tail }

func (w tailWriter) Write(p []byte) (int, error) {
	w.add(p)
	return len(p), nil
}

func (s *Shell) maskScreen(text string) string {
	if s.cfg.MaskScreen == nil {
		return text
	}
	return s.cfg.MaskScreen(text)
}

// explainScreen adds to an error what the job's terminal shows.
func (j *job) explainScreen(err error) error {
	frame, lookErr := j.screen.Look()
	if lookErr != nil {
		return fmt.Errorf("%w\nin %v", err, j)
	}
	if frame.Text() == "" {
		return fmt.Errorf("%w\n%v shows an empty screen", err, j)
	}
	return fmt.Errorf("%w\n%v shows:\n%s", err, j, j.output.shell.maskScreen(frame.Text()))
}

// termScreen prints the screen, once it is as expected or else quiet.
func (c *call) termScreen(j *job, styles bool) error {
	text := func(frame *screen.Frame) string {
		if styles {
			return c.maskScreen(frame.Text()) + frame.Styles()
		}
		return c.maskScreen(frame.Text())
	}
	shot := screen.Shot{View: text, Patience: c.screenPatience()}
	expected := c.mode.Expected
	if isResult := c.endsCommand && c.Stdout == &c.scope.output.stdout; isResult && expected != nil {
		printed, _ := c.scope.output.peek()
		shot.View = func(frame *screen.Frame) string { return expected.Stored(printed[0] + text(frame)) }
		shot.Fits = expected.Fits
	}
	frame, err := j.screen.Take(c.ctx, shot)
	if err != nil {
		return c.screenError(j, err)
	}
	if shot.Fits != nil && !shot.Fits(shot.View(frame)) {
		c.screenDiffered.Store(true)
	}
	return c.print(text(frame))
}

// screenPatience returns how long an expected screen may take to come. It is a part of the
// case's time, so that the key timeout extends it, and the case still ends with the difference.
func (c *call) screenPatience() time.Duration {
	const shortest = 2 * time.Second
	left := time.Minute
	if deadline, ok := c.ctx.Deadline(); ok {
		left = time.Until(deadline)
	}
	// One change often shows in every screen, so the rest must then share the time. They get no
	// less than they must, since an update records what is there when the patience ends.
	sharing := 1
	if c.screenDiffered.Load() && c.mode.Expected != nil {
		sharing += c.mode.Expected.Later
	}
	return min(max(left/10, shortest), left/time.Duration(2*sharing))
}

// awaitScreen is await for a job with a screen.
func (c *call) awaitScreen(j *job, pattern *regexp.Regexp) error {
	match, err := j.screen.Await(c.ctx, pattern)
	if c.ctx.Err() != nil {
		return c.interrupted(j, "a match for `"+pattern.String()+"`")
	}
	if errors.Is(err, screen.ErrEnded) {
		const never = "await: the job ended with status %d, and its last screen has no match for `%s`"
		return c.fail(j.explain(fmt.Errorf(never, j.exit, pattern)))
	}
	if err != nil || len(match) == 1 {
		return c.screenError(j, err)
	}
	// Also for a variable or a pipe: the piece of a secret that a row has would not be masked later.
	return c.print(c.maskScreen(match[1] + "\n"))
}
