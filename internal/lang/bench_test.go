package lang_test

import (
	"io"
	"testing"

	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/proc"
)

func BenchmarkRun(b *testing.B) {
	const small = `#{ arguments = { u64 applied = 47, u64 saved = 18 } }
bool main(u64 applied, u64 saved) { assert (applied + saved == 65, "the sum"); return true }`
	for _, tc := range []struct {
		name, source string
		compile      bool
	}{
		{"fib30", `i64 fib(i64 n) { if (n < 2) { return n }; return fib(n - 1) + fib(n - 2) }
bool main() { return fib(30) == 832040 }`, false},
		{"appendAndSum", `bool main() {
    i64[] list = []
    repeat (5_000_000, i64 i = 0) { list.add(i) }
    i64 sum = 0
    foreach (n in list) { sum += n }
    return sum == 12_499_997_500_000
}`, false},
		{"namedCase", small, false},
		{"compileAndRun", small, true},
	} {
		b.Run(tc.name, func(b *testing.B) {
			runtime, call := new(tri.Runtime), sourceTest(b, tc.source)
			call.Stdout, call.Stderr, call.MemoryCeiling = io.Discard, io.Discard, proc.DefaultMemoryCeiling
			b.ReportAllocs()
			for b.Loop() {
				if tc.compile {
					runtime = new(tri.Runtime)
				}
				if result, err := runtime.Run(b.Context(), *call); result.Exit != 0 || err != nil {
					b.Fatal(result.Exit, err)
				}
			}
		})
	}
}
