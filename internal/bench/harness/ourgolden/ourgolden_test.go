package ourgolden

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	goldie "github.com/trigate/trigate/gatetest/golden"
	"github.com/trigate/trigate/internal/bench/work"
)

// TestGoldie is that of package goldie, with the one line changed.
func TestGoldie(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := goldie.New(t, goldie.WithNameSuffix(".expected"))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		t.Run(name, func(t *testing.T) {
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
