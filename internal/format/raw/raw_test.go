package raw

import (
	"os"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/outcome"
)

func TestPatterns(t *testing.T) {
	f, err := New("../want/{stem}.txt", "{file}.err", "./status")
	assert.NilError(t, err)
	names := f.namesFor("d/in/a.b.c")
	assert.Equal(t, names, [streams]string{"d/want/a.b.txt", "d/in/a.b.c.err", "d/in/status"})
	for _, name := range names {
		assert.Check(t, f.looksGolden(name), name)
	}
	for _, name := range []string{"d/in/a.b.c", "d/in/a.txt", "unwant/a.txt", "d/status.c"} {
		assert.Check(t, !f.looksGolden(name), name)
	}
	for pattern, why := range map[string]string{
		"{file}": "tells it from a case", "/{stem}.out": "from the case's directory", "{name}.out": "only one",
		"{stem}/out": "in its last element", "*.out": "no wildcard", "{file}.err": "name the same file",
	} {
		_, err := New(pattern, "{file}.err", "")
		assert.ErrorContains(t, err, why)
	}
}

func TestStoredStatusOfVersion1(t *testing.T) {
	data, err := os.ReadFile("testdata/v1-status.json")
	assert.NilError(t, err)
	e, err := change.Decode(data, t.TempDir())
	assert.NilError(t, err)
	assert.Equal(t, e.Format, change.StatusFormat)
	assert.NilError(t, os.WriteFile(e.Path, []byte("1\n"), 0o666))
	assert.NilError(t, change.Apply(change.WholeFile{}, []change.Edit{e}))
	content, err := os.ReadFile(e.Path)
	assert.NilError(t, err)
	units := DivideStatus("a.exit", 1, "1\r\n", string(content))[0].Mismatch.Units
	assert.DeepEqual(t, units[0].Statuses, []outcome.StatusChange{{Was: "1", Now: "2"}})
}
