package m

import (
	"context"
	"testing"

	"example.com/m/act"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
	"github.com/trigate/trigate/gatetest/script"
)

// Each test is a way in, and has its cases in the directory of its own name.

const suiteKeys = `scrub = [{ pattern = "varies", with = "scrubbed" }]`

func run(t *testing.T, extension string, runtime gatetest.Runtime) {
	var files gatetest.Golden
	if t.Name() == "TestGolden" {
		files = gatetest.Golden{Stdout: "{stem}.out", Stderr: "{stem}.err", Exit: "{stem}.exit"}
	}
	gatetest.Run(t, gatetest.Suite{
		Golden: files,
		Dir:    t.Name(), Match: []string{"*" + extension}, Runtime: runtime, Parallel: 4,
		Headers: []gatetest.Header{{Match: []string{"suite-keys.*"}, Text: suiteKeys}},
		Setup: func(inv *gatetest.Invocation) error {
			if n, ok := inv.Arguments.Text("n"); ok {
				inv.Env = append(inv.Env, "N="+n)
			}
			return nil
		},
	})
}

func TestBuild(t *testing.T)   { run(t, ".case", gatetest.Build("./prog", "-file", "{file}")) }
func TestCommand(t *testing.T) { run(t, ".case", gatetest.Command("prog", "-file", "{file}")) }
func TestGolden(t *testing.T)  { run(t, ".case", gatetest.Command("prog", "-file", "{file}")) }
func TestTri(t *testing.T)     { run(t, ".tri", gatetest.Tri{}) }
func TestConsole(t *testing.T) { run(t, ".md", console.Shell{}) }

func TestFunc(t *testing.T) {
	run(t, ".case", gatetest.Func(func(ctx context.Context, inv *gatetest.Invocation) (int, error) {
		dir, err := inv.Dir()
		world := act.World{Dir: dir, Env: inv.Env, Stdin: inv.Stdin, Stdout: inv.Stdout, Stderr: inv.Stderr}
		return world.Do(ctx, append(act.WordsOf(inv.Source), inv.Args...)), err
	}))
}

func TestScript(t *testing.T) {
	script.Run(t, testscript.Params{Dir: t.Name()}, script.Output,
		script.Header{Match: []string{"suite-keys.*"}, Text: suiteKeys})
}
