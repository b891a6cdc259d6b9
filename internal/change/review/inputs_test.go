package review_test

import (
	"os"
	"path/filepath"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/review"
)

func TestStoredInputsSayWhetherAChangeIsStale(t *testing.T) {
	for _, written := range []string{"", "testdata/data/fruit.txt", "testdata/data/added.txt", "suite_test.go"} {
		dir := t.TempDir()
		assert.NilError(t, os.CopyFS(dir, os.DirFS("../testdata/v1-inputs")))
		root := filepath.Join(dir, "checkout")
		r, all := load(t, review.Options{
			Checkout: review.Checkout{Root: root, Dir: filepath.Join(dir, "pending")}, Untrusted: true, Formats: formats,
		})
		assert.Equal(t, len(all), 1)
		want := "plum"
		if written != "" {
			assert.NilError(t, os.WriteFile(filepath.Join(root, written), []byte("kiwi\n"), 0o666))
			want = "fig"
		}
		if _, err := r.Accept(all); written == "" {
			assert.NilError(t, err)
		} else {
			assert.ErrorIs(t, err, change.ErrStale, written)
		}
		assert.Equal(t, read(t, root, "testdata", "x.expected"), "exit=0\n-- stdout --\n"+want+"\n")
	}
}
