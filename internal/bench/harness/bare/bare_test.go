package bare

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/trigate/trigate/internal/bench/work"
)

// TestExec is the least that any harness of a program must do: it has no work
// directory, no bounds and no clean environment.
func TestExec(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	queue := make(chan string, len(files))
	for _, file := range files {
		queue <- file
	}
	close(queue)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for file := range queue {
				t.Run(filepath.Base(file), func(t *testing.T) { compare(t, file) })
			}
		})
	}
	workers.Wait()
}

func compare(t *testing.T, file string) { //nolint:thelper // t.Helper would cost the peer time
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("upper", file)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	runErr := cmd.Run()
	want, err := os.ReadFile(strings.TrimSuffix(file, ".txt") + ".expected")
	if got := work.Record(cmd.ProcessState.ExitCode(), stdout.Bytes(), stderr.Bytes()); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q (%v, %v)", got, want, runErr, err)
	}
}

// TestEmpty runs as many empty subtests as its argument says.
func TestEmpty(t *testing.T) {
	n, err := strconv.Atoi(os.Args[len(os.Args)-1])
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		t.Run("c"+strconv.Itoa(i), func(*testing.T) {})
	}
}
