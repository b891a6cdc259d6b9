package secret_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/result/secret"
)

func maskOf(value string) *secret.Mask {
	return secret.NewMask([]secret.Variable{{Name: "S", Value: value}})
}

func TestOutputLosesTheSecretAndKeepsItsOrdinaryWords(t *testing.T) {
	for _, tc := range []struct{ value, text, want string }{
		{"db://ann:sesame@localhost/orders", "ann at localhost/orders with sesame", "ann at localhost/orders with <part of S>"},
		{"robot:open-sesame", "robot, open-sesame, robot:open-sesame", "robot, <part of S>, <S>"},
		{"4f9a27c1e8b35d60", "4f9a27c1e8... 4f9a\x1b[1m27c1e8b35d60\x1b[0m", "<part of S>... <S>\x1b[0m"},
		{"first line\n}\nsecond line\n", "> first line\n> }\nfirst line } second line", "> <part of S>\n> }\n<S>"},
		{`it's a $b`, `'it'\''s a $b' it\'s\ a\ \$b 'it'"'"'s a $b'`, `'<S>' <S> '<S>'`},
		{`{"type":"service_account","token":"sesame"}`, "service_account sesame", "service_account <part of S>"},
		{"production-key-4f9a27c1e8b3", "production-key, key-4f9a", "production-key, <part of S>"},
		{"S", "<S> S", "<S> <S>"},
	} {
		if got := maskOf(tc.value).Output(tc.text); got != tc.want {
			t.Errorf("%q: got %q, want %q", tc.value, got, tc.want)
		}
	}
}

func TestAReportHasNoPieceOfASecret(t *testing.T) {
	const value = "correct horse battery staple"
	for i := range len(value) - 8 {
		if got := maskOf(value).Report("..." + value[i:i+8] + "..."); got != "...<part of S>..." {
			t.Errorf("got %q", got)
		}
	}
}

func TestAValueAnywhereInLongBase64(t *testing.T) {
	const value = "open sesame"
	for at := 49130; at < 49160; at++ { // around the end of the first slice
		for _, after := range []int{0, 1000} {
			text := "abc"[:at%4] + strings.TrimRight(std(strings.Repeat(".", at)+value+strings.Repeat(".", after)), "=")
			if maskOf(value).Output(text) == text {
				t.Fatalf("it is not found at %d, before %d more", at, after)
			}
		}
	}
}

func TestAWriterFindsASecretAcrossWrites(t *testing.T) {
	var out strings.Builder
	w := maskOf("sesame").Writer(&out)
	for _, part := range []string{"a ses", "ame\nse", "same"} {
		_, _ = w.Write([]byte(part))
	}
	if err := w.Flush(); err != nil || out.String() != "a <S>\n<S>" {
		t.Errorf("got %q, %v", &out, err)
	}
}

func BenchmarkMaskBase64(b *testing.B) {
	data := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	text, mask := wrapped(std(string(data)), "\n"), maskOf("tk-4f9a27c1e8b35d60")
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		mask.Output(text)
	}
}
