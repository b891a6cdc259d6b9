package e2e

import (
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/icmd"
)

// An importRule says what some packages must not link, not even through others.
// A name stands for that package and all below it; ours start at the module's root.
type importRule struct {
	why           string
	packages, but []string
	mustNotLink   []string
	mostModules   int // if set, how many other modules each may link
}

var (
	// Not internal/lang/literal, in which headers and plans are written too.
	language = []string{
		"internal/lang/syntax", "internal/lang/check", "internal/lang/interp", "internal/lang/bind", "internal/lang/diag",
		"internal/runtime/tri",
	}
	markdown = []string{"mvdan.cc/sh", "github.com/yuin/goldmark"}
)

var importRules = []importRule{
	{
		why:      "the engine knows no runtime, no format and no tape, and makes no words",
		packages: []string{"internal/engine"},
		mustNotLink: slices.Concat(language, []string{
			"internal/runtime", "internal/tape", "internal/format/beside", "internal/format/markdown", "internal/result/render",
		}),
	},
	{
		why:         "outcomes, their edits and their words serve a golden file too",
		packages:    []string{"internal/result", "internal/change", "internal/gotest", "gatetest/golden", "gatetest/gotesttools"},
		but:         []string{"internal/change/review", "internal/gotest/gobuild", "internal/gotest/suitekind", "internal/gotest/subtests"},
		mustNotLink: slices.Concat(language, []string{"internal/sys/proc", "internal/engine"}),
	},
	{
		why:         "the public formats can be read without the engine",
		packages:    []string{"casefile", "transcript"},
		mustNotLink: slices.Concat(language, []string{"internal/sys/proc", "internal/engine", "internal/result/outcome", "testing"}),
	},
	{
		why:         "the language, tapes and processes know nothing of cases",
		packages:    []string{"internal/lang", "internal/tape", "internal/sys"},
		but:         []string{"internal/tape/tapecase", "internal/tape/reads"},
		mustNotLink: []string{"casefile", "internal/engine", "internal/result/outcome"},
	},
	{
		why:         "gates, reports and the mutation of Go run tests only as processes",
		packages:    []string{"internal/gate", "internal/report", "internal/mutate"},
		but:         []string{"internal/mutate/tri"},
		mustNotLink: slices.Concat(language, []string{"internal/engine"}),
	},
	{
		why:         "only those who use Markdown cases pay for a shell and a Markdown parser",
		packages:    []string{"gatetest"},
		but:         []string{"gatetest/console", "gatetest/cmd"},
		mustNotLink: markdown,
	},
	{
		why:         "the command's libraries stay out of a user's test binary",
		packages:    []string{"gatetest", "casefile", "transcript"},
		but:         []string{"gatetest/cmd"},
		mustNotLink: []string{"internal/cli", "internal/gate", "internal/mutate", "github.com/spf13/cobra"},
	},
	{
		why:         "with these the linker keeps every method, and a user waits for it after each edit",
		packages:    []string{"gatetest"},
		but:         []string{"gatetest/golden", "gatetest/gotesttools", "gatetest/cmd"},
		mustNotLink: []string{"github.com/google/go-cmp", "text/template"},
	},
	{
		why:         "tri is no test binary",
		packages:    []string{"gatetest/cmd"},
		mustNotLink: []string{"testing"},
	},
	{
		why:         "each of these defines -update when it is imported",
		packages:    []string{"gatetest", "casefile", "transcript", "internal"},
		but:         []string{"gatetest/gotesttools"}, // whose users have always linked it
		mustNotLink: []string{"github.com/sebdah/goldie", "gotest.tools"},
	},
	{
		why:         "adopting the plugin adds little to a user's go.mod",
		packages:    []string{"gatetest"},
		but:         []string{"gatetest/console", "gatetest/cmd"},
		mostModules: 7,
	},
}

func isAmong(pkg string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return pkg == name || strings.HasPrefix(pkg, name+"/") })
}

func TestImportRules(t *testing.T) {
	t.Parallel()
	const template = `{{.ImportPath}} {{with .Module}}{{.Path}}{{else}}std{{end}} {{join .Deps " "}}`
	listed := icmd.RunCmd(icmd.Command("go", "list", "-deps", "-f", template, "./..."), icmd.Dir(checkout(t))).Assert(t, icmd.Success)
	linked, moduleOf := map[string][]string{}, map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(listed.Stdout(), modulePath+"/", "")) {
		fields := strings.Fields(line)
		moduleOf[fields[0]] = fields[1]
		if fields[1] == modulePath {
			linked[fields[0]] = fields[2:]
		}
	}
	for _, rule := range importRules {
		applied := false
		for pkg, deps := range linked {
			if !isAmong(pkg, rule.packages) || isAmong(pkg, rule.but) {
				continue
			}
			applied = true
			modules := map[string]bool{"std": true, modulePath: true}
			for _, dep := range deps {
				if moduleOf[dep] == "std" && strings.HasPrefix(dep, "internal/") { // the standard library has such names too
					continue
				}
				modules[moduleOf[dep]] = true
				assert.Check(t, !isAmong(dep, rule.mustNotLink), "%s links %s, but %s", pkg, dep, rule.why)
			}
			assert.Check(t, rule.mostModules == 0 || len(modules)-2 <= rule.mostModules, "%s links %v, but %s", pkg, modules, rule.why)
		}
		assert.Check(t, applied, "no package is left for the rule that %s", rule.why)
	}
}
