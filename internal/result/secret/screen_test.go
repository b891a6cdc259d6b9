package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestMaskScreen(t *testing.T) {
	const token = "tok_Zq81mPx04Lrw7Ybe"
	for screen, want := range map[string]string{
		"a " + token + " b\n":                         "a <T> b\n",
		"key: tok_Zq81mPx04Lrw7Y\nbe.\n":              "key: <T>\n<T>.\n",
		"│ to │\n│ k_Zq81mPx04L │\n│ rw7Ybe ok │\n":   "│ <T> │\n│ <T> │\n│ <T> ok │\n",
		"cut tok_Zq81m…\n":                            "cut <T>…\n",
		"x04Lrw7Ybe\nits start has scrolled away\n":   "<T>\nits start has scrolled away\n",
		"PIN 47\n11\n":                                "PIN <P>\n<P>\n",
		"a secret, trigate-secret-\nX and a tok_en\n": "a secret, <X>\n<X> and a tok_en\n",
	} {
		assert.Equal(t, MaskScreen(screen, token, "<T>", "4711", "<P>", StandIn("X"), "<X>"), want)
	}
}

func TestMaskScreenAtEveryWidth(t *testing.T) {
	const value = "pässwörd 秘密 0123456789 abcdef"
	for _, shown := range []string{value, base64.StdEncoding.EncodeToString([]byte("u:" + value))} {
		for width := 1; width < 50; width++ {
			var screen strings.Builder
			for row := range slices.Chunk([]rune("# "+shown), width) {
				screen.WriteString(string(row) + "\n")
			}
			left := strings.ReplaceAll(MaskScreen(screen.String(), value, "*"), "\n", "")
			for i := range len(shown) - shortestPiece {
				assert.Assert(t, !strings.Contains(left, shown[i:i+shortestPiece]), "width %d: %s", width, left)
			}
		}
	}
}
