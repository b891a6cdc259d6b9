//go:build unix

package cli_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/gate/record"
)

// A gateTree has a plan of four leaves. Each copies the input to its evidence,
// in two steps, once the file named "stall" is gone.
type gateTree struct {
	t   *testing.T
	dir string
}

func newGateTree(t *testing.T) gateTree {
	t.Helper()
	g, plan := gateTree{t, t.TempDir()}, "#{ memoryCeiling = 1GiB, leaves = [\n"
	for i := range 4 {
		plan += fmt.Sprintf(`{ name = "l%d", pool = "p%d", command = ["sh", "leaf.sh", "l%[1]d.out"], inputs = ["in"], evidence = ["l%[1]d.out"] },`, i, i%2)
	}
	g.write("gate.plan", plan+"] }")
	g.write("leaf.sh", "echo half > $1; while [ -e stall ]; do sleep 0.01; done; cat in | tee $1")
	return g
}

func (g gateTree) write(name, content string) {
	if err := os.WriteFile(filepath.Join(g.dir, name), []byte(content), 0o666); err != nil {
		g.t.Fatal(err)
	}
}

func (g gateTree) command() *exec.Cmd {
	cmd := exec.CommandContext(g.t.Context(), "tri", "gate", "--host", "h")
	cmd.Dir, cmd.Env = g.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return cmd
}

// start starts a gate, and returns once its first leaf has started.
func (g gateTree) start() *exec.Cmd {
	cmd := g.command()
	progress, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		g.t.Fatal("cannot start tri: ", err)
	}
	if line, err := bufio.NewReader(progress).ReadString('\n'); !strings.HasPrefix(line, "run ") {
		g.t.Fatalf("tri says %q: %v", line, err)
	}
	return cmd
}

// receipts returns the evidence of each leaf with a receipt, which must be intact and of finished work.
func (g gateTree) receipts() (evidence []string) {
	files, _ := filepath.Glob(filepath.Join(g.dir, ".gate/h/*/receipt.json"))
	for _, file := range files {
		dir := record.RunDir(filepath.Dir(file))
		r, err := dir.Read()
		if err != nil || r.Evidence[0].Digest != r.Log {
			g.t.Fatalf("%s is a receipt for unfinished work: %+v, %v", file, r, err)
		}
		log, _ := os.ReadFile(dir.Log())
		evidence = append(evidence, string(log))
	}
	return evidence
}

func (g gateTree) checkRecovery(input string) {
	out, err := g.command().CombinedOutput()
	if got := g.receipts(); err != nil || strings.Join(got, "") != strings.Repeat(input, 4) {
		g.t.Fatalf("the next run left %q: %v\n%s", got, err, out)
	}
}

func TestGateKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	g, rng := newGateTree(t), rand.New(rand.NewPCG(1, 2))
	g.write("in", "first")
	start := time.Now()
	g.checkRecovery("first")
	whole := min(time.Since(start), 300*time.Millisecond)
	for round := range 24 {
		input := fmt.Sprint("round ", round)
		g.write("in", input)
		cmd := g.start()
		time.Sleep(time.Duration(rng.Int64N(int64(whole))))
		_, _ = cmd.Process.Kill(), cmd.Wait()
		g.receipts()
		if round%4 == 3 {
			g.checkRecovery(input)
		}
	}
}

func TestGateStoppedInALeaf(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		g := newGateTree(t)
		g.write("in", "old")
		g.checkRecovery("old")
		g.write("in", "new")
		g.write("stall", "")
		cmd := g.start()
		_, _ = cmd.Process.Signal(signal), cmd.Wait()
		if signal != syscall.SIGKILL && cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("after %v: %v", signal, cmd.ProcessState)
		}
		if got := g.receipts(); len(got) == 4 || strings.Contains(strings.Join(got, ""), "new") {
			t.Errorf("after %v there are receipts for %q", signal, got)
		}
		if err := os.Remove(filepath.Join(g.dir, "stall")); err != nil {
			t.Fatal(err)
		}
		g.checkRecovery("new")
	}
}
