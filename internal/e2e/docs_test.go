package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/icmd"

	"github.com/trigate/trigate/gatetest"
	"github.com/trigate/trigate/gatetest/console"
)

var fence = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func pages(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(checkout(t), "docs", "*", "*.md"))
	assert.NilError(t, err)
	assert.Assert(t, len(names) > 0)
	return append(names, filepath.Join(checkout(t), "docs", "changelog.md"), filepath.Join(checkout(t), "README.md"))
}

// TestExamplesInTheManual runs each page as a console case, in a scratch module
// that depends on this checkout. Like a reader's terminal, it shows both streams as one.
func TestExamplesInTheManual(t *testing.T) {
	needs(t, "sh")
	t.Parallel()
	root := checkout(t)
	// A case has a private home, where go would start with empty caches.
	caches := strings.Split(icmd.RunCommand("go", "env", "GOCACHE", "GOMODCACHE").Assert(t, icmd.Success).Stdout(), "\n")
	module := moduleFiles(t)
	gatetest.Run(t, gatetest.Suite{
		Dir: root, Match: []string{"README.md", "docs/**/*.md", "testdata/shop/*.md"}, Ignore: []string{screensPage},
		Headers: []gatetest.Header{
			{Text: `normalize = ["merge"], timeout = 600s`},
			// A gate holds for an inherited -vet=off.
			{Match: []string{"docs/more/gate*.md"}, Text: `env = { GOFLAGS = "-buildvcs=false" }`},
		},
		Env:     append([]string{"GOCACHE=" + caches[0], "GOMODCACHE=" + caches[1]}, goSettings...),
		Runtime: console.Shell{Programs: map[string]gatetest.Runtime{"tri": gatetest.Build(modulePath + "/gatetest/cmd/tri")}},
		Setup: func(inv *gatetest.Invocation) error {
			dir, err := inv.Dir()
			for name, content := range module {
				if err == nil {
					err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666)
				}
			}
			return err
		},
	})
}

// screensPage runs apart from the other pages, since it would hold in a fresh clone.
const screensPage = "docs/testing/screens.md"

func TestScreensInTheManual(t *testing.T) {
	needs(t, "bash")
	needs(t, "tri-screen")
	t.Parallel()
	gatetest.Run(t, gatetest.Suite{Dir: checkout(t), Match: []string{screensPage}, Runtime: console.Shell{}})
}

func TestWorkflowInTheManual(t *testing.T) {
	needs(t, "actionlint")
	workflow := fence.FindStringSubmatch(read(t, checkout(t), "docs/more/gate-ci.md"))
	assert.Equal(t, workflow[1], "yaml file=.github/workflows/gate.yml")
	icmd.RunCmd(icmd.Command("actionlint", "-"), icmd.WithStdin(strings.NewReader(workflow[2]))).Assert(t, icmd.Success)
}

func TestLinksInTheManual(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)(?:#([^)]+))?\)`)
	readme := read(t, checkout(t), "README.md")
	for _, page := range pages(t) {
		name, err := filepath.Rel(checkout(t), page)
		assert.NilError(t, err)
		name = filepath.ToSlash(name)
		assert.Check(t, name == "README.md" || strings.Contains(readme, "("+name+")"), "the README does not list %s", name)
		for _, to := range link.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
			target := filepath.Join(filepath.Dir(page), to[1])
			_, err := os.Stat(target)
			if assert.Check(t, err, "in %s", name) && to[2] != "" {
				heading := regexp.MustCompile("(?im)^#+ `?" + strings.ReplaceAll(to[2], "-", `\W+`) + "`?$")
				assert.Check(t, heading.MatchString(read(t, target)), "%s links to a missing heading: %s", name, to[0])
			}
		}
	}
}
