package revert

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/treecopy"
)

func TestRoles(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	contents := map[string]string{
		"code.go":      "package m\nimport \"m/inputs\"\n//go:embed help.md forms/*\nvar a, b = \"schema.json\", \"themes\"",
		"code_test.go": "package m\nvar a = []string{\"rows.csv\", \"schema.json\", \"inputs/*\", \"./tool.sh\", \"themes\"}",
		"manual.md":    "```console\n$ true\n```\n",
		".ci/run":      "#!/bin/sh\n",
	}
	const isNew, isOld = true, false
	rows := []struct {
		name  string
		isNew bool
		want  Role
	}{
		{"code.go", isOld, Source}, {"go.mod", isOld, Source}, {"test/main.go", isOld, Source},
		{"help.md", isOld, Source}, {"forms/test.html", isOld, Source}, {"schema.json", isOld, Source},
		{"tool.sh", isOld, Source}, {"themes/dark.css", isOld, Source}, {"builtin.jq", isOld, Source},
		{"testdata/a/price.tri", isOld, Source}, {".ci/run", isOld, Source},

		{"code_test.go", isOld, Test}, {"testdata/x.go", isNew, Test}, {"testdata/a/_test/price.tri", isNew, Test},
		{"code.expected", isOld, Test}, {"suite/x.lox", isNew, Test}, {"suite/x@vm.expected", isNew, Test},
		{"cli/test.yaml", isOld, Test}, {"rows.csv", isOld, Test}, {"inputs/new.py", isNew, Test},
		{"manual.md", isOld, Test},

		{"README.md", isOld, Prose}, {"LICENSE", isOld, Prose}, {".github/workflows/ci.yml", isOld, Prose},
	}
	c := &Change{Top: t.TempDir()}
	for _, row := range rows {
		path := filepath.Join(c.Top, row.name)
		assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		assert.NilError(t, os.WriteFile(path, []byte(contents[row.name]), 0o666))
		c.Files = append(c.Files, &File{Name: row.name, Old: treecopy.File{Path: path, Absent: row.isNew}})
	}
	_, err := mutate.Git(t.Context(), c.Top, "init", "--quiet")
	assert.NilError(t, err)
	assert.NilError(t, c.classify(t.Context(), nil))
	for i, row := range rows {
		assert.Check(t, c.Files[i].Role == row.want, "%s: got %d, want %d", row.name, c.Files[i].Role, row.want)
	}
}
