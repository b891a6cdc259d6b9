package review_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/result/render"
)

// copyScripts returns options for a copy of a sample that never changes. In it a greeting is
// reworded and a total goes wrong, both in a script's sections and in its transcript.
func copyScripts(t *testing.T) review.Options {
	t.Helper()
	dir := t.TempDir()
	assert.NilError(t, os.CopyFS(dir, os.DirFS("../testdata/v1-scripts")))
	checkout := review.Checkout{Root: filepath.Join(dir, "checkout"), Dir: filepath.Join(dir, "pending")}
	return review.Options{Checkout: checkout, Formats: formats}
}

// group returns the group whose summary contains a word.
func group(t *testing.T, r *review.Review, word string) *review.Group {
	t.Helper()
	for _, g := range r.Groups {
		if strings.Contains(render.Likeness(&g.Likeness), word) {
			return g
		}
	}
	t.Fatalf("no group has %q", word)
	return nil
}

// decide accepts the group of each +WORD, and rejects that of each -WORD. At a / it starts a new review.
func decide(t *testing.T, opts review.Options, steps string) {
	t.Helper()
	r, _ := load(t, opts)
	for step := range strings.FieldsSeq(steps) {
		var err error
		switch step[0] {
		case '/':
			r, _ = load(t, opts)
		case '+':
			_, err = r.Accept(group(t, r, step[1:]).Changes)
		case '-':
			err = r.Reject(group(t, r, step[1:]).Changes)
		}
		assert.NilError(t, err, steps)
	}
}

func TestAScriptIsOneCaseWithAChangeInEachGroup(t *testing.T) {
	opts := copyScripts(t)
	r, _ := load(t, opts)
	assert.DeepEqual(t, []int{len(r.Groups), r.Left(), r.Cases(), len(r.Failures)}, []int{2, 2, 1, 1})
	assert.Equal(t, r.Failures[0].Case, "broken")

	id := group(t, r, "bogus").ID
	decide(t, opts, "+hello")
	assert.NilError(t, os.Remove(filepath.Join(opts.Root, "testdata", "broken.txtar")))
	r, _ = load(t, opts)
	assert.Equal(t, group(t, r, "bogus").ID, id)
	assert.Equal(t, len(r.Failures), 0)
}

func TestPiecesAreDecidedInAnyOrder(t *testing.T) {
	for steps, want := range map[string]string{
		"+hello -bogus": "hello right", "+hello / -bogus": "hello right", "-bogus +hello": "hello right",
		"-bogus / +hello": "hello right", "+bogus +hello": "hello bogus", "+hello / +bogus": "hello bogus",
		"-hello / -bogus": "hi right", "-hello +bogus": "hi bogus",
	} {
		opts := copyScripts(t)
		decide(t, opts, steps)
		greeting, total, _ := strings.Cut(want, " ")
		for _, name := range []string{"shop.txtar", "shop.expected"} {
			original := read(t, "../testdata/v1-scripts/checkout/testdata", name)
			edited := strings.NewReplacer("\nhi\n", "\n"+greeting+"\n", "right", total).Replace(original)
			assert.Equal(t, read(t, opts.Root, "testdata", name), edited, steps)
		}
		r, _ := load(t, opts)
		assert.Equal(t, r.Left(), 0, steps)
	}
}

func TestPartOfAnUntrustedChangeLeavesItWholeForAnotherClone(t *testing.T) {
	opts, other := copyScripts(t), copyScripts(t)
	opts.Untrusted, other.Untrusted, other.Dir = true, true, opts.Dir
	decide(t, opts, "+hello / +bogus")
	decide(t, other, "+bogus / +hello")
	for _, root := range []string{opts.Root, other.Root} {
		got := read(t, root, "testdata", "shop.expected")
		assert.Assert(t, strings.Contains(got, "hello") && strings.Contains(got, "bogus"), got)
	}
}

func TestTheRestIsStaleOnceItsFileIsEdited(t *testing.T) {
	opts := copyScripts(t)
	decide(t, opts, "+hello")
	script := filepath.Join(opts.Root, "testdata", "shop.txtar")
	assert.NilError(t, os.WriteFile(script, []byte("env X=1\n"+read(t, script)), 0o666))
	r, usable := load(t, opts)
	assert.DeepEqual(t, []int{len(usable), len(r.Unusable)}, []int{0, 1})
}

func TestStepsAreAcceptedSinglyAndAllLeavesOutACaseThatFlips(t *testing.T) {
	steps := func(first, second, exit string) string {
		const binary = "\\ \"\\x00\"\n"
		return "-- step 1 --\nexit=0\n" + first + "\n-- step 2 --\nexit=" + exit + "\n-- step 3 --\nexit=0\n" + second +
			"\n-- stdout --\n" + binary
	}
	opts := review.Options{Checkout: review.Checkout{Root: t.TempDir()}, Formats: formats}
	store := change.Open(t.TempDir(), opts.Root)
	opts.Dir = store.Dir
	path, old := filepath.Join(opts.Root, "x.expected"), steps("0", "a", "0")
	assert.NilError(t, os.WriteFile(path, []byte(old), 0o666))
	parts, err := beside.Editor{}.Parts(path, []byte(old))
	assert.NilError(t, err)
	assert.NilError(t, store.Save(&change.Edit{
		Path: path, Format: beside.Name, Old: parts[""].Digest(), New: steps("3", "b", "3"), Case: "x", FlipsStatus: true,
	}))
	all := func() int {
		r, _ := load(t, opts)
		changes, _, err := r.Decide([]string{review.All}, nil)
		assert.NilError(t, err)
		return len(changes)
	}
	assert.Equal(t, all(), 0)
	decide(t, opts, `+"0" / -FLIPS`)
	assert.Equal(t, read(t, path), steps("3", "a", "0"))
	assert.Equal(t, all(), 1)
}
