package gobuild

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"
)

func TestShelfDropsWhatWasUsedLongestAgo(t *testing.T) {
	dir := t.TempDir()
	at := func(key string) shelf { return shelf{dir, key, 25} }
	put := func(key string, size int) error {
		// All that is there becomes older, since a clock's tick may be longer than a put.
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			info, err := entry.Info()
			assert.NilError(t, err)
			then := info.ModTime().Add(-time.Hour)
			assert.NilError(t, os.Chtimes(filepath.Join(dir, entry.Name()), then, then))
		}
		program := filepath.Join(t.TempDir(), "my-tool")
		assert.NilError(t, os.WriteFile(program, []byte(strings.Repeat(key, size)), 0o600))
		return at(key).put(program)
	}
	kept := func() (all string) {
		for _, key := range []string{"a", "b", "c", "d"} {
			if path := at(key).take(t.TempDir()); path != "" {
				content, err := os.ReadFile(path)
				assert.NilError(t, err)
				assert.Equal(t, filepath.Base(path), "my-tool")
				all += string(content)
			}
		}
		return all
	}
	for _, key := range []string{"a", "b", "a", "c"} {
		assert.NilError(t, put(key, 10))
	}
	assert.Equal(t, kept(), "aaaaaaaaaacccccccccc")

	assert.NilError(t, put("c", 2))
	assert.Assert(t, put("d", 26) != nil)
	assert.Equal(t, kept(), "aaaaaaaaaacc", "a build has one program, and one over the limit displaces none")
}
