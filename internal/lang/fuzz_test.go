package lang_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/runtime/tri"
)

// Whatever the checker lets through must run without a panic of Go's.
func FuzzRun(f *testing.F) {
	for _, path := range caseSources(f) {
		for part := range strings.SplitAfterSeq(read(f, path), "\n})\n") { // small seeds mutate better
			if len(part) < 1500 {
				f.Add(part)
			}
		}
	}
	path := filepath.Join(f.TempDir(), "x.tri")
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := casefile.Parse(path, []byte(source)); err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		call := caseFile(t, path, source)
		call.MemoryCeiling = 1 << 18
		got := runIn(ctx, new(tri.Runtime), call)
		if got.err != nil && strings.HasPrefix(got.err.Error(), "internal error") {
			t.Error(got.err)
		}
		if got.Blocked && (got.exit != 65 || !strings.Contains(got.stderr, ": refused [")) {
			t.Errorf("blocked without a refusal: %+v", got)
		}
	})
}
