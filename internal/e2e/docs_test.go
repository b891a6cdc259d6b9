package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/icmd"
)

var fence = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func pages(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(checkout(t), "docs", "*.md"))
	assert.NilError(t, err)
	assert.Assert(t, len(names) > 0)
	return append(names, filepath.Join(checkout(t), "README.md"))
}

// TestExamplesInTheManual gives each page a scratch module. A block marked
// file=PATH is written there, and a console block is run and compared.
func TestExamplesInTheManual(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	icmd.RunCommand("go", "build", "-o", bin, modulePath+"/gatetest/cmd/tri").Assert(t, icmd.Success)
	for _, page := range pages(t) {
		text := read(t, page)
		if !strings.Contains(text, "```console") {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			m := newModule(t, nil)
			m.env = append(m.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			for _, block := range fence.FindAllStringSubmatch(text, -1) {
				if _, name, ok := strings.Cut(block[1], "file="); ok {
					m.write(name, block[2])
				} else if block[1] == "console" {
					m.console(block[2])
				}
			}
		})
	}
}

func TestWorkflowInTheManual(t *testing.T) {
	needs(t, "actionlint")
	workflow := fence.FindStringSubmatch(read(t, checkout(t), "docs", "gate-ci.md"))
	assert.Equal(t, workflow[1], "yaml file=.github/workflows/gate.yml")
	icmd.RunCmd(icmd.Command("actionlint", "-"), icmd.WithStdin(strings.NewReader(workflow[2]))).Assert(t, icmd.Success)
}

// console runs the block's "$ " lines in one shell, and compares what each prints.
func (m *module) console(block string) {
	const separator = "<end of output>"
	var commands, wants []string
	script := "exec 2>&1\n"
	for _, part := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, want, _ := strings.Cut(strings.ReplaceAll(part, "\\\n", ""), "\n")
		commands, wants = append(commands, command), append(wants, want)
		script += command + "\nstatus=$?; printf '" + separator + "'; (exit $status)\n"
	}
	for i, got := range strings.Split(m.sh(0, script+"true"), separator)[:len(commands)] {
		assert.Check(m.t, outputPattern(wants[i]).MatchString(got), "$ %s\ngave:\n%s\nthe page has:\n%s", commands[i], got, wants[i])
	}
}

// outputPattern reads ... as any text within a line, and alone on a line as any lines.
func outputPattern(want string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(want) {
		if line = strings.TrimSuffix(line, "\n"); line == "..." {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + `\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`)
}

func TestLinksInTheManual(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)(?:#([^)]+))?\)`)
	readme := read(t, checkout(t), "README.md")
	for _, page := range pages(t) {
		name := filepath.Base(page)
		assert.Check(t, name == "README.md" || strings.Contains(readme, "(docs/"+name+")"), "the README does not list %s", name)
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
