//go:build unix

package cli_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The leaves of the model repository. Between them they read every file in it.
const (
	modelBuild = "mkdir -p out && cat src/* version.txt > out/bin"
	modelCheck = "! grep -q bad out/bin"
	modelLint  = "./lint && ! grep -rq bad docs"
)

var modelSeeds = flag.Int("gate-seeds", 2, "how many random histories the property test of verify tries")

// A modelRepo is a small repository to which things happen at random.
type modelRepo struct {
	t       *testing.T
	dir     string
	rng     *rand.Rand
	history []string
}

func (m *modelRepo) command(script string) *exec.Cmd {
	m.history = append(m.history, script)
	cmd := exec.CommandContext(m.t.Context(), "sh", "-c", script)
	cmd.Dir = m.dir
	cmd.Env = append(os.Environ(), "GOFLAGS=-buildvcs=false", "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_GLOBAL="+os.DevNull)
	return cmd
}

func (m *modelRepo) succeeds(script string) bool { return m.command(script).Run() == nil }

func (m *modelRepo) pick(choices ...string) string { return choices[m.rng.IntN(len(choices))] }

// disturb does one thing that a developer, a cache or a crash might do. Some fail, which is as good.
func (m *modelRepo) disturb() {
	file := m.pick("src/a", "src/b", "version.txt", "docs/a", "docs/new", "out/bin")
	if m.rng.IntN(8) == 0 {
		cmd := m.command("exec tri gate --force")
		if err := cmd.Start(); err != nil {
			m.t.Fatal(err)
		}
		time.Sleep(time.Duration(m.rng.IntN(150)) * time.Millisecond) // any moment will do
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return
	}
	m.succeeds(m.pick(
		"echo bad > "+file, "echo bad > "+file+"; git add "+file+"; git commit -qm break",
		// An edit that keeps the size and the time.
		"cp -p "+file+" ../was; sed s/fin/bad/ ../was > "+file+"; touch -r ../was "+file+"; git commit -qam hidden",
		"echo fine > "+file, "rm "+file+"; git commit -qam delete", "rm -r out", "chmod -x lint; git commit -qam mode",
		"git commit -q --allow-empty -m empty", "git reset -q --hard HEAD~", "git reset -q --hard good", "git stash -q",
		"git checkout -q good -- .", "tri gate build", "tri leaf --plan gate.plan check",
		"rm -rf ../cache; cp -R .gate ../cache", "cp -R ../cache/. .gate",
	))
}

// passesAfresh runs the leaves' commands, without tri, in a new clone of HEAD.
func (m *modelRepo) passesAfresh() bool {
	return m.succeeds("rm -rf ../clone && git clone -q . ../clone && cd ../clone && " + strings.Join([]string{modelBuild, modelCheck, modelLint}, " && "))
}

func TestVerifyNeverPassesWhatWouldFailAfresh(t *testing.T) {
	t.Parallel()
	var verified, refused int
	for seed := range uint64(*modelSeeds) {
		m := &modelRepo{t: t, dir: filepath.Join(t.TempDir(), "repo"), rng: rand.New(rand.NewPCG(seed, 18))}
		planText := fmt.Sprintf(`#{ memoryCeiling = 1GiB, leaves = [
			{ name = "build", command = ["sh", "-c", %q], evidence = ["out"] }
			{ name = "check", needs = ["build"], command = ["sh", "-c", %q] }
			{ name = "lint", command = ["sh", "-c", %q] } ] }`, modelBuild, modelCheck, modelLint)
		if os.Mkdir(m.dir, 0o777) != nil || os.WriteFile(filepath.Join(m.dir, "gate.plan"), []byte(planText), 0o666) != nil ||
			!m.succeeds(`mkdir src docs && for f in src/a src/b version.txt docs/a; do echo fine > $f; done && echo : > lint && chmod +x lint &&
				git init -q && git config user.name t && git config user.email t@example.com && git add . && git commit -qm one && git tag good`) {
			t.Fatal("cannot make the repository")
		}
		for range 12 {
			// From a sound state, a stale receipt is always at hand.
			if m.rng.IntN(2) == 0 && !m.succeeds("git reset -q --hard good && git clean -qfd src docs && tri gate && tri gate verify --receipts .gate") {
				t.Fatalf("seed %d: the gate does not recover after\n%s", seed, strings.Join(m.history, "\n"))
			}
			for range 1 + m.rng.IntN(3) {
				m.disturb()
			}
			m.succeeds(m.pick("tri gate", "tri gate", "tri gate check", ":"))
			switch passes, afresh := m.succeeds("tri gate verify --receipts .gate"), m.passesAfresh(); {
			case passes && !afresh:
				t.Fatalf("seed %d: verify passes a broken commit after\n%s", seed, strings.Join(m.history, "\n"))
			case passes:
				verified++
			case !afresh:
				refused++
			}
		}
	}
	t.Logf("%d sound commits were verified, and %d broken ones refused", verified, refused)
	if refused == 0 {
		t.Error("no commit was broken, so nothing was shown")
	}
}
