package lang_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// runBound runs a program with bindings, and returns its output on both streams.
func runBound(ctx context.Context, t *testing.T, source string, bind func(*tri.Bindings)) (exit int, output string, err error) {
	t.Helper()
	got := runIn(ctx, &tri.Runtime{Bind: bind}, program(t, source))
	return got.exit, got.stdout + got.stderr, got.err
}

func echoOf[T any](x T) T { return x }

type (
	// BoundBase is embedded, and exported so that it can be filled through a pointer.
	BoundBase struct{ Owner string }
	boundJob  struct {
		*BoundBase
		ID      uint16 `tri:"id"`
		Retries int8
		Took    time.Duration
		Weight  float32
		At      time.Time
		Raw     []byte
		Err     error
		Next    *boundJob
		Skipped chan int `tri:"-"`
		private int      `tri:"-"` //nolint:unused // it must not show
	}
	boundEvent struct {
		time.Time
		Name string
	}
	boundStamp  struct{ time.Time }
	boundLevel  string
	boundHidden struct{ *boundJob }
)

func bindEchoes(b *tri.Bindings) {
	b.Add("echo.int", echoOf[int], false)
	b.Add("echo.u64", echoOf[uint64], false)
	b.Add("echo.float", echoOf[float32], false)
	b.Add("echo.bool", echoOf[bool], false)
	b.Add("echo.level", echoOf[boundLevel], false)
	b.Add("echo.err", echoOf[error], false)
	b.Add("echo.grid", echoOf[[][]int16], false)
	b.Add("echo.pair", echoOf[[2]string], false)
	b.Add("echo.job", echoOf[*boundJob], false)
	b.Add("echo.hidden", echoOf[boundHidden], false)
	b.Add("echo.counts", echoOf[map[boundLevel]uint8], false)
	b.Add("echo.event", echoOf[boundEvent], false)
	b.Add("echo.stamp", echoOf[boundStamp], false)
	b.Add("echo.any", echoOf[any], false)
	b.Add("echo.anys", echoOf[[][]any], false)
	b.Add("goType", func(x any) string { return fmt.Sprintf("%T", x) }, false)
	b.Add("sum", func(first int, rest ...int) int { return first + len(rest) }, false)
	b.Add("wipe", func(list []int) { clear(list) }, false)
	b.Add("open", func(ctx context.Context, name string) (*boundJob, error) {
		return nil, errors.Join(ctx.Err(), errors.New("no "+name))
	}, false)
	b.Add("loop", func() *boundJob { j := new(boundJob); j.Next = j; return j }, false)
	b.Add("pointerLoop", func() (x any) { x = &x; return x }, false)
	b.Add("channel", func() any { return make(chan int) }, false)
	b.Add("clock.now", func() time.Duration { return time.Hour }, false)
}

func TestBoundValuesGoToAndFro(t *testing.T) {
	for _, tc := range []struct{ source, want string }{
		{fmt.Sprintf(`print([echo.int(%d), sum(1, [7, 7])])`, math.MinInt), fmt.Sprintf("[%d, 3]", math.MinInt)},
		{`print(echo.u64(18446744073709551615))`, "18446744073709551615"},
		{`print({ f = echo.float(0.5), b = [echo.bool(true), echo.bool(false)], l = echo.level("\xff") })`, `{ f = 0.5, b = [true, false], l = "\xff" }`},
		{`print([echo.err(none), echo.err(error("e"))])`, `[none, error("e")]`},
		{`i16[][] grid = echo.grid([[-1], []]); print(grid)`, "[[-1], []]"},
		{`print(echo.pair(["a", "b"]))`, `["a", "b"]`},
		{`print(echo.counts({ z = 1, a = 2 }))`, "{ a = 2, z = 1 }"},
		{
			`print(echo.job({ OWNER = "me", u64 id = 7, took = 1s, weight = 2, at = "2001-02-03T04:05:06Z", raw = "a", next = { retries = -1, next = none } }))`,
			`{ owner = "me", id = 7, retries = 0, took = 1s, weight = 2, at = "2001-02-03T04:05:06Z", raw = [97], err = none, ` +
				`next = { id = 0, retries = -1, took = 0s, weight = 0, at = "0001-01-01T00:00:00Z", raw = [], err = none, next = none } }`,
		},
		{`print(echo.any({ l = [1, 2.5], e = error("e"), n = none, d = 1s, t = "x", b = true }))`, `{ b = true, d = 1s, e = error("e"), l = [1, 2.5], n = none, t = "x" }`},
		{`i64[][] grid = echo.anys([[1], []]); print(grid)`, "[[1], []]"},
		{`print([goType(1), goType(1 << 63), goType(0.5), goType([1]), goType({})].join(" "))`, "int64 uint64 float64 []interface {} map[string]interface {}"},
		{`print(echo.event({ name = "a", time = "2001-02-03T04:05:06Z" }))`, `{ time = "2001-02-03T04:05:06Z", name = "a" }`},
		{`print([echo.stamp("2001-02-03T04:05:06Z")])`, `["2001-02-03T04:05:06Z"]`},
		{`i64[] list = [1]; wipe(list); print(list)`, "[1]"},
		{`chest job, error err = open("door"); print([text(job), err.message()])`, `["{}", "no door"]`},
		{`print(clock.now())`, "1h0m0s"},

		{`echo.int("1")`, "refused [T.mismatch] found `text`, want `i64`"},
		{`echo.int()`, "refused [T.count] `echo.int` takes 1 argument"},
		{`echo.imt(1)`, "did you mean `echo.int`?"},
		{`echo.job({ retries = 128 })`, "fault [type] echo.job: argument 1: field `retries`: found 128, which cannot fill the Go type int8"},
		{`echo.job({ id = -1 })`, "found -1, which cannot fill the Go type uint16"},
		{`echo.job({ took = 5 })`, "cannot fill the Go type time.Duration"},
		{`echo.job({ owner = 5 })`, "cannot fill the Go type string"},
		{`echo.job({ raw = [1, 256] })`, "field `raw`: element 1: found 256"},
		{`echo.job({ at = "noon" })`, "field `at`: parsing time"},
		{`echo.job({ skipped = 1 })`, "has no field `skipped`"},
		{`echo.hidden({ id = 1 })`, "which is not exported"},
		{`echo.counts({ a = "x" })`, "field `a`: found \"x\""},
		{`echo.float(1e300)`, "cannot fill the Go type float32"},
		{`echo.pair(["a"])`, "cannot fill the Go type [2]string"},
		{`channel()`, "fault [type] channel: result 1: the Go type chan int has no like"},
		{`loop()`, "fault [depth] loop: result 1: a value holds itself"},
		{`pointerLoop()`, "fault [depth]"},
		{`chest c; c.next = c; echo.job(c)`, "fault [depth] a value holds itself"},
		{`chest c; repeat (199) { c = { c = c } }; print(echo.any(c) == c)`, "true"},
		{`chest c; repeat (200) { c = { c = c } }; echo.any(c)`, "fault [depth]"},
	} {
		exit, out, err := runBound(t.Context(), t, tc.source, bindEchoes)
		if fails := !strings.Contains(tc.source, "print("); err != nil || fails != (exit != 0) || !fails && out != tc.want+"\n" || !strings.Contains(out, tc.want) {
			t.Errorf("%s\ngot exit %d, %v and\n%s\nwant %s", tc.source, exit, err, out, tc.want)
		}
	}
}

func TestWhatCannotBeBoundIsNamed(t *testing.T) {
	type (
		opaque  struct{ n int } //nolint:unused // it must not show
		endless []endless
		twins   struct {
			A int `tri:"b"`
			B int
		}
	)
	for _, tc := range []struct {
		name string
		fn   any
		want string
	}{
		{"q.watch", func(int, chan int) {}, `binding "q.watch": parameter 2: the Go type chan int has no like in .tri`},
		{"f", func() (int, map[int]int) { return 0, nil }, "result 2: the Go type map[int]int"},
		{"f", func(struct{ Hook func() }) {}, "field Hook of"},
		{"f", func(int, context.Context) {}, "context.Context"},
		{"f", func(uintptr) {}, "uintptr"},
		{"f", func(endless) {}, "has no like"},
		{"f", func(*opaque) {}, "has no exported field"},
		{"f", func(twins) {}, "both called `b`"},
		{"f", 42, "found int, want a function"},
		{"f", (func())(nil), "want a function that is not nil"},
		{"taken", func() {}, "bound twice"},
		{"q..push", func() {}, "want names separated by dots"},
		{"my-func", func() {}, "want names separated by dots"},
		{"text.pad", func() {}, "`text` is a word of the language"},
		{"print", func() {}, "`print` is a word of the language"},
	} {
		_, out, err := runBound(t.Context(), t, `print("ran")`, func(b *tri.Bindings) {
			b.Add("taken", func() {}, false)
			b.Add(tc.name, tc.fn, true)
		})
		if err == nil || out != "" || !strings.Contains(err.Error(), tc.want) || !strings.Contains(err.Error(), fmt.Sprintf("binding %q", tc.name)) {
			t.Errorf("got %v and %q, want an error that names %s and has %q", err, out, tc.name, tc.want)
		}
	}
}

type (
	boundMoney struct {
		Currency string
		cents    int
	}
	boundShadow struct {
		BoundBase
		Owner string
	}
	boundMajor     struct{ major, minor int }
	boundCodeError struct{ code int }
)

func (v boundMajor) MarshalText() ([]byte, error) { return fmt.Append(nil, v.major), nil }
func (v *boundMajor) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &v.major)
	return err
}
func (boundCodeError) Error() string { return "failed" }

func TestGoValuesThatDifferAreNeverEqual(t *testing.T) {
	pointer := func(n int) *int { return map[int]*int{1: new(int)}[n] }
	for _, tc := range []struct {
		fn   any
		want string
	}{
		{func(n int) boundMoney { return boundMoney{cents: n} }, "declare b.Handle(lang_test.boundMoney{})"},
		{func(n int) any { return boundMoney{cents: n} }, "declare b.Handle(lang_test.boundMoney{})"},
		{func(int) boundShadow { return boundShadow{} }, "its field Owner"},
		{pointer, "declare b.Handle((*int)(nil))"},
		{func(n int) []*int { return []*int{pointer(n)} }, "declare b.Handle((*int)(nil))"},
		{func(n int) boundMajor { return boundMajor{1, n} }, "leaves out a part"},
		{func(n int) error { return boundCodeError{n} }, "false"},
		{func(n int) []int { return [][]int{nil, {}}[n] }, "false"},
		{func(n int) map[string]int { return []map[string]int{nil, {}}[n] }, "false"},
		{func(n int) boundJob { return boundJob{Raw: [][]byte{nil, {}}[n]} }, "false"},
		{func(n int) any { return []any{BoundBase{"a"}, &struct{ Owner string }{"a"}}[n] }, "false"},
		{func(n int) *big.Int { return big.NewInt(int64(n)) }, "false"},
		{func(n int) time.Time { return time.Now().Add(time.Duration(n) * time.Hour) }, "false"},
	} {
		_, out, err := runBound(t.Context(), t, `print(f(0) == f(1))`, func(b *tri.Bindings) { b.Add("f", tc.fn, false) })
		if got := fmt.Sprint(out, err); !strings.Contains(got, tc.want) {
			t.Errorf("%T: got %s, want %s", tc.fn, got, tc.want)
		}
	}
}

func TestANilSliceIsEmptyAndStaysNil(t *testing.T) {
	for source, want := range map[string]string{
		`print([list(0) == [], list(1) == [], list(0) == list(0)])`:                           "[true, true, true]",
		`print([isNil(list(0)), isNil(list(1)), isNil([])])`:                                  "[true, false, false]",
		`i64[] a = list(0); i64[] b = list(1); a.add(1); b.add(1); print([a == b, isNil(a)])`: "[true, false]",
		`assert_eq({ l = list(0) }, { l = list(1) })`:                                         "in Go one is nil, and the other is not",
	} {
		_, out, err := runBound(t.Context(), t, source, func(b *tri.Bindings) {
			b.Add("list", func(n int) []int { return [][]int{nil, {}}[n] }, false)
			b.Add("isNil", func(list []int) bool { return list == nil }, false)
		})
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %q and %v, want %s", source, out, err, want)
		}
	}
}

func TestBoundFunctionsThatDoNotReturnAValue(t *testing.T) {
	for _, tc := range []struct {
		source, want string
		timeout      time.Duration
	}{
		{`_, _ = camera(); print("never")`, "HOLD: no camera", time.Minute},
		{`crash()`, "x.tri:1:1: fault [host] crash panicked: assignment to entry in nil map", time.Minute},
		{`quit()`, `in the binding "quit": the function ended its goroutine`, time.Minute},
		{`hang()`, "deadline exceeded", 20 * time.Millisecond},
		{`heed(); print("never")`, "deadline exceeded", 20 * time.Millisecond},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), tc.timeout)
		cleaned := make(chan struct{})
		_, out, err := runBound(ctx, t, tc.source, func(b *tri.Bindings) {
			var missing map[int]int
			b.Add("camera", func() (int, error) { return 0, fmt.Errorf("opening: %w", &verdict.HoldError{Cause: "no camera"}) }, false)
			b.Add("crash", func() { missing[0] = 1 }, false)
			b.Add("quit", runtime.Goexit, false)
			b.Add("hang", func() { <-t.Context().Done() }, false)
			b.Add("heed", func(ctx context.Context) { <-ctx.Done() }, false)
			b.Cleanup(func() { close(cleaned) })
		})
		cancel()
		<-cleaned
		if got := fmt.Sprint(out, err); !strings.Contains(got, tc.want) || strings.Contains(out, "never") || strings.Contains(out, "goroutine ") {
			t.Errorf("%s: got %s, want %s", tc.source, got, tc.want)
		}
	}
}

func TestBindAndItsCleanupsMayFail(t *testing.T) {
	var order []int
	_, _, err := runBound(t.Context(), t, `hold("outranked")`, func(b *tri.Bindings) {
		b.Cleanup(func() { order = append(order, 1) })
		b.Cleanup(func() { order = append(order, 2); panic("stuck") })
	})
	if err == nil || !strings.Contains(err.Error(), "in a Cleanup: panic: stuck") || errors.As(err, new(*verdict.HoldError)) || !slices.Equal(order, []int{2, 1}) {
		t.Errorf("got %v after the clean-ups %v", err, order)
	}
	_, _, err = runBound(t.Context(), t, `print(1)`, func(*tri.Bindings) { panic("no database") })
	if err == nil || !strings.Contains(err.Error(), "in Bind: panic: no database") {
		t.Errorf("got %v", err)
	}
}

func TestAPanicsStackIsANote(t *testing.T) {
	runtime := &tri.Runtime{Bind: func(b *tri.Bindings) { b.Add("crash", func() { panic("x") }, false) }}
	if got := runIn(t.Context(), runtime, program(t, `crash()`)); len(got.Notes) != 1 || !strings.Contains(got.Notes[0], "bind_test.go") {
		t.Errorf("got the notes %q", got.Notes)
	}
	if got := runIn(t.Context(), runtime, program(t, `assert_fault(fn() { crash() })`)); got.exit != 0 || got.Notes != nil {
		t.Errorf("an expected panic gave %+v", got)
	}
}

func TestAMockHasItsFunctionsTypes(t *testing.T) {
	call := caseFile(t, filepath.Join(writeFiles(t, "a/net.tri", "void send(text line) { }"), "x.tri"), `a.net.send("x")`)
	runtime := &tri.Runtime{Bind: func(b *tri.Bindings) { b.Add("a.net.send", func(string) error { return nil }, false) }}
	runIn(t.Context(), runtime, call).want(t, 65, "the binding `a.net.send` takes (text) giving error, but the function that it stands in for takes (text) giving void")
}

func TestBindDeclaresTheSameForEveryCase(t *testing.T) {
	var fn any = func(int) {}
	runtime, call := &tri.Runtime{Bind: func(b *tri.Bindings) { b.Add("f", fn, false) }}, program(t, `f(1)`)
	runIn(t.Context(), runtime, call).want(t, 0, "")
	fn = func(string) {}
	runIn(t.Context(), runtime, call).wantError(t, "the same names, with the same types")
}
