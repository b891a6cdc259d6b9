package goldie

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/trigate/trigate/internal/bench/work"
)

func TestGoldie(t *testing.T) { assertAll(t, false) }

// TestParallel takes the least time, and TestGoldie the least CPU.
func TestParallel(t *testing.T) { assertAll(t, true) }

func assertAll(t *testing.T, parallel bool) { //nolint:thelper // t.Helper would cost the peer time
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := goldie.New(t, goldie.WithNameSuffix(".expected"))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(name, func(t *testing.T) {
			if parallel {
				t.Parallel()
			}
			input, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			var stdout, stderr bytes.Buffer
			exit := work.Upper(input, &stdout, &stderr)
			g.Assert(t, name, work.Record(exit, stdout.Bytes(), stderr.Bytes()))
		})
	}
}
