package cli_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/keys/host"
)

// secretShapes make the values that people declare. Only the product may cut those with
// ordinary words in them, while a program may cut the others too.
var secretShapes = []struct {
	name     string
	isOpaque bool
	value    func(word func(letters string, n int) string) string
}{
	{"token", true, func(word func(string, int) string) string { return "t1k2" + word(alphanumeric, 36) }},
	{"signs", true, func(word func(string, int) string) string {
		return "a1b2c3d4" + word(alphanumeric+`+/=%&"'\<>$!*`, 30)
	}},
	{"lines", true, func(word func(string, int) string) string {
		return word(alphanumeric, 40) + "\n" + word(alphanumeric, 40) + "\n" + word(alphanumeric, 24) + "\n"
	}},
	{"pair", true, func(word func(string, int) string) string {
		return word(alphanumeric, 20) + ":" + word(alphanumeric, 32)
	}},
	{"phrase", false, func(word func(string, int) string) string {
		return word(small, 7) + " " + word(small, 9) + " " + word(small, 6) + " " + word(small, 8)
	}},
	{"document", false, func(word func(string, int) string) string {
		return `{"zq": "` + word(small, 9) + `", "kx": "` + word(alphanumeric, 30) + `"}`
	}},
}

const (
	small        = "abcdefghijklmnopqrstuvwxyz"
	alphanumeric = small + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// reshapings returns console cases, each a header's keys and its commands.
func reshapings(random *rand.Rand, isOpaque bool) [][2]string {
	flood := fmt.Sprintf(`sh -c 'for i in $(seq 400); do printf "%%s %%s " %s "$S"; done'`, small[:1+random.IntN(20)])
	cases := [][2]string{
		{"", `printenv S | sed 's/^/  > /'`},
		{"", `sh -c 'echo $S'`},
		{"", `bash -c 'printf "%q\n" "$S"; set -x; : "$S"; declare -p S'`},
		{`normalize = ["json"]`, "printenv S"},
		{`normalize = ["sort", "crlf"]`, `printenv S | sed 's/$/\r/'`},
		{`scrub = ["ansi"]`, `printenv S | sed 's/^...../&\x1b[1m/'`},
		{"", fmt.Sprintf(`sh -c 'printf "%%%ds%%s\n" "" "$S"'`, 100+random.IntN(900))}, // a diff cuts a long line
		{"", flood + " &\n$ await ready"},
		{`terminal = [{ expect = "ready", send = "y" }]`, flood},
		{"", `sh -c 'printenv S >file; echo "panic: $S" >&2; echo "goroutine 1 [running]:" >&2; exit 2'`},
		{"", `sh -c 'echo "HOLD: $S"; exit 2'`},
		{"", `"$S"`},
		{`http = { API = "{env.REAL}" }, tape = "s.tape"`, `curl -s -u "ann:$S" --data-urlencode "any=$S" $API`},
	}
	if isOpaque {
		cases = append(cases,
			[2]string{"", fmt.Sprintf("printenv S | fold -w %d", 9+random.IntN(20))},
			[2]string{"", fmt.Sprintf("printenv S | cut -c %d-%d", 2+random.IntN(8), 18+random.IntN(8))},
			[2]string{"", "printenv S | tr : '\\n'"})
	}
	return cases
}

func TestNoOutputHasEightBytesOfASecret(t *testing.T) {
	if cause := host.Lacks([]string{"exec:bash", "exec:curl", "exec:fold"}, ""); cause != "" || runtime.GOOS != "linux" {
		t.Skip("needs the tools of Linux: ", cause)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		fmt.Fprintf(w, "%q %s %s\n", password, r.FormValue("any"), r.RequestURI)
	}))
	t.Cleanup(server.Close)
	for seed, shape := range secretShapes {
		t.Run(shape.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(28, uint64(seed)))
			value := shape.value(func(letters string, n int) string {
				word := make([]byte, n)
				for i := range word {
					word[i] = letters[random.IntN(len(letters))]
				}
				return string(word)
			})
			dir := t.TempDir()
			r := &reviewed{t, dir, []string{
				"S=" + value, "REAL=" + server.URL, "HOME=" + dir, "XDG_CACHE_HOME=" + dir, "TMPDIR=" + dir, "GATE_PENDING=",
			}}
			r.write("go.mod", "module m\n")
			for i, c := range reshapings(random, shape.isOpaque) {
				r.write(fmt.Sprintf("cases/%d.md", i), fmt.Sprintf("<!-- #{ secrets = [\"S\"]\n%s } -->\n```console\n$ %s\nold\n```\n", c[0], c[1]))
			}
			r.write("p.tri", `#{ secrets = ["S"] }`+"\n"+`store.put("s", env.get("S"))`)
			r.write("gate.plan", `#{ memoryCeiling = 1GiB, leaves = [{ name = "a", inputs = ["p.tri"], variables = ["S"],
				command = ["sh", "-c", "printenv S | sed 's/^/  /'; exit 1"] }] }`)
			for _, step := range [][2]string{
				{"test --console cases --record --keep --junit cases.xml --github -v", "<S>"},
				{"test --console cases --json", `"Action":"fail"`},
				{"review", "<S>"},
				{"test --console cases --update", "updated"},
				{"--record tapes p.tri", "replaced S"},
				{"gate --junit gate.xml --markdown gate.md", "S>"},
			} {
				out, _ := r.tri(strings.Fields(step[0])...).CombinedOutput()
				assert.Check(t, strings.Contains(string(out), step[1]), "tri %s: no %q in:\n%.3000s", step[0], step[1], out)
				wantNoPiece(t, value, "the output of tri "+step[0], string(out))
				wantNoPieceUnder(t, value, dir)
			}
			_, err := os.Stat(filepath.Join(dir, "cases", "s.tape"))
			assert.NilError(t, err)
		})
	}
}

func wantNoPieceUnder(t *testing.T, value, dir string) {
	t.Helper()
	assert.NilError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		wantNoPiece(t, value, path, path+"\n"+string(content))
		return err
	}))
}

func wantNoPiece(t *testing.T, value, where, text string) {
	t.Helper()
	for i := 0; i+8 <= len(value); i++ {
		if at := strings.Index(text, value[i:i+8]); at >= 0 {
			t.Fatalf("%s has %q of %q:\n%s", where, value[i:i+8], value, text[max(at-300, 0):min(at+100, len(text))])
		}
	}
}
