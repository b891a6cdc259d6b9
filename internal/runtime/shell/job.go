package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/runtime/screen"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A job is a statement that runs in the background.
type job struct {
	number int
	text   string
	output *capture
	done   chan struct{}
	exit   int // set before done is closed
	// killed is the status of the signal that ended the job's own shell, or 0.
	// Programs that run may still finish, but nothing more starts.
	killed atomic.Int64
	// stopped says that the case has told the job to end, so that it does not fail by itself.
	stopped atomic.Bool

	// These are set if `term start` has started it.
	screen  *screen.Terminal
	written *tail

	mu      sync.Mutex
	members []*member
	cursors map[string]*cursor // for each pattern of await
}

// A member is a process or a Func of a job.
type member struct {
	signaler
	signalled atomic.Int64 // the status of the latest signal that it got, or 0
}

func (m *member) lastSignal() int { return int(m.signalled.Load()) }

type signaler interface{ Signal(os.Signal) error }

// cancelOnSignal signals a Func in the one way that there is.
type cancelOnSignal context.CancelFunc

func (cancel cancelOnSignal) Signal(sig os.Signal) error {
	if !isHarmless(sig) {
		cancel()
	}
	return nil
}

// isHarmless reports whether a signal leaves alive a process that does not handle it.
func isHarmless(sig os.Signal) bool {
	names := []string{"CONT", "WINCH", "CHLD", "URG", "STOP", "TSTP", "TTIN", "TTOU"}
	return slices.ContainsFunc(names, func(name string) bool {
		harmless, known := proc.ParseSignal(name)
		return known && sig == harmless
	})
}

func statusOf(sig os.Signal) int { return (&proc.SignalError{Signal: sig}).Status() }

func (j *job) String() string { return fmt.Sprintf("job %%%d (%s)", j.number, j.text) }

func (j *job) killedWith() int { return int(j.killed.Load()) }

// startJob starts a statement in the background.
func (st *state) startJob(s statement) {
	j := &job{text: s.job, output: newCapture(st.Shell), done: make(chan struct{}), cursors: map[string]*cursor{}}
	st.addJob(j)
	sub := st.subshell()
	sub.enterScope(&scope{mode: st.mode, output: j.output, job: j})
	go func() {
		defer close(j.done)
		j.exit = sub.finish(s.run)
	}()
	st.last = 0
}

// addJob gives a job its number, and makes $! name it.
func (st *state) addJob(j *job) {
	s := st.Shell
	s.mu.Lock()
	defer s.mu.Unlock()
	j.number = 1
	if len(s.jobs) > 0 {
		j.number = s.jobs[len(s.jobs)-1].number + 1
	}
	s.jobs, st.lastJob = append(s.jobs, j), "%"+strconv.Itoa(j.number)
	if j.screen != nil {
		s.screens = append(s.screens, j)
	}
}

// explain says which job an error comes from, and what that job had printed.
func (j *job) explain(err error) error {
	if j.screen != nil {
		return j.explainScreen(err)
	}
	streams, _ := j.output.peek()
	printed := streams[0] + streams[1]
	if printed == "" {
		return fmt.Errorf("%w\n%v has printed nothing", err, j)
	}
	return fmt.Errorf("%w\n%v has printed:\n%s", err, j, shorten(printed))
}

// shorten keeps the start and the end of output that goes into an error.
func shorten(output string) string {
	const most = 4 << 10
	if len(output) <= most {
		return output
	}
	return output[:most/2] + "\n[...]\n" + output[len(output)-most/2:]
}

// admit starts a member, unless the job has been killed. No signal can fall between the two.
func (j *job) admit(start func() (signaler, error)) (*member, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.killedWith() != 0 {
		return nil, nil //nolint:nilnil // a killed job is no fault
	}
	started, err := start()
	if err != nil {
		return nil, err
	}
	m := &member{signaler: started}
	j.members = append(j.members, m)
	return m, nil
}

// leave removes a member that has ended. If a signal ended it, then that signal
// would have ended the shell around it too.
func (j *job) leave(m *member, exit int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.members = slices.DeleteFunc(j.members, func(other *member) bool { return other == m })
	if exit != 0 && exit == m.lastSignal() {
		j.killed.CompareAndSwap(0, int64(exit))
	}
}

// signal sends sig to all that runs in the job.
func (j *job) signal(sig os.Signal) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if !isHarmless(sig) {
		j.stopped.Store(true)
	}
	reached := false
	for _, m := range j.members {
		m.signalled.Store(int64(statusOf(sig)))
		err := m.Signal(sig)
		if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		reached = reached || err == nil
	}
	if sig == os.Kill || !reached && !isHarmless(sig) {
		j.killed.CompareAndSwap(0, int64(statusOf(sig)))
	}
	return nil
}

// ErrJobFailed is the error of a job that failed by itself, and that no command waited for.
var ErrJobFailed = errors.New("a job failed, and no `wait` took its status")

// failure returns an error if the job has ended by itself with a status other than 0.
func (j *job) failure() error {
	select {
	case <-j.done:
	default:
		return nil
	}
	if j.exit == 0 || j.stopped.Load() {
		return nil
	}
	return j.explain(fmt.Errorf("%w, which is %d", ErrJobFailed, j.exit))
}

// endJobs kills the jobs that were not waited for. A signal, unlike the end of the
// context, lets one that crashed an instant before still say so.
func (s *Shell) endJobs() {
	s.mu.Lock()
	jobs := slices.Clone(s.jobs)
	s.mu.Unlock()
	for _, j := range jobs {
		if j.screen != nil {
			j.screen.Settle(s.ctx) // the last key may be about to crash it
		}
	}
	// All are looked at before any is killed, since one may fail for lack of another.
	for _, j := range jobs {
		if err := j.failure(); err != nil {
			s.cancel(err)
		}
	}
	for _, j := range jobs {
		if err := j.signal(os.Kill); err != nil {
			s.cancel(err)
		}
	}
	for _, j := range jobs {
		select {
		case <-j.done:
		case <-time.After(abandonAfter):
			s.cancel(fmt.Errorf("%v did not end", j))
		}
		// Without a wait, no result has its status or its output.
		if err := j.output.judgeSuspects(func(suspect) ending.Check { return ending.Unchecked }); err != nil {
			s.cancel(j.explain(err))
		}
	}
}
