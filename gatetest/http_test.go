package gatetest_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// The go command passes over testdata, so nothing else runs the example.
func TestTheHTTPExampleReplaysWithoutItsToken(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-v", "-vet=off", ".")
	cmd.Dir, cmd.Env = "../testdata/http", append(os.Environ(), "GOFLAGS=", "GATE_SHARD=", "GATE_RECORD=", "STOCK_TOKEN=")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "gate.cases 2") {
		t.Errorf("%v\n%s", err, out)
	}
}
