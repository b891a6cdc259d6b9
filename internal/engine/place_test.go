package engine

import (
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/verdict"
)

func TestAProgramsOwnDirectoryMakesNoSourceTests(t *testing.T) {
	for _, byMatch := range []bool{false, true} {
		f := newSuite(t, "_test/x.tri", `#{ args = ["out:4"] }`)
		if byMatch {
			f.Match = []string{"_test/*.tri"}
		} else {
			f.Dir = filepath.Join(f.Dir, "_test")
		}
		out := f.only()
		assert.Equal(t, out.Verdict, verdict.Fail)
		assert.Equal(t, len(out.Mismatches), 1)
	}
}

// embedded makes a runtime pass for that of .tri.
type embedded struct{ runner.Runtime }

func (e embedded) Offers(opts *runner.Options) keys.Offers {
	return e.Runtime.Offers(opts).With(keys.TriSyntax)
}
