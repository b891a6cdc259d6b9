package tri

import (
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/lang/syntax"
)

// HasBlocks reports whether a .tri source calls test(...).
func HasBlocks(source []byte) bool { return syntax.HasBlocks(string(source)) }

// HasBlocks implements runner.Rules.
func (*Runtime) HasBlocks(f *runner.File) bool { return HasBlocks(f.Source) }

// Role adds to the usual roles that a file on the module path is a module, and
// that one with test blocks is a source test wherever it lies, if the user names it.
func (t *Runtime) Role(f *runner.File, _ *runner.Options) (runner.Role, error) {
	if f.Named && strings.HasSuffix(f.ID, ".tri") && HasBlocks(f.Source) {
		return runner.SelfJudged, nil
	}
	role := f.Role
	if role == runner.Compared && beside.MayBeModule(f) && t.onModulePath(f.Abs) {
		role = runner.Module
	}
	if role == runner.Module {
		return role, t.checkModule(f)
	}
	return role, nil
}

func (t *Runtime) onModulePath(path string) bool {
	return slices.ContainsFunc(t.ModulePath, func(dir string) bool { return inside(path, dir) })
}

// Offers implements runner.Rules.
func (*Runtime) Offers(*runner.Options) keys.Offers {
	return runner.CommonOffers.With(keys.Ceiling|keys.Tape|keys.Assertions|keys.TriSyntax).
		Without(keys.WorkDir|keys.OtherDir|keys.OutputFiles,
			"the embedded runtime has no work directory; the suite needs Command, Build or Func").
		Without(keys.Crashing, `a .tri program cannot crash; one that stops at a fault has kind = "fault"`)
}
