package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/result/outcome"
)

func TestCasesAreSelectedByFileNameAndClass(t *testing.T) {
	const cases = `#{ cases = [{ name = "b" }, { name = "a" }, { name = "slow", class = "battery" }] }`
	for _, c := range []struct {
		file, name, run, skip string
		deep                  bool

		want     string
		filtered bool
		deferred int
	}{
		{want: "d/y/a d/y/b x/a x/b", deferred: 2},
		{deep: true, want: "d/y/a d/y/b d/y/slow x/a x/b x/slow"},
		{file: "x_test.tri", want: "x/a x/b", filtered: true, deferred: 1},
		{file: "d/y_test.tri", want: "d/y/a d/y/b", filtered: true, deferred: 1},
		{name: "b", want: "d/y/b x/b", filtered: true},
		{run: "^d$", want: "d/y/a d/y/b", filtered: true, deferred: 1},
		{run: "x_test/a", want: "x/a", filtered: true},
		{run: "x_test/a/block", filtered: true},
		{skip: "x_test/a", want: "d/y/a d/y/b x/b", filtered: true, deferred: 2},
	} {
		f := newSuite(t, "x_test.tri", cases, "d/y_test.tri", cases)
		f.File, f.Case, f.Deep = c.file, c.name, c.deep
		f.filter(c.run, c.skip)
		got, summary := f.report()
		assert.Equal(t, strings.NewReplacer("_test.tri", "", "=pass", "").Replace(got), c.want, "%+v", c)
		assert.Equal(t, summary.Filtered, c.filtered, "%+v", c)
		assert.Equal(t, summary.Deferred, c.deferred, "%+v", c)
		assert.Equal(t, int(f.runtime.calls.Load()), summary.Ran, "%+v", c)
	}
}

func TestAFilterThatLooksInsideACase(t *testing.T) {
	const says = "expect = [{ pattern = `says (.*)` }] }\n# says one\n# says two\n#"
	for _, c := range []struct{ keys, run, skip, want string }{
		{`args = ["block:one", "block:fails"]`, "", "", "fail one fails"},
		{`args = ["block:one", "block:holds"]`, "", "", "hold one holds"},
		{`args = ["block:one", "block:fails"]`, "x/one", "", "pass one"},
		{`args = ["block:one", "block:fails"]`, "", "x/fails", "pass one"},
		{`args = ["block:one", "block:fails"]`, "x/fails", "", "fail fails"},
		{`args = ["block:one/two"]`, "x/one/two", "", "pass one"},
		{`args = ["block:one/two"]`, "x/one", "x/one/other", "pass one"},
		{`args = ["out:no blocks"]`, "", "x/one", "pass"},

		// It turns out that nothing is selected, so the case is reported only if more is wrong.
		{`args = ["block:one"]`, "x/other", "", ""},
		{`args = ["block:one"]`, "", "x/one", ""},
		{`args = ["block:one/two"]`, "x/one/other", "", ""},
		{`args = ["block:one/fails"]`, "x/one/other", "", "fail one"},
		{`args = ["block:one", "reserved", "exit:1"]`, "x/other", "", ""},
		{`args = ["block:one", "exit:70"]`, "x/other", "", ""},
		{`args = ["block:one", "reserved", "exit:70"]`, "x/other", "", "fail"},
		{`args = ["block:one", "error:no"]`, "x/other", "", "fail"},

		// What a block that is left out would have printed, or shown of a bug, is not missed.
		{`args = ["block:one", "block:two"], ` + says, "", "", "pass one two"},
		{`args = ["block:one", "block:two"], ` + says, "x/one", "", "pass one"},
		{`args = ["block:one"], ` + says, "", "", "fail one"},
		{`args = ["out:one"], ` + says, "", "x/two", "fail"},
		{`args = ["block:one", "block:fails"], known = "bug"`, "x/one", "", "skip"},
		{`args = ["block:one"], known = "bug"`, "", "", "fail"},
	} {
		f := newSuite(t, "x_test.tri", "#{ "+c.keys+" }")
		f.filter(c.run, c.skip)
		summary, outcomes := f.run()
		var got []string
		for _, out := range outcomes {
			got = append(got, word(out))
			for _, b := range out.Blocks {
				got = append(got, b.Name)
			}
		}
		assert.Equal(t, strings.Join(got, " "), c.want, "%+v", c)
		assert.Equal(t, summary.Unselected(), c.want == "", "%+v", c)
		assert.Equal(t, f.runtime.calls.Load(), int64(1))
	}
}

func TestAStoredResultIsOfAWholeRun(t *testing.T) {
	f := newSuite(t, "x.tri", `#{ args = ["block:one", "block:fails"] }`, "x.expected", printed("one\nfails"))
	f.filter("", "x/one")
	out := f.only()
	assert.Equal(t, fmt.Sprint(out.Verdict, len(out.Blocks)), "pass 0")
	f.filter("x/one", "")
	f.reports("")
}

func TestASeedGivesOneOrderOfFilesAndOfCases(t *testing.T) {
	ofCases, ofFiles := newSuite(t, "x_test.tri", manyCases(8, "")), newSuite(t)
	for i := range 8 {
		ofFiles.write(fmt.Sprintf("%d_test.tri", i), "")
	}
	for _, f := range []*fixture{ofCases, ofFiles} {
		order := func(seed *int64) []string {
			f.Shuffle = seed
			report, _ := f.report()
			return strings.Fields(report)
		}
		one, two := int64(1), int64(2)
		assert.Assert(t, slices.IsSorted(order(nil)))
		assert.DeepEqual(t, slices.Sorted(slices.Values(order(&one))), order(nil))
		assert.DeepEqual(t, order(&one), order(&one))
		assert.Assert(t, !slices.Equal(order(&one), order(&two)))

		want := order(&one)
		batch, err := Open(f.Config, judgeAll)
		assert.NilError(t, err)
		var got []string
		batch.HandOut(func(j Job) { got = append(got, j.ID().String()+"=pass") })
		assert.DeepEqual(t, got, want)
		_, err = batch.Close()
		assert.NilError(t, err)
	}
}

func TestListingRunsAndWritesNothing(t *testing.T) {
	f := newSuite(t, "gone.expected", "exit=0\n", "x.tri", `#{ cases = [{ name = "a" }, { name = "b", class = "battery" }] }`)
	f.Update, f.Prune, f.Deep = true, true, true
	var got []string
	summary, err := List(f.Config, func(id outcome.ID, judge func() outcome.Outcome) {
		got = append(got, fmt.Sprint(id, id.Deep, judge != nil && judge().Err != nil))
	})
	assert.NilError(t, err)
	assert.DeepEqual(t, got, []string{"gone.expected false true", "x.tri/a false false", "x.tri/b true false"})
	assert.DeepEqual(t, summary, Summary{Ran: 2, Faults: 1})
	assert.Equal(t, f.read("gone.expected")+f.read("x.expected"), "exit=0\n"+absent)
	assert.Equal(t, f.runtime.calls.Load(), int64(0))
}
