package engine

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestHeadersLieUnderAFilesOwnInTheirOrder(t *testing.T) {
	f := newSuite(t, "x.tri", "", "d/y.tri", "", "d/z.tri", `#{ env = { V = "own" } }`, "e/y.tri", "")
	f.Headers = []Header{
		{Text: `args = ["env:V", "out:\n"], env = { V = "all" }`},
		{Match: []string{"d/*", "e/*"}, Text: `env = { V = "some" }`},
		{Match: []string{"e/*"}, Text: `env = { V = "last" }`},
	}
	f.Update = true
	f.run()
	for name, want := range map[string]string{"x": "all", "d/y": "some", "d/z": "own", "e/y": "last"} {
		assert.Equal(t, f.read(name+".expected"), printed(want), name)
	}
}

func TestASlipInTheHeadersStopsTheSuite(t *testing.T) {
	const unused = "expect = [{ pattern = `nowhere (.*)` }]"
	for want, h := range map[string]Header{
		"Suite.Headers[1]:1:1: unknown key":                 {Text: "nonsense = 1"},
		`Suite.Headers[1]: "[" is not a valid glob`:         {Match: []string{"["}},
		`Suite.Headers[1]: "*.txt" matches no case file`:    {Match: []string{"*.txt"}, Text: unused},
		`Suite.Headers[1]: "gone.*" matches no case file`:   {Match: []string{"*.tri", "gone.*"}},
		"this rule of `expect` matches in no file of the s": {Text: unused},
	} {
		f := newSuite(t, "x_test.tri", "", "notes.txt", "", "gone.expected", "exit=0\n")
		f.Headers = []Header{{}, h}
		err := f.refusal()
		assert.ErrorContains(t, err, want)
		assert.Assert(t, !strings.Contains(err.Error(), "\n"), "one slip is one error: %v", err)
	}
	f := newSuite(t, "x_test.tri", "")
	f.Headers, f.HeadersName = []Header{{Text: "nonsense = 1"}}, "options"
	assert.ErrorContains(t, f.refusal(), "options[0]:1:1")
}

func TestHeadersMayBeForFilesThatAreNotSelected(t *testing.T) {
	f := newSuite(t, "broken.tri", "#{", "x_test.tri", "", "y_test.tri", "# tells no", "z/z_test.tri", "# says yes")
	f.File = "x_test.tri"
	f.Headers = []Header{{Match: []string{"z/*", "x*"}, Text: "expect = [{ pattern = `says (.*)` }]"}}
	f.reports("x_test.tri=pass")

	// The file in which this rule would match does not have it.
	f.Headers[0].Text = "expect = [{ pattern = `tells (.*)` }]"
	assert.ErrorContains(t, f.refusal(), "matches in no file")
}
