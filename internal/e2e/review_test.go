package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// calculator is a suite whose function reports an unknown name or a wrong count.
func calculator(label, counts string) string {
	return testFile(`Match: []string{"*.calc"}, Runtime: gatetest.Func(func(_ context.Context, inv *gatetest.Invocation) (int, error) {
		words := strings.Fields(string(inv.Source))
		want, got := 2, len(words)-1
		fmt.Fprintln(inv.Stdout, "read", words)
		switch {
		case words[0] != "add":
			fmt.Fprintf(inv.Stderr, "[line 1] `+label+`: undefined function '%s'.\n", words[0])
		case got != want:
			fmt.Fprintf(inv.Stderr, "[line 1] `+label+`: expected %d arguments but got %d.\n", `+counts+`)
		default:
			return 0, nil
		}
		return 70, nil
	})`, `"context"`, `"fmt"`, `"strings"`)
}

// One message is changed on purpose, in 62 of 250 cases, and two numbers are
// swapped by mistake in 8 of those.
func TestAMistakeStandsOutFromAMeantChange(t *testing.T) {
	files := map[string]string{"m_test.go": calculator("Runtime error", "want, got")}
	for i := range 250 {
		source := fmt.Sprint("add 1 ", i)
		switch {
		case i < 8:
			source += strings.Repeat(" 1", i+1)
		case i < 62:
			source = fmt.Sprint("name", i)
		}
		files[fmt.Sprintf("testdata/%03d.calc", i)] = source
	}
	m := newModule(t, files)
	m.env = append(m.env, "GATE_PENDING=.pending")
	m.sh(0, "go test -update", "updated 250 cases")
	m.sh(0, `find testdata -exec touch -t 202001010000 {} +; go test . && go test .`, "(cached)")

	m.write("m_test.go", calculator("Error", "got, want"))
	failure := m.sh(1, "go test ./...", `54  "Runtime error" -> "Error"`, ` 8  numbers swapped, "Runtime error" -> "Error"  (such as 000.calc)`+"\nFAIL")
	assert.Assert(t, strings.Count(failure, "\n") < 100, failure)

	// Taking the change back must clear what is pending, although that pass is in the cache.
	m.write("m_test.go", calculator("Runtime error", "want, got"))
	m.sh(0, "go test . && go tool tri review --from .pending", "nothing is pending")

	m.write("m_test.go", calculator("Error", "got, want"))
	assert.Equal(t, strings.Count(m.sh(1, "go test -v"), "--- expected"), 62)
	var listed struct{ Groups []struct{ ID string } }
	assert.NilError(t, json.Unmarshal([]byte(m.sh(1, "go tool tri review --from .pending --json")), &listed))
	m.sh(1, "go tool tri review --from .pending --accept "+listed.Groups[0].ID, "accepted 54 changes")
	failure = m.sh(1, "go test")
	assert.Equal(t, strings.Count(failure, "--- FAIL: TestGate/"), 8)
	assert.Equal(t, strings.Count(failure, "--- FAIL: TestGate/00"), 8)
}
