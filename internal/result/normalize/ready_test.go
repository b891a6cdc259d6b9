package normalize

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/transcript"
)

// checkRule takes what a rule makes of each text; "" stands for the text itself.
func checkRule(t *testing.T, rule Rule, results map[string]string) {
	t.Helper()
	for text, want := range results {
		if want == "" {
			want = text
		}
		assert.Check(t, Rules{rule}.Apply(text) == want, "%q became %q", text, Rules{rule}.Apply(text))
	}
}

func TestTemporaryNames(t *testing.T) {
	rule, _ := Ready("temp")
	checkRule(t, rule, map[string]string{
		"$WORK/.tmp/edit123456789/a $WORK/.tmp/edit123456789/b": "$WORK/.tmp/edit<TEMP1>/a $WORK/.tmp/edit<TEMP1>/b",
		"<$TMPDIR>/4012345678.run.sh /tmp/x2-98765.go":          "<$TMPDIR>/<TEMP1>.run.sh /tmp/x2-<TEMP2>.go",
		`C:\\Temp\\go-build55555\\b001`:                         `C:\\Temp\\go-build<TEMP1>\\b001`,
		"/tmp/tmp.4IVYnonO5o /tmp/tmp8cm0_x85/a":                "/tmp/tmp.<TEMP1> /tmp/tmp<TEMP2>/a",
		"/tmp/file1 /tmp/a/123456 /home/x123456 size 123456":    "",
		"/tmp/123456789012":                                     "",
	})
}

func TestGitObjectIDs(t *testing.T) {
	rule, _ := Ready("git")
	const long = "1234567890abcdef1234567890abcdef12345678"
	checkRule(t, rule, map[string]string{
		"[main (root-commit) 1234567] Add\ncommit " + long: "[main (root-commit) <GIT1>] Add\ncommit <GIT1>",
		"   abcdef0..1234567  main -> main\n" + long:       "   <GIT1>..<GIT2>  main -> main\n<GIT2>",
		"index 0000000..e69de29 100644":                    "index 0000000..<GIT1> 100644",
		"HEAD is now at defaced x":                         "HEAD is now at <GIT1> x",
		"1234567 bytes, defaced, " + long + long[:24]:      "",
		strings.Repeat("0", 40):                            "",
	})
}

func TestGoroot(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Skip("needs go")
	}
	root := strings.TrimSpace(string(out))
	rule, _ := Ready("goroot")
	checkRule(t, rule, map[string]string{"at " + filepath.Join(root, "src"): "at " + filepath.Join("$GOROOT", "src")})
	assert.Assert(t, NamesGoroot(&transcript.Run{Stderr: root}) && !NamesGoroot(&transcript.Run{Stdout: "go"}))
}

func TestRound(t *testing.T) {
	rule, err := Round(6)
	assert.NilError(t, err)
	checkRule(t, rule, map[string]string{
		"0.30000000000000004 -2.9999999999 3.14159265.": "0.3 -3 3.14159.",
		"9.99999999e-05 0.0001 1e-04":                   "0.0001 0.0001 0.0001",
		"1234567.89 6.02214076E+23 1.23456789e-9":       "1234570 6.02214e+23 1.23457e-09",
		"x=1.23456789ms [0.000]":                        "x=1.23457ms [0]",
		"123456789 v1.2500 10.0.0.100 12:00:01.1234567": "",
		"1e+06 1.0000001e+06 999999.9999":               "1000000 1000000 1000000",
		"0a1b2c3d-123e-412e-8a16-446655440000":          "",
		"1.5e999 1.5e-999 1e5":                          "",
	})
	for _, digits := range []int64{0, -1, 16} {
		_, err := Round(digits)
		assert.ErrorContains(t, err, "want from 1 to 15")
	}
}
