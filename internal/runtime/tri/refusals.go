package tri

import "github.com/trigate/trigate/internal/engine/runner"

// Refusals returns why a source test with this text, at this absolute path, would not
// compile, or "" if it would. It runs nothing.
func (t *Runtime) Refusals(path, text string) string {
	f := new(runner.File)
	f.Abs, f.Source, f.Role = path, []byte(text), runner.SelfJudged
	return t.compile(f, nil).listed
}
