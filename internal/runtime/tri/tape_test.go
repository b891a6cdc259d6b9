package tri

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

func tapedCall(tb testing.TB, source string, output io.Writer) runner.Call {
	tb.Helper()
	f := &runner.File{Path: "p.tri"}
	f.Abs, f.Source = filepath.Join(tb.TempDir(), "p.tri"), []byte(source)
	return runner.Call{File: f, Case: new(casefile.Case), Stdout: output, Stderr: output}
}

func recordTo(tb testing.TB, to io.Writer, call runner.Call, bind func(*Bindings)) (int, error) {
	tb.Helper()
	begin := func(*runner.File) (io.Writer, tape.Start, error) { return to, tape.Start{}, nil }
	call.Session = tapecase.NewRecording(begin)
	result, err := (&Runtime{Bind: bind}).Run(tb.Context(), call)
	return result.Exit, err
}

type replayResult struct {
	Exit    int
	Outcome *tape.Outcome
	Held    error
}

func replayFrom(tb testing.TB, from io.ReadSeeker, call runner.Call, bind func(*Bindings)) (replayResult, error) {
	tb.Helper()
	opened, err := tape.Open(tb.Context(), "p.tape", from, "")
	if err != nil {
		tb.Fatal(err)
	}
	session, err := tapecase.NewReplay(opened)
	if err != nil {
		tb.Fatal(err)
	}
	call.Session = session
	result, runErr := (&Runtime{Bind: bind}).Run(tb.Context(), call)
	outcome, err := session.Outcome(runErr)
	return replayResult{result.Exit, outcome, runErr}, err
}

type everyValue struct {
	U64    uint64
	I64    int64
	I8     []int8
	Flags  []bool
	Floats []float64
	NaN    float64
	Spans  []time.Duration
	Texts  [][]string
	Errors []error
	Fields map[string]uint8
}

func TestValuesSurviveATape(t *testing.T) {
	want := everyValue{
		U64: math.MaxUint64, I64: math.MinInt64, I8: []int8{-128, 127}, Flags: []bool{true, false},
		Floats: []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.MaxFloat64, math.SmallestNonzeroFloat64, 0.1},
		NaN:    math.Float64frombits(0xfff0000000000001), Spans: []time.Duration{math.MinInt64, math.MaxInt64},
		Texts:  [][]string{{"", "\xff\xc0", "\xed\xa0\x80", "\uFFFD\uFEFF\u2028\x00\r\n", `{"base64":""}`}, {}},
		Errors: []error{nil, errors.New(""), errors.New("\xff")}, Fields: map[string]uint8{"": 1, "\xff": 255},
	}
	random := rand.New(rand.NewPCG(7, 7))
	for top := range uint64(1 << 12) { // each sign and exponent, NaNs among them
		for _, fraction := range []uint64{0, 1, 1<<52 - 1, random.Uint64() >> 12} {
			want.Floats = append(want.Floats, math.Float64frombits(top<<52|fraction))
		}
	}
	var got everyValue
	calls := 0
	bind := func(b *Bindings) {
		b.Add("far.get", func() everyValue { calls++; return want }, true)
		b.Add("far.put", func(everyValue) { calls++ }, true)
		b.Add("near.put", func(v everyValue) { got = v }, false)
	}
	const source = "chest c = far.get(); far.put(c); near.put(c)"
	var file bytes.Buffer
	if exit, err := recordTo(t, &file, tapedCall(t, source, t.Output()), bind); exit != 0 || err != nil {
		t.Fatal(exit, err)
	}
	got = everyValue{}
	replay, err := replayFrom(t, bytes.NewReader(file.Bytes()), tapedCall(t, source, t.Output()), bind)
	if err != nil || replay.Outcome.Verdict != tape.Completed || calls != 2 {
		t.Fatalf("got %v, %v after %d calls, want completed after the recording's 2", replay.Outcome, err, calls)
	}
	sameBits := cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	sameError := cmp.Comparer(func(a, b error) bool { return fmt.Sprintf("%q", a) == fmt.Sprintf("%q", b) })
	if diff := cmp.Diff(want, got, sameBits, sameError); diff != "" {
		t.Error(diff)
	}
}

func TestEveryEndOfAnOutsideCallIsReplayed(t *testing.T) {
	type node struct{ Next *node }
	deepest := new(node)
	for range 199 {
		deepest = &node{deepest}
	}
	for want, fn := range map[string]func() (*node, error){
		"exit 0": func() (*node, error) { return deepest, errors.New("refused") },
		"exit 70: fault [host] far.get panicked: oh": func() (*node, error) { panic("oh") },
		"exit 70: fault [depth]":                     func() (*node, error) { return &node{deepest}, nil },
		`a hold: "no line"`:                          func() (*node, error) { return nil, &verdict.HoldError{Cause: "no line"} },
	} {
		const source = "chest c, error err = far.get(); print(err)"
		var file, recorded, replayed bytes.Buffer
		exit, held := recordTo(t, &file, tapedCall(t, source, &recorded), func(b *Bindings) { b.Add("far.get", fn, true) })
		fn = func() (*node, error) { panic("called in a replay") }
		replay, err := replayFrom(t, bytes.NewReader(file.Bytes()), tapedCall(t, source, &replayed), func(b *Bindings) { b.Add("far.get", fn, true) })
		if err != nil || !strings.HasPrefix(replay.Outcome.Error(), "completed: p.tri reproduced 1 read and the result, "+want) {
			t.Errorf("got %v, %v, want %s", replay.Outcome, err, want)
		}
		if replay.Exit != exit || !cmp.Equal(replay.Held, held) || replayed.String() != recorded.String() {
			t.Errorf("%s: replayed %v and %q, but recorded %d, %v and %q", want, replay, &replayed, exit, held, &recorded)
		}
	}
}

func TestEditedAnswersAreRefused(t *testing.T) {
	var file strings.Builder
	call := tapedCall(t, "u8 n = random.below(u8(1))", t.Output())
	if _, err := recordTo(t, &file, call, nil); err != nil {
		t.Fatal(err)
	}
	for answer, want := range map[string]string{
		`{"type":"u8","value":"256"}`:          `"256" is no u8`,
		`{"type":"bool[]","value":"true yes"}`: `"yes" is no bool`,
		`{"type":"u8][","value":"1"}`:          `no value has the type "u8][" and this content`,
		`{"type":"chest","value":"1"}`:         `no value has the type "chest" and this content`,
		`{"type":"chest","items":[{}]}`:        `no value has the type "" and this content`,
		`{"type":"text"}`:                      "the answer to random.below is not what it gives",
		``:                                     "the answer to random.below is not what it gives",
	} {
		edited := strings.Replace(file.String(), `{"type":"u8","value":"0"}`, answer, 1)
		if _, err := replayFrom(t, strings.NewReader(edited), call, nil); err == nil ||
			!strings.Contains(err.Error(), want) || !strings.HasSuffix(err.Error(), "(replaying p.tape:2)") {
			t.Errorf("%s: got %v, want %s", answer, err, want)
		}
	}
}

// A shortTape has room for some lines.
type shortTape int

func (room *shortTape) Write(p []byte) (int, error) {
	if *room--; *room < 0 {
		return 0, errors.New("the disk is full")
	}
	return len(p), nil
}

func TestNoAnswerIsGivenThatIsNotOnTheTape(t *testing.T) {
	for room, want := range []string{"", "start\n", "start\nanswered\n"} {
		var output strings.Builder
		to := shortTape(room)
		_, err := recordTo(t, &to, tapedCall(t, `print("start"); duration d = clock.now(); print("answered")`, &output), nil)
		if !errors.As(err, new(tapecase.WriteError)) || !strings.HasSuffix(err.Error(), "the disk is full") || output.String() != want {
			t.Errorf("with room for %d lines: got %v after %q, want %q", room, err, &output, want)
		}
	}
}

// FuzzKeptSource checks that any source which is kept comes back, as a clean text file.
func FuzzKeptSource(f *testing.F) {
	f.Add("-- --")
	f.Add("print(`\n-- a.tri --\n>x\n`)")
	f.Add("\uFEFFprogram p.tri\r\nunquote p.tri\r\n-- p.tri --\r\n>1")
	path := filepath.Join(f.TempDir(), "p.source.txtar")
	f.Fuzz(func(t *testing.T, source string) {
		load := func(archive []byte) (*runner.File, error) {
			if err := os.WriteFile(path, archive, tape.Mode); err != nil {
				t.Fatal(err)
			}
			_, program, err := KeptSource(path)
			return program, err
		}
		_, _ = load([]byte(source)) // as an archive it may be anything, but must not panic
		want := strings.TrimSuffix(plainText(source), "\n") + "\n"
		archive, err := new(Runtime).KeepSource(&runner.File{File: workspace.File{Abs: path + ".tri", Source: []byte(source)}})
		if err != nil || strings.Contains(want, "\r\n") {
			return
		}
		if program, err := load(archive); program == nil || string(program.Source) != want {
			t.Errorf("got %v, %v, want %q", program, err, want)
		}
	})
}

// BenchmarkTape reports the time of one read, and the live heap at the last, which
// must not depend on their number.
func BenchmarkTape(b *testing.B) {
	for _, reads := range []int{10_000, 100_000, 1_000_000} {
		var heap runtime.MemStats
		bind := func(set *Bindings) { set.Add("weigh", func() { runtime.GC(); runtime.ReadMemStats(&heap) }, false) }
		source := fmt.Sprintf(`repeat (%d) { store.put("n", text(random.below(1000))) }; weigh()`, reads)
		path := filepath.Join(b.TempDir(), "p.tape")
		measure := func(name string, flag int, run func(*os.File, runner.Call) error) {
			b.Run(fmt.Sprintf("%s/%d", name, reads), func(b *testing.B) {
				for b.Loop() {
					file, err := os.OpenFile(path, flag, tape.Mode)
					if err == nil {
						err = errors.Join(run(file, tapedCall(b, source, b.Output())), file.Close())
					}
					if err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*reads), "ns/read")
				b.ReportMetric(float64(heap.HeapAlloc)/1024, "live-KiB")
			})
		}
		measure("record", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, func(file *os.File, call runner.Call) error {
			_, err := recordTo(b, file, call, bind)
			return err
		})
		measure("replay", os.O_RDONLY, func(file *os.File, call runner.Call) error {
			replay, err := replayFrom(b, file, call, bind)
			if err == nil && replay.Outcome.Verdict != tape.Completed {
				return replay.Outcome
			}
			return err
		})
	}
}
