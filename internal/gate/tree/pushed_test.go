package tree

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// Each story starts in the submodule. The repository up.git is at its URL, and the working
// copy work is one commit ahead of that and of fork.git.
const submoduleSetup = `
	commit() { git commit -q --allow-empty -m "$1"; }
	record() { cd $W/top; git add -A; commit top; }
	afresh() { record; rm -rf sub .git/modules; git submodule -q update --init "$@"; cd sub; }
	sync() { git -C .. submodule -q sync; }
	publish() { git -C $W/work push -q $W/up.git "$@"; }
	git init -q work; cd work; commit first; cd ..
	git clone -q --bare work up.git; git clone -q --bare work fork.git
	cd work; commit second; cd ..
	git init -q top; cd top; git submodule -q add file://$W/up.git sub; cd sub
`

const submoduleSettings = `[user]
name = t
email = t@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
`

func TestASubmoduleIsPushedOnlyIfACloneGetsIt(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs git and sh")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	assert.NilError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(submoduleSettings), 0o666))
	const fromWork = "git fetch -q $W/work main; git checkout -q FETCH_HEAD; "
	const toFork = "commit mine; git remote add fork $W/fork.git; git push -q fork HEAD:fix; "
	const setURL = "git config -f ../.gitmodules submodule.sub.url "
	for name, story := range map[string]string{
		"pushed":                "commit mine; git push -q origin HEAD:fix",
		"pushed to a fork":      toFork,
		"pushed to both":        toFork + "git push -q origin HEAD:fix",
		"origin is a fork":      "git remote set-url origin $W/fork.git; commit mine; git push -q",
		"origin pushes to fork": "git remote set-url --push origin $W/fork.git; commit mine; git push -q",
		"origin does not push":  "git remote set-url --push origin none",
		"another name":          "git remote rename origin up; git remote set-url up $W/up; commit mine; git push -q up",
		"a fork's tag":          "git -C $W/work tag v1; git remote add w $W/work; git fetch -q w; git checkout -q v1; git fetch",
		"a working copy":        fromWork,
		"and then by its hash":  fromWork + "git fetch -q origin $(git rev-parse HEAD)",
		"into a shallow clone":  "afresh --depth 1; git fetch -q --depth 1 $W/work main; git checkout -q FETCH_HEAD; git fetch",
		"published since":       fromWork + "publish main; git fetch -q",
		"a pulled tag":          "git -C $W/work tag -am v1 v1; publish v1; git pull -q origin v1",
		"and a later fetch":     "git -C $W/work tag v1; publish v1; git pull -q origin v1; git fetch -q",
		"pulled from elsewhere": "git pull -q $W/work main; git fetch -q",
		"a pull request":        "publish main:refs/pull/1/head; git fetch -q origin pull/1/head:pr; git checkout -q pr; git fetch",
		"shallow and behind":    "publish main; afresh --depth 1",
		"deeper on no branch":   fromWork + "publish main:refs/pull/1/head; afresh --depth 5",
		"the URL left a fork":   toFork + setURL + "$W/fork.git; sync; afresh; " + setURL + "$W/up.git; sync",
		"a pull before it left": setURL + "$W/fork.git; sync; afresh; git -C $W/work push -q $W/fork.git main; " +
			"git pull -q origin main; " + setURL + "$W/up.git; sync",
		"the URL moved":          setURL + "$W/fork.git; sync; git fetch -q",
		"relative":               setURL + "../up.git",
		"relative to a fork":     setURL + "../fork.git; commit mine; git push -q",
		"relative to the origin": setURL + "../../up.git; git -C .. remote add origin $W/group/top.git",
		"insteadOf": "git config --global url.file://$W/.insteadOf short:; " + setURL + "short:up.git; " +
			fromWork + "publish main:refs/pull/1/head; afresh --depth 5",
		"its own insteadOf": "git config url.$W/fork.git.insteadOf file://$W/up.git; commit mine; git push -q",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := resolved(t.TempDir())
			const oracle = `
				record; git clone -q . $W/clone; cd $W/clone
				git remote set-url origin "$(git -C $W/top config remote.origin.url || echo $W/top)"
				if git submodule -q update --init; then echo fetched; fi`
			cmd := exec.CommandContext(t.Context(), "sh", "-ec", "W=$PWD"+submoduleSetup+story+oracle)
			cmd.Dir = dir
			cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
			out, err := cmd.CombinedOutput()
			assert.NilError(t, err, "%s", out)

			checkout := New(filepath.Join(dir, "top")).View().Checkout()
			assert.NilError(t, checkout.Err)
			assert.Equal(t, len(checkout.Changes) == 0, strings.HasSuffix(string(out), "fetched\n"), "%v\n%s", checkout, out)
		})
	}
}

func TestWaysToWriteAURL(t *testing.T) {
	const want = "example.com:group/lib"
	for _, url := range []string{
		"https://example.com/group/lib.git", "https://user:word@Example.com/group/lib/", "git@example.com:group/lib.git",
		"ssh://git@example.com:2222/group/lib", "example.com:group/lib",
		joinURL("git@example.com:top.git", "../group/lib"), joinURL("https://example.com/group/top/", "./../lib.git"),
	} {
		assert.Equal(t, repositoryAt(".", url), want, url)
	}
	assert.Assert(t, repositoryAt(".", "https://example.com/fork/lib.git") != want)
}
