package report_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// Whatever the order, the text and the verdicts, the reader finds what the writer was given.
func TestReaderAgreesWithWriter(t *testing.T) {
	texts := []string{"", "plain", "panic: not really\n", "HOLD: no camera\n", "\x16--- PASS: x\n\xff\"\n", strings.Repeat("é", 9000)}
	verdicts := []verdict.Verdict{verdict.Pass, verdict.Pass, verdict.Pass, verdict.Pass, verdict.Hold, verdict.Fail}
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var out bytes.Buffer
		w := report.NewWriter(&out, "p")
		want, worst, cases := map[string]verdict.Verdict{}, verdict.Pass, 1+rng.IntN(4)
		var group sync.WaitGroup
		for i := range cases {
			name, v, text := fmt.Sprintf("TestGate/a/%d.tri/case", i), verdicts[rng.IntN(len(verdicts))], texts[rng.IntN(len(texts))]
			want[name], want[name+"/block"], worst = v, v, verdict.Worse(worst, v)
			group.Go(func() { w.Test(name, v, time.Millisecond, text) })
			group.Go(func() { w.Test(name+"/block", v, 0, text) })
		}
		group.Wait()
		w.Count(report.CasesAttr, int64(cases))
		worst = verdict.Worse(worst, verdicts[rng.IntN(len(verdicts))]) // the package may be worse than its tests
		if err := w.End(worst, time.Second); err != nil {
			t.Fatal(err)
		}

		got := report.Read(report.GoTestJSON, &out)
		if got.Verdict != worst {
			t.Fatalf("seed %d: read %s (%s), wrote %s", seed, got.Verdict, got.Cause, worst)
		}
		for _, test := range got.Tests {
			if v, ok := want[test.Name]; ok && (v != test.Verdict || test.HasSubtests == strings.HasSuffix(test.Name, "/block")) {
				t.Fatalf("seed %d: read %+v, wrote %s", seed, test, v)
			}
			delete(want, test.Name)
		}
		if len(want) > 0 {
			t.Fatalf("seed %d: not read: %v", seed, want)
		}
	}
}

func TestWriterBlocked(t *testing.T) {
	var out bytes.Buffer
	w := report.NewWriter(&out, "p")
	w.Blocked("a.tri", "a.tri:1:1: refused\n")
	w.Test("b.tri", verdict.Pass, 0, "")
	if err := w.End(verdict.Fail, 0); err != nil {
		t.Fatal(err)
	}
	got := report.Read(report.GoTestJSON, &out)
	if !got.Blocked || got.Cause != "build failed: a.tri" || !strings.HasPrefix(got.Output, "a.tri:1:1: refused\n") {
		t.Errorf("got %+v", got)
	}
}

func TestWriterSplitsLongLinesBetweenRunes(t *testing.T) {
	var out bytes.Buffer
	text := "x" + strings.Repeat("é", 9000)
	w := report.NewWriter(&out, "p")
	w.Test("T", verdict.Fail, 0, text)
	if got := report.Read(report.GoTestJSON, &out).Tests[0].Output; got != "    "+text+"\n" {
		t.Errorf("the output changed: %d bytes of %d", len(got), len(text))
	}
}

func TestWriterKeepsItsFirstError(t *testing.T) {
	r, pipe := io.Pipe()
	_ = r.Close()
	w := report.NewWriter(pipe, "p")
	if err := w.End(verdict.Pass, 0); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("End = %v", err)
	}
}
