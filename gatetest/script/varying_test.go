package script

import (
	"fmt"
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

func TestAMarkDoesNotPassToAnotherUse(t *testing.T) {
	const varies, steady = "env DO=pid\ntool $DO\n", "env DO=out=a\ntool $DO\n"
	for name, c := range map[string]struct{ before, after, kept string }{
		"the same":      {varies + steady, steady, "a"},
		"among several": {varies + varies + steady, varies + steady, "a"},
		"changed":       {varies + steady, "env DO=out=b\ntool $DO\n", "b"},
		"moved":         {varies + "tool\n" + steady, steady + "tool\n", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t, "x.txt", c.before)
			s.run(0, "output -update")
			s.write("x.txt", c.after)
			s.run(0, "output -update")
			s.run(0, "output")
			if got := s.read("x.expected"); !strings.Contains(got, "-- stdout --\n"+c.kept+"\n") {
				t.Errorf("the output is given up:\n%s", got)
			}
		})
	}
}

func TestOutputThatNowVariesTakesNoOtherUsesMark(t *testing.T) {
	const varies, other = "env DO=pid\ntool out=a $DO\n", "env DO=$VALUE\ntool out=a $DO\n"
	s := newSandbox(t, "x.txt", varies+"tool\n"+other)
	s.run(0, "output -update")
	recorded := s.read("x.expected")
	s.write("x.txt", other+"tool\n")
	s.run(1, "output -update VALUE=pid", "two runs differ")
	s.has("x.expected", recorded)
}

func TestAMarkExcusesNoCrash(t *testing.T) {
	const traceback = "Traceback (most recent call last):\n  File \"x\", line 1, in <module>"
	for name, script := range map[string]string{
		"foreground": "! tool pid $DO exit=1", "background": "! tool pid $DO exit=1 &\nwait",
	} {
		t.Run(name, func(t *testing.T) {
			header := func(value string) string { return fmt.Sprintf("# #{ env = { DO = %q } }\n", value) }
			s := newSandbox(t, "x.txt", header("err=refused")+script)
			s.run(0, "output -update", "only the status")
			recorded := s.read("x.expected")
			s.write("x.txt", header("err="+traceback)+script)
			s.run(1, "output", "uncaught Python exception")
			s.run(1, "output -update", "uncaught Python exception")
			s.has("x.expected", recorded)
		})
	}
}

func TestFromStatusesToOutput(t *testing.T) {
	s := newSandbox(t, "steady.txt", "tool out=a", "varies.txt", "tool pid")
	s.run(0, "statuses -update")
	s.run(1, "output -update", "two runs differ")
	s.has("steady.expected", "-- case tool out=a --\nexit=0\n-- stdout --\na\n")
	s.has("varies.expected", "-- case tool pid --\nexit=0\n")
}

func TestRoundInAHeader(t *testing.T) {
	s := newSandbox(t, "x.txt", "# #{ scrub = [{ round = 6 }, \"uuid\"] }\n"+
		"env ID=0a1b2c3d-1111-412e-8a16-446655440000\ntool env=VALUE env=ID")
	s.run(0, "output -update VALUE=3.14159265")
	s.has("x.expected", "-- case tool env=VALUE env=ID --\nexit=0\n-- stdout --\n3.14159\n<UUID1>\n")
	s.run(0, "output VALUE=3.1415901")
	s.run(1, "output VALUE=3.14158", "+3.14158")

	s.write("x.txt", "# #{ scrub = [{ round = 0 }] }\ntool")
	s.write("y.txt", "# #{ scrub = [{ round = 6, with = \"N\" }] }\ntool")
	s.run(1, "output", "`round`: found 0, want from 1 to 15", "`round` stands alone")
}
