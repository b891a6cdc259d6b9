package script

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/script"
)

// A job is a background command that has not been waited for.
type job struct {
	*program
	process *exec.Cmd
	stopped bool // the script or testscript may have sent it a signal
}

// noteStart enters the background command that testscript has just been left to start.
func (r *run) noteStart(ts *testscript.TestScript, p *program) {
	running := ts.BackgroundCmds()
	isLast := func(j *job) bool { return j.process == running[len(running)-1] }
	if len(running) > 0 && !slices.ContainsFunc(r.jobs, isLast) {
		r.jobs = append(r.jobs, &job{program: p, process: running[len(running)-1]})
		return
	}
	if !p.negated { // the script has failed, and goes on under ContinueOnError
		r.notStarted = true
		return
	}
	// It did not start, which satisfies a !. testscript keeps the cause to itself, so ask again.
	if len(p.args) > 0 {
		p.args = p.args[:len(p.args)-1]
		r.exec(ts, p)
	}
}

// isUsers reports whether a command is one of Params.Cmds.
func (r *run) isUsers(command string) bool { return r.params.Cmds[command] != nil }

// maySignal reports whether a line may send a signal that no hook sees: it is one of the
// user's commands, which can get at the jobs, or it starts something like kill.
func (r *run) maySignal(l *script.Line, command string) bool {
	return r.isUsers(command) || (l.Name != "" && strings.Contains(l.Text, "kill"))
}

// noteKill marks the jobs that the built-in kill [-SIGNAL] [NAME] is about to signal.
func (r *run) noteKill(args []string) {
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		args = args[1:]
	}
	for _, j := range r.jobs {
		if len(args) == 0 || j.args[len(j.args)-1] == "&"+args[0]+"&" {
			j.stop()
		}
	}
}

// stop notes that the job is about to get a signal, unless it has already ended by itself.
func (j *job) stop() {
	// Asking is the only way to tell: testscript writes the ProcessState from another goroutine.
	err := j.process.Process.Signal(syscall.Signal(0))
	hasEnded := errors.Is(err, os.ErrProcessDone) || errors.Is(err, syscall.EINVAL) // the second on Windows
	j.stopped = j.stopped || !hasEnded
}

// beforeInterrupt is called when the script has no more lines to run, and testscript is
// about to interrupt its jobs.
func (r *run) beforeInterrupt() {
	for _, j := range r.jobs {
		j.stop()
	}
	r.boundJobs()
}

// JobGrace is how long background commands have to end once their script has.
var JobGrace = 5 * time.Second

// boundJobs bounds testscript's wait for the jobs that it interrupts.
func (r *run) boundJobs() {
	if len(r.jobs) > 0 {
		r.endLeftoversAfter(JobGrace)
	}
}

// takeWaited judges and records the jobs whose status a wait has just checked.
func (r *run) takeWaited(ts *testscript.TestScript) {
	running, all := ts.BackgroundCmds(), r.jobs
	isOver := func(j *job) bool { return !slices.Contains(running, j.process) }
	r.jobs = slices.DeleteFunc(slices.Clone(all), isOver)
	for _, j := range all {
		if !isOver(j) {
			continue
		}
		end := j.ending()
		if !j.wasKilled(end) {
			if err := r.judge(j.program, end, true); err != nil {
				r.notStarted = r.notStarted || end.Class == ending.NotStarted
				ts.Fatalf("%s (line %d): %v", j.name, j.line.Number, err)
			}
		}
		r.record(ts, j.program, end, fmt.Sprint(j.process.Stdout), fmt.Sprint(j.process.Stderr))
	}
}

// judgeUnwaited returns an error for the first job that crashed or failed by itself, and
// whose status no wait has taken. By now all have ended.
func (r *run) judgeUnwaited() error {
	for _, j := range r.jobs {
		end := j.ending()
		if j.wasKilled(end) || j.exitedAsTold(end) {
			continue
		}
		err := r.referee.Judge(end, ending.Unchecked) // without a wait it has no block
		if err == nil && end.Status != 0 && !j.negated && !j.stopped {
			const remedy = "exit=%d, and no wait took that status; if it is meant, put ! before the command"
			err = runner.Misbehaviour(fmt.Errorf(remedy, end.Status))
		}
		if err != nil {
			return fmt.Errorf("%s:%d: the background command %s: %w\n%s",
				r.source.Path, j.line.Number, j.name, err, j.process.Stderr)
		}
	}
	return nil
}

func (j *job) ending() ending.Ending {
	return ending.OfProcess(j.process.ProcessState, fmt.Sprint(j.process.Stderr))
}

// signalsFrom is what a status adds to the number of a signal.
const signalsFrom = 128

// wasKilled reports whether a job died by a signal from others, which says nothing about it.
func (j *job) wasKilled(end ending.Ending) bool {
	const sigint, sigkill = 2, 9
	signal := end.Status - signalsFrom // also where a shell has passed it on
	// 1. A program brings a race, or a signal such as SIGSEGV, on itself.
	if end.Raced() || ending.IsFaultSignal(signal) {
		return false
	}
	// 2. SIGKILL is also what a program gets that takes too much memory.
	if signal == sigkill {
		return j.stopped
	}
	// 3. Python answers an interrupt with a traceback, and a wrapper then gives that signal's status.
	if signal == sigint && j.stopped && end.Class == ending.Crashed && !end.IsProven() {
		return true
	}
	// 4. Other signals are how servers are stopped, be it by another command.
	return end.Signal != 0
}

// exitedAsTold reports whether a job was told to stop, and did so short of a crash that is
// certain. It may then exit as it likes, unless a wait makes its status a result.
func (j *job) exitedAsTold(end ending.Ending) bool {
	isFault := ending.IsFaultSignal(end.Status - signalsFrom)
	return j.stopped && !isFault && !end.IsProven()
}

// lacksProgram reports whether a failed script had a program that was meant to start, and
// did not. For a background command testscript fails the script before any hook can tell.
func (r *run) lacksProgram() bool {
	didNotStart := func(j *job) bool { return !j.negated && j.ending().Class == ending.NotStarted }
	return r.notStarted || r.starting != nil || slices.ContainsFunc(r.jobs, didNotStart)
}
