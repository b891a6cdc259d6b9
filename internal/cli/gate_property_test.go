//go:build unix

package cli_test

import (
	"encoding/json"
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

// The leaves of the model repository. Between them they read every file in it. The plan narrows the
// inputs of lint. make fails as its namesake does, and not on the host lab. peek does not need build,
// and yet takes what that has left in place of a fixture.
const (
	modelBuild = "mkdir -p out && cat src/* version.txt > out/bin"
	modelCheck = "! grep -q bad out/bin && test -e data/want.out"
	modelLint  = "./lint && ! grep -rq bad docs"
	modelPeek  = "bash -c 'test -e data/peek || grep -q left out/bin' && ! grep -q bad spec/a"
	modelMake  = `test -n "$LAB" || ! grep -rq bad spec || exit 2`

	modelGate   = "tri gate --plan ci/gate.plan"
	modelVerify = "tri gate verify --plan ci/gate.plan"
)

var modelSeeds = flag.Int("gate-seeds", 1, "how many random histories the property test of verify tries")

// modelEvents are what a developer, a cache or a crash might do. FILE is any of the
// sources, and GATE runs the gate. Some fail, which is as good.
var modelEvents = []string{
	"echo bad > FILE", "echo bad > FILE; git add FILE; git commit -qm break", "echo fine > FILE",
	"cp -p FILE ../was; sed s/fin/bad/ ../was > FILE; touch -r ../was FILE; git commit -qam same-size-and-time",
	"rm FILE; git commit -qam delete", "echo bad > out/bin", "rm -r out", "chmod -x lint; git commit -qam mode",
	"git commit -q --allow-empty -m empty", "git reset -q --hard HEAD~", "git stash -q", "git checkout -q good -- .",
	"GATE build", "tri leaf --plan ci/gate.plan check", "GATE --clean", "kill",
	"rm -rf ../cache; cp -R ci/.gate ../cache", "cp -R ../cache/. ci/.gate",

	// Each of these breaks the commit in a way that the working tree hides.
	"git rm -q --cached data/want.out; git commit -qm ignored",
	"git rm -q data/want.out; git commit -qm empty-directory; mkdir -p data/want.out",
	"echo bad > docs/a; git commit -qam not-an-input",
	"echo bad > docs/a; git commit -qam sparse; git sparse-checkout set ci src data spec; GATE --force",
	"chmod -x lint; git commit -qam mode; git config core.fileMode false; chmod +x lint; GATE --force",
	"echo bad > src/a; git commit -qam assumed; git update-index --assume-unchanged src/a; echo fine > src/a",
	"echo bad > spec/a; git commit -qam make; GATE; LAB=1 GATE --host lab",
	"echo bad > spec/a; git commit -qam make; GATE; LAB=1 GATE --host lab; touch new; GATE; rm new",
	"echo bad > spec/a; git commit -qam retry; GATE; LAB=1 GATE",
	"git rm -q data/peek; git commit -qm evidence; mkdir -p out; echo left > out/bin; tri leaf --plan ci/gate.plan peek",
	"git rm -q data/peek; git commit -qm variable; echo exit > ../rc; rm -r out; BASH_ENV=$PWD/../rc GATE",
	"touch ../host/a; ln -sf $PWD/../host/a data/want.out; git commit -qam link-out; GATE --clean",
	"touch a.out; ln -sf $PWD/a.out data/want.out; git commit -qam link-to-ignored; GATE --clean",
	"ln -sf ../../linked/version.txt data/want.out; git commit -qam link-back",
	"git rm -qr data; git clone -q ../lib data; git submodule -q add $PWD/../lib data; touch data/want.out data/peek;" +
		" git -C data add .; git -C data -c user.name=t -c user.email=t@example.com commit -qm unpushed; git commit -qam submodule",
	"echo fine > src/c; git add src; git -c core.hooksPath=../hooks commit -qm hook;" +
		" echo bad > src/c; git -c core.hooksPath=../hooks commit -qam hook",
}

// A modelRepo is a small repository to which things happen at random.
type modelRepo struct {
	t       *testing.T
	dir     string
	rng     *rand.Rand
	history []string
}

// newModelRepo makes the repository. It is used through a linked work tree, where a hook gets GIT_DIR.
func newModelRepo(t *testing.T, seed uint64) *modelRepo {
	t.Helper()
	m := &modelRepo{t: t, dir: t.TempDir(), rng: rand.New(rand.NewPCG(seed, 18))}
	planText := fmt.Sprintf(`#{ memoryCeiling = 1GiB, leaves = [
		{ name = "build", dir = "..", command = ["sh", "-c", %q], evidence = ["../out"] }
		{ name = "check", dir = "..", needs = ["build"], command = ["sh", "-c", %q] }
		{ name = "lint", dir = "..", command = ["sh", "-c", %q], inputs = [%q] }
		{ name = "peek", dir = "..", command = ["sh", "-c", %q] }
		{ name = "make", dir = "..", command = ["sh", "-c", %q] } ] }`,
		modelBuild, modelCheck, modelLint, []string{"../lint", "!../docs"}[seed%2], modelPeek, modelMake)
	const setUp = `git init -q lib && git -C lib -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m one &&
		mkdir hooks host main && cd main && mkdir ci src docs spec data && mv ../gate.plan ci &&
		printf '#!/bin/sh\n%s\n' "` + modelGate + `" > ../hooks/post-commit && echo : > lint && chmod +x lint ../hooks/* &&
		for f in src/a src/b version.txt docs/a spec/a data/want.out data/peek; do echo fine > $f; done && echo '*.out' > .gitignore &&
		git init -q && git config user.name t && git config user.email t@example.com &&
		git add -f . && git commit -qm one && git tag good && git worktree add -q ../linked`
	if os.WriteFile(filepath.Join(m.dir, "gate.plan"), []byte(planText), 0o666) != nil || !m.succeeds(setUp) {
		t.Fatal("cannot make the repository")
	}
	m.dir = filepath.Join(m.dir, "linked")
	return m
}

func (m *modelRepo) command(line string) *exec.Cmd {
	m.history = append(m.history, line)
	cmd := exec.CommandContext(m.t.Context(), "sh", "-c", line)
	cmd.Dir = m.dir
	cmd.Env = append(os.Environ(), "GOFLAGS=-buildvcs=false", "GORACE=atexit_sleep_ms=0", "GIT_CONFIG_GLOBAL="+os.DevNull)
	return cmd
}

func (m *modelRepo) succeeds(line string) bool { return m.command(line).Run() == nil }

func (m *modelRepo) pick(choices ...string) string { return choices[m.rng.IntN(len(choices))] }

func (m *modelRepo) undergo(event string) {
	if event != "kill" {
		file := m.pick("src/a", "src/b", "version.txt", "docs/a", "docs/new", "spec/a")
		m.succeeds(strings.NewReplacer("FILE", file, "GATE", modelGate).Replace(event))
		return
	}
	cmd := m.command("exec " + modelGate + " --force")
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	time.Sleep(time.Duration(m.rng.IntN(150)) * time.Millisecond) // any moment will do
	_, _ = cmd.Process.Kill(), cmd.Wait()
}

// recovers goes back to the sound commit and proves it, so that a stale receipt is always at hand.
func (m *modelRepo) recovers() bool {
	return m.succeeds(`git sparse-checkout disable; git config core.fileMode true; git update-index --no-assume-unchanged src/a
		rm -rf data; git reset -q --hard good && git clean -qfdx -e .gate && ` + modelGate + m.pick(" --force", " --force", " --clean") + " && " + modelVerify)
}

// passesAfresh runs the commands of a leaf and its needs, without tri, in a new clone of HEAD.
func (m *modelRepo) passesAfresh() map[string]bool {
	// A submodule that cannot be fetched stays empty.
	const clone = `rm -rf ../clone && git clone -q . ../clone && cd ../clone &&
		{ git -c protocol.file.allow=always submodule -q update --init; cd ..; } && mv linked linked.away && mv host host.away`
	if !m.succeeds(clone) {
		m.t.Fatal("cannot clone the repository")
	}
	// The clone is as on another host, where no path leads to this one's files.
	working := m.dir
	m.dir = filepath.Join(working, "..", "clone")
	passes := map[string]bool{"peek": m.succeeds(modelPeek), "lint": m.succeeds(modelLint), "make": m.succeeds(modelMake)}
	passes["build"] = m.succeeds(modelBuild)
	passes["check"] = passes["build"] && m.succeeds(modelCheck)
	if !m.succeeds("cd .. && mv linked.away linked && mv host.away host") {
		m.t.Fatal("cannot put the working tree back")
	}
	m.dir = working
	return passes
}

// verifies returns which leaves verify passes. Each counts by itself, or one hold would hide a wrong pass beside it.
func (m *modelRepo) verifies() map[string]bool {
	out, _ := m.command(modelVerify + " --json").Output() // its status is the verdict
	var document struct {
		Leaves []struct{ Name, Verdict string }
	}
	if err := json.Unmarshal(out, &document); err != nil {
		m.t.Fatalf("verify printed %q: %v", out, err)
	}
	passes := map[string]bool{}
	for _, leaf := range document.Leaves {
		passes[leaf.Name] = leaf.Verdict == "pass"
	}
	passes["check"] = passes["check"] && passes["build"]
	return passes
}

func TestVerifyNeverPassesWhatWouldFailAfresh(t *testing.T) {
	if !runsLongTests() {
		t.Skip("it is slow, so it runs with LONG_TESTS=1")
	}
	t.Parallel()
	var verified, refused int
	for seed := range uint64(*modelSeeds) {
		m := newModelRepo(t, seed)
		// Each event comes once right after a sound state, and others may follow it.
		for _, first := range m.rng.Perm(len(modelEvents)) {
			if !m.recovers() {
				t.Fatalf("seed %d: the gate does not recover after\n%s", seed, strings.Join(m.history, "\n"))
			}
			for event := modelEvents[first]; event != ""; event = m.pick("", "", m.pick(modelEvents...)) {
				m.undergo(event)
				m.succeeds(modelGate + m.pick("", "", "", " check"))
				passes := m.verifies()
				for leaf, afresh := range m.passesAfresh() {
					switch {
					case passes[leaf] && !afresh:
						t.Fatalf("seed %d: verify passes the broken leaf %s after\n%s", seed, leaf, strings.Join(m.history, "\n"))
					case passes[leaf]:
						verified++
					case !afresh:
						refused++
					}
				}
			}
		}
	}
	t.Logf("%d sound leaves were verified, and %d broken ones refused", verified, refused)
	if verified == 0 || refused == 0 {
		t.Error("so nothing was shown")
	}
}
