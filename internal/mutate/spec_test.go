package mutate_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
)

// twice has two mutants, and kills both.
const twice = `u64 twice(u64 n) { return n * 2 }
test("twice", fn() { assert_eq(twice(3), 6) })
`

// write writes files into a new directory, and returns the path of the first.
func write(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndTexts); i += 2 {
		path := filepath.Join(dir, namesAndTexts[i])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(namesAndTexts[i+1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, namesAndTexts[0])
}

func TestChangedOriginalOverridesAPass(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"untouched": func(string) error { return nil },
		"edited":    func(path string) error { return os.WriteFile(path, []byte(twice+"\n"), 0o666) },
		"removed":   os.Remove,
	} {
		c, file := mutate.Campaign{Options: both}, write(t, "twice.tri", twice)
		c.Progress = func(done mutate.Counts, total int) {
			if done.Total() == total {
				if err := change(file); err != nil {
					t.Error(err)
				}
			}
		}
		r := mutate.Spec(t.Context(), c, file)
		if changed := name != "untouched"; r.Counts.Killed != 2 || r.OriginalChanged != changed || (r.Verdict == verdict.Pass) == changed {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestKillsCountOnlyIfTheCleanFileStillPasses(t *testing.T) {
	c, file := mutate.Campaign{Options: both}, write(t, "a/twice.tri", twice, "other_test.tri", "bool main() { return 1 < 2 }")
	c.Progress = func(done mutate.Counts, _ int) {
		if done.Killed == 1 {
			if err := os.WriteFile(filepath.Join(file, "../../other_test.tri"), []byte("bool main() { return false }"), 0o666); err != nil {
				t.Error(err)
			}
		}
	}
	if r := mutate.Spec(t.Context(), c, file); r.Verdict != verdict.Fail || !strings.Contains(r.Error, "no longer pass") {
		t.Errorf("got %+v", r)
	}
}

// wearing is a language whose tests kill every mutant, and then fail on the clean code too.
type wearing struct {
	mutate.Language
	mutate.Judge
}

func (w wearing) NewJudge(ctx context.Context, s []*mutate.Source, o mutate.Options, d mutate.Depth) (_ mutate.Judge, err error) {
	w.Judge, err = w.Language.NewJudge(ctx, s, o, d)
	return w, err
}

func (wearing) Recheck(context.Context) (*mutate.Trial, error) {
	return &mutate.Trial{Verdict: verdict.Fail, Cause: "worn out"}, nil
}

func TestEveryCommandChecksTheCleanCodeAgain(t *testing.T) {
	file, opts := write(t, "twice.tri", twice), mutate.Options{Languages: []mutate.Language{wearing{Language: both.Languages[1]}}}
	planted := mutate.Plant(t.Context(), mutate.Planting{Options: opts, File: file, Line: 1, From: "* 2", To: "* 3"})
	for name, r := range map[string]*mutate.Report{
		"plant": planted,
		"spec":  mutate.Spec(t.Context(), mutate.Campaign{Options: opts}, file),
		"run":   mutate.Run(t.Context(), mutate.Campaign{Options: opts}, []string{file}),
	} {
		if r.Verdict != verdict.Fail || !strings.HasSuffix(r.Error, "worn out") {
			t.Errorf("%s: got %+v", name, r)
		}
	}
	if len(planted.Mutants) > 0 || planted.Counts.Killed > 0 {
		t.Errorf("plant reports a kill that proves nothing: %+v", planted)
	}
}

func TestInterruptedSpecIsNoPass(t *testing.T) {
	for killed := range 2 {
		ctx, cancel := context.WithCancelCause(t.Context())
		r := mutate.Spec(ctx, mutate.Campaign{Options: both, Progress: func(done mutate.Counts, _ int) {
			if done.Killed == killed {
				cancel(errors.New("enough"))
			}
		}}, write(t, "twice.tri", twice))
		if r.Verdict != verdict.Fail || r.Error != "enough" || len(r.Mutants) != killed || len(r.Untried) != 2-killed {
			t.Errorf("after %d kills: got %+v", killed, r)
		}
	}
}

func TestCaseThatTimesOutByItselfIsHung(t *testing.T) {
	file := write(t, "slow.tri", "#{ timeout = 300ms }\n"+twice)
	r := mutate.Plant(t.Context(), mutate.Planting{Options: both, File: file, Line: 2, From: "return", To: "while (n > 0) { }; return"})
	if r.Counts.Hung != 1 || !strings.Contains(r.Mutants[0].Detail, "300ms") {
		t.Errorf("got %+v", r)
	}
}

func TestDirectoryAroundARepositoryIsNoProject(t *testing.T) {
	for marker, want := range map[string]verdict.Verdict{"a/repo/go.mod": verdict.Pass, "a/repo/.git": verdict.Pass, "go.mod": verdict.Fail} {
		file := write(t, "a/repo/twice.tri", twice, "stranger_test.tri", "bool main() { return false }", marker, "")
		if r := mutate.Spec(t.Context(), mutate.Campaign{Options: both}, file); r.Verdict != want {
			t.Errorf("with %s: got %+v, want a %v", marker, r, want)
		}
	}
}

// BenchmarkSpec judges every mutant of the example project's module, baseline included.
func BenchmarkSpec(b *testing.B) {
	mutants := 0
	for b.Loop() {
		r := mutate.Spec(b.Context(), mutate.Campaign{Options: both}, "../../testdata/shop/a/price.tri")
		if r.Error != "" || r.Counts.Killed == 0 {
			b.Fatalf("got %+v", r)
		}
		mutants += r.Counts.Total() - r.Counts.Unreached
	}
	b.ReportMetric(float64(mutants)/b.Elapsed().Seconds(), "mutants/s")
}
