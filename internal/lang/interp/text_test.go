package interp

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Texts that share a buffer must behave as plain strings do, in whatever order they
// are joined and cut, also where a join completes a character.
func TestSharedTextsAgreeWithStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{"a", "bc", "é", "😀", "\xf0\x9f", "\x98", "\x80", "\xff", strings.Repeat("x", 127), strings.Repeat("é", 90)}
	m := &machine{meter: meter{allowance: unbounded}, budget: math.MaxInt}
	long := strings.Repeat("é😀.", 100) + "\xf0\x9f"
	texts, plain := []*text{constantText(long), {s: long}, {}}, []string{long, long, ""}
	for range 6000 {
		i := max(len(texts)-1-int(random.ExpFloat64()*2), 0) // mostly the newest, as in a loop
		if random.IntN(200) == 0 || len(plain[i]) > 3000 {
			i = random.IntN(3)
		}
		characters := slices.Collect(strings.SplitSeq(plain[i], ""))
		if n, _, _ := m.characters(texts[i]); n != len(characters) {
			t.Fatalf("%q has %d characters, want %d", plain[i], n, len(characters))
		}
		piece := pieces[random.IntN(len(pieces))]
		got, _ := m.concat(texts[i], piece)
		want := plain[i] + piece
		if random.IntN(4) == 0 {
			from := random.IntN(len(characters)/10 + 1)
			to := max(from, len(characters)-random.IntN(4))
			got, _ = m.sliceText(texts[i], []value{whole(from), whole(to)})
			want = strings.Join(characters[from:to], "")
		}
		texts, plain = append(texts, got.ref.(*text)), append(plain, want)
	}
	for i, got := range texts { // at the end, as a later join must not change an earlier text
		if got.s != plain[i] {
			t.Fatalf("got %q, want %q", got.s, plain[i])
		}
	}
}

func TestASizeNeverOverflows(t *testing.T) {
	if got := product(math.MaxInt, math.MaxInt); got <= maxAllocation {
		t.Errorf("got %d", got)
	}
}
