package script

import (
	"strings"
	"testing"
)

// The files in testdata never change: they are what users have stored.
func TestStoredSampleOfVersion2(t *testing.T) {
	script, expected := sample(t, "v2.txtar"), sample(t, "v2.expected")
	s := newSandbox(t, "v2.txtar", script, "v2.expected", expected)
	s.run(0, "output")

	// It comes about when a use is added before the others.
	s.write("new.txtar", strings.TrimPrefix(script, "env WORD=first\ntool env=WORD\n"))
	s.run(0, "output -update", "only the status is recorded of 4 commands in 2 scripts",
		"script.Header{Text: `scrub = [\"port\"]`}")
	s.write("new.txtar", script)
	s.run(1, "output", "first", "!second", "!third")
	s.run(0, "output -update")
	s.has("new.expected", expected)

	s.write("v2.txtar", strings.NewReplacer("first", "second", "second", "first").Replace(script))
	s.run(1, "output", "-first\n", "+second\n")
}

func TestTheProposedRuleBringsTheOutputBack(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool port\ntool pid $VALUE")
	s.run(0, "output -update")
	s.run(1, "output VALUE=exit=1")
	s.write("suite.keys", `scrub = ["port"]`)
	s.run(1, "output", "+at 127.0.0.1:<PORT1>")
	s.run(0, "output -update", "of 1 command in 1 script", "!script.Header")
	s.has("x.expected", "-- case tool port --\nexit=0\n-- stdout --\nat 127.0.0.1:<PORT1>\n"+
		"-- case tool pid $VALUE # output varies --\nexit=0\n")
}

func TestThePresentTimeIsNotRecorded(t *testing.T) {
	s := newSandbox(t, "x.txt", "tool now\ntool")
	s.run(0, "output -update", `scrub = ["time"]`)
	s.has("x.expected", "-- case tool now # output varies: scrub = [\"time\"] --\nexit=0\n-- case tool --\nexit=0\n")
}

func TestRecordedOutputIsNeverGivenUp(t *testing.T) {
	for name, c := range map[string]struct{ before, after string }{
		"output":    {"tool out=a $VALUE", "tool out=a $VALUE"},
		"no output": {"tool $VALUE", "tool $VALUE"},
		"reworded":  {"tool out=a $VALUE", "exec tool out=a $VALUE"},
		"repeated":  {"tool out=a $VALUE", "tool out=a $VALUE\nenv VALUE=\ntool out=a $VALUE"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, "x.txt", c.before)
			s.run(0, "output -update")
			recorded := s.read("x.expected")
			s.write("x.txt", c.after)
			s.run(1, "output -update VALUE=port", "two runs differ", "script.Header{Text: `scrub = [\"port\"]`}")
			s.has("x.expected", recorded)
		})
	}
}

func TestAUseThatComesOrGoesChangesNoOtherBlock(t *testing.T) {
	script := func(words string) (text string) {
		for word := range strings.FieldsSeq(words) {
			text += "env WORD=" + word + "\ntool env=WORD\n"
		}
		return text
	}
	blocks := func(text string) []string { return strings.Split(text, "-- case ")[1:] }
	s := newSandbox(t, "x.txt", script("a b c"))
	s.run(0, "output -update")
	for _, words := range []string{"a c", "a x c", "y a x c", "y a x c z", "a x c z", "a x x c z"} {
		before := s.read("x.expected")
		s.write("x.txt", script(words))
		s.run(1, "output", "in 1 group")
		s.run(0, "output -update")
		s.run(0, "output")
		shorter, longer := before, s.read("x.expected")
		if len(shorter) > len(longer) {
			shorter, longer = longer, shorter
		}
		for _, block := range blocks(shorter) {
			if !strings.Contains(longer, "-- case "+block) {
				t.Errorf("%s: the block %q has changed:\n%s", words, block, s.read("x.expected"))
			}
		}
	}
}
