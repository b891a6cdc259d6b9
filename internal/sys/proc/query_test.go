//go:build linux || darwin

package proc

import (
	"slices"
	"testing"
)

func TestQueriesComeInAnyPieces(t *testing.T) {
	const (
		output  = "a\x1b[6n\x1b[6mb\x1b]11;?\x1b\\\x1b[c\x1b]0;t\a\x1b]4;196;?\a\x1b[>0cc\x1b[5"
		text    = "a\x1b[6mb\x1b]0;t\ac\x1b[5"
		answers = "\x1b[1;1R\x1b]11;rgb:0000/0000/0000\x1b\\\x1b[?62;1;6;22c\x1b]4;196;rgb:ffff/0000/0000\a\x1b[>1;10;0c"
	)
	for size := 1; size <= len(output); size++ {
		var q queries
		var gotText, gotAnswers []byte
		for piece := range slices.Chunk([]byte(output), size) {
			text, answers := q.answer(piece)
			gotText, gotAnswers = append(gotText, text...), append(gotAnswers, answers...)
		}
		if got := string(gotText) + string(q.late); got != text || string(gotAnswers) != answers {
			t.Errorf("in pieces of %d: got %q and the answers %q", size, got, gotAnswers)
		}
	}
}

func TestQueryIsAnsweredAndNotShown(t *testing.T) {
	for name, code := range map[string]string{
		"without echo": `stty -echo -icanon; printf '\033[6n'; head -c 6 | tail -c 5; printf '\033['`,
		"with echo":    `stty -icanon; printf '\033[6n'; head -c 6 | tail -c 5; printf '\033['`,
	} {
		if _, screen, err := onTerminal(t, shell(code), nil); screen != "[1;1R\x1b[" || err != nil {
			t.Errorf("%s: got %q, %v", name, screen, err)
		}
	}
}
