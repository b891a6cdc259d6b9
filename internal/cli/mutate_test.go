package cli

import (
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/mutate"
)

func TestMutateProgress(t *testing.T) {
	for width, want := range map[int]string{
		0:  "",
		80: "|0/9 mutants, running the baseline|4/9 mutants, 2 killed, 1 survived, 0 unreached|",
		12: "|0/9 mutants|4/9 mutants|", // a line that wrapped could not be rewritten
	} {
		var out strings.Builder
		p := mutateProgress{w: &out, width: width}
		p.show(mutate.Counts{}, 9)
		p.show(mutate.Counts{Killed: 2, Survived: 1, Hung: 1}, 9)
		p.clear()
		if got := strings.ReplaceAll(out.String(), "\r\x1b[K", "|"); got != want {
			t.Errorf("width %d: got %q, want %q", width, got, want)
		}
	}
}
