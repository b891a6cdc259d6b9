package diff

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// common returns the length of the longest common subsequence, by the textbook's table.
func common(a, b []string) int {
	row := make([]int, len(b)+1)
	for i := range a {
		diagonal := 0
		for j := range b {
			longest := max(row[j], row[j+1])
			if a[i] == b[j] {
				longest = diagonal + 1
			}
			diagonal, row[j+1] = row[j+1], longest
		}
	}
	return row[len(b)]
}

func TestHunksGiveTheOtherTextAndKeepEveryLineThatTheyCan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var b strings.Builder
		for range random.IntN(30) {
			fmt.Fprintln(&b, random.IntN(5))
		}
		return b.String() + strings.Repeat("end", random.IntN(2))
	}
	for range 2000 {
		before, after := text(), text()
		old := lines(before)
		var got []string
		next, removed := 0, 0
		for _, h := range Whole(before, after) {
			got, next = append(got, old[next:h.Old-1]...), h.Old-1
			assert.Equal(t, h.New-1, len(got))
			for _, line := range h.Lines {
				if line.Op != Added {
					assert.Equal(t, line.Text, old[next])
					next++
				}
				if line.Op == Removed {
					removed++
				} else {
					got = append(got, line.Text)
				}
			}
		}
		assert.Equal(t, strings.Join(append(got, old[next:]...), ""), after)
		assert.Equal(t, len(old)-removed, common(old, lines(after)), "%q against %q", before, after)
	}
}

func TestARepeatedLineBetweenManyChangesIsKept(t *testing.T) {
	var before, after strings.Builder
	for i := range 300 {
		fmt.Fprintf(&before, "old %d\n}\n", i)
		fmt.Fprintf(&after, "new %d\n}\n", i)
	}
	unified := Compare(before.String(), after.String()).Unified()
	assert.Assert(t, strings.Contains(unified, "-old 1\n+new 1\n }\n") && !strings.Contains(unified, "-}"), unified)
}

func TestIsBinary(t *testing.T) {
	for content, want := range map[string]bool{"": false, "plain\n": false, "un caf\xe9 au lait\n": false, "a\x00b": true, "\xff\xfe\xfd": true} {
		assert.Equal(t, IsBinary(content), want, "%q", content)
	}
}
