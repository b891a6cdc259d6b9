package golang

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A worker runs one test binary at a time, in a copy of the tree that is its own.
type worker struct {
	*treecopy.Copy
	judge *judge
	// clean is the code with every switch in it, or as it is if there are none.
	clean *build

	hasFloor bool
}

// acquire waits for a worker. The caller must release it.
func (j *judge) acquire(ctx context.Context) (*worker, error) {
	// One that exists is preferred, since a new one costs a copy of the tree.
	select {
	case w := <-j.idle:
		return w, nil
	default:
	}
	select {
	case w := <-j.idle:
		return w, nil
	case number := <-j.unmade:
		c, err := j.tree.Copy(number)
		if err != nil {
			return nil, err
		}
		return &worker{Copy: c, judge: j}, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (j *judge) release(w *worker) { j.idle <- w }

// inParallel calls work for each index below n, on as many workers as there may be.
func (j *judge) inParallel(ctx context.Context, n int, work func(context.Context, *worker, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.Jobs)
	for i := range n {
		group.Go(func() error {
			w, err := j.acquire(ctx)
			if err != nil {
				return err
			}
			defer j.release(w)
			return work(ctx, w, i)
		})
	}
	return group.Wait()
}

// programsDir is where the tests of one build keep the programs that they build.
const programsDir = "programs"

// writeOverlay puts other text for some files into dir, and returns the environment
// in which a go command, also one that a test runs, reads it.
func (w *worker) writeOverlay(dir string, texts map[*file]string) ([]string, error) {
	if err := errors.Join(proc.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, programsDir), 0o700)); err != nil {
		return nil, err
	}
	replace := map[string]string{}
	for f, text := range texts {
		path := filepath.Join(dir, strconv.Itoa(f.number), filepath.Base(f.Abs))
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return nil, err
		}
		// An absolute replace line still leads to the original.
		for _, original := range f.paths {
			replace[original], replace[w.Path(original)] = path, path
		}
	}
	data, _ := json.Marshal(map[string]map[string]string{"Replace": replace}) // text cannot fail
	overlay := filepath.Join(dir, "overlay.json")
	m := w.judge.module
	env := []string{
		m.flagsWith("-overlay=" + overlay),
		reach.ProgramsVariable + "=" + filepath.Join(dir, programsDir),
		m.pathWith(),
	}
	if os.Getenv("GORACE") == "" {
		env = append(env, "GORACE=atexit_sleep_ms=0") // else under -race each exit waits a second
	}
	if m.inWorkspace() && filepath.IsAbs(os.Getenv("GOWORK")) {
		env = append(env, "GOWORK="+w.Path(m.env.GOWORK))
	}
	return env, os.WriteFile(overlay, data, 0o600)
}

// A run is one start of a test binary.
type run struct {
	build *build
	batch
	on       switchID // the zero value turns every switch off
	stack    int      // in bytes, while that switch is on
	failFast bool
	byCase   bool   // suites mark their cases in the reach file
	passed   func() // if set, is called as each test passes
	env      []string
	limits
}

// limits end a run as hung; 0 is none.
type limits struct{ wall, cpu time.Duration }

// run runs tests in a clean copy. Crossing a bound is a result, and no error.
func (w *worker) run(ctx context.Context, r run) (*result, error) {
	if err := r.build.restore(); err != nil {
		return nil, err
	}
	binary, err := r.build.binary(ctx, r.pkg)
	if err != nil {
		return nil, err
	}
	if err := w.setSwitch(r.on, r.stack); err != nil {
		return nil, err
	}
	res := &result{pkg: r.pkg.ImportPath, output: output{passed: r.passed}}
	if !w.hasFloor {
		leave := w.judge.floor.share()
		defer func() { res.crowded = leave() }()
	}
	if r.wall > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, r.wall, mutate.TimeoutError(r.wall))
		defer cancel()
	}
	dir, log := w.Path(r.pkg.Dir), filepath.Join(w.Dir, reachFile)
	env := slices.Concat(w.Environ(dir), r.build.env, r.env)
	if r.byCase {
		env = append(env, reach.LogVariable+"="+log)
	}
	start := time.Now()
	status, err := proc.Run(ctx, proc.Spec{
		Path: binary, Args: r.arguments(w.judge.testFlags), Dir: dir, Env: env,
		Writable: append(w.Writable(log, filepath.Join(r.build.dir, programsDir)), w.judge.Write...),
		Stdout:   &res.output, Stderr: &res.output,
		MemoryCeiling: w.judge.MemoryCeiling, CPULimit: r.cpu, CPUTime: &res.cpu,
	})
	res.wall, res.failed = time.Since(start), status != 0
	switch {
	case errors.As(err, new(*proc.CPUError)):
		res.hung = mutate.HungTrial(mutate.TimeoutError(r.cpu))
		res.hung.Cause += " of CPU time"
		res.spun = true
	case errors.As(err, new(mutate.TimeoutError)), errors.As(err, new(*proc.CeilingError)):
		res.hung = mutate.HungTrial(err)
	case errors.As(err, new(*proc.SignalError)):
		_, _ = res.output.Write([]byte("\nsignal: " + err.Error() + "\n"))
	case err != nil:
		return nil, err
	}
	return res, nil
}

// runClean runs a part of a package's tests on the clean code. Without the others, one
// may wait for ever.
func (w *worker) runClean(ctx context.Context, b batch) (*result, error) {
	clean, err := w.cleanBuild()
	if err != nil {
		return nil, err
	}
	wall := cmp.Or(w.judge.Timeout, mutate.Patience(b.pkg.whole.wall))
	return w.run(ctx, run{build: clean, batch: b, limits: limits{wall: wall}})
}

// setSwitch tells the next processes which switch is on.
func (w *worker) setSwitch(on switchID, stackLimit int) error {
	if w.judge.needsStack {
		stackLimit = 0
	}
	if on == surveying {
		if err := os.WriteFile(filepath.Join(w.Dir, reachFile), nil, 0o600); err != nil {
			return err
		}
	}
	// Some file systems flush a file that is truncated and written again, but not a new one.
	path := filepath.Join(w.Dir, controlFile)
	_ = os.Remove(path)
	return os.WriteFile(path, control(on, stackLimit), 0o600)
}

// arguments returns the test binary's flags. Of two with one name, the later counts.
func (r run) arguments(fromUser []string) []string {
	args := slices.Concat([]string{"-test.timeout=10m"}, fromUser, []string{"-test.v=test2json", "-test.paniconexit0"})
	if r.wall > 0 {
		// The tests get no deadline: one that gave up just before it would seem to kill.
		args = append(args, "-test.timeout=0")
	}
	if r.failFast {
		args = append(args, "-test.failfast")
	}
	if r.isWhole() {
		return args
	}
	// Names with one parent share a choice, since a suite tries each choice on each of its cases.
	byParent := map[string][]string{}
	for _, t := range r.tests {
		parent, name := path.Split(t.name)
		byParent[parent] = append(byParent[parent], regexp.QuoteMeta(name))
	}
	var choices []string
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		start := strings.TrimSuffix(testname.Exactly(parent), "$")
		choices = append(choices, start+"("+strings.Join(byParent[parent], "|")+")$")
	}
	return append(args, "-test.run="+strings.Join(choices, "|"))
}
