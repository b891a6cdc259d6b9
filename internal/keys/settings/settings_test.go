package settings_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/keys/settings"
)

var seven = int64(7)

// examples has, for each setting by its first name, a value, what that means, and a value that is refused.
var examples = map[string]struct {
	text string
	want settings.Values
	bad  string
}{
	"update":        {"1", settings.Values{Update: true}, "yes"},
	"gate.prune":    {"true", settings.Values{Prune: true}, "2"},
	"gate.record":   {"1", settings.Values{Record: true}, "all"},
	"gate.list":     {"1", settings.Values{List: true}, " "},
	"gate.keep":     {"1", settings.Values{Keep: true}, "failed"},
	"gate.pending":  {"out", settings.Values{PendingDir: "out"}, ""},
	"gate.coverdir": {"out", settings.Values{CoverDir: "out"}, ""},
	"gate.shard":    {"2/8", settings.Values{Shard: selection.Shard{Index: 2, Count: 8}}, "9/8"},
	"gate.profile":  {"deep", settings.Values{Deep: true}, "all"},
	"gate.timeout":  {"90s", settings.Values{Timeout: 90 * time.Second}, "-1s"},
	"gate.hold":     {"skip", settings.Values{SkipHolds: true}, "pass"},
	"jobs":          {"3", settings.Values{Parallel: 3}, "0"},
	"shuffle":       {"7", settings.Values{Shuffle: &seven}, "yes"},
}

func oneFlag(name, value string) settings.Flags {
	return func(asked string) (string, bool) { return value, asked == name && name != "" }
}

func clearVariables(t *testing.T) {
	t.Helper()
	for _, s := range settings.Table {
		if s.Variable != "" {
			t.Setenv(s.Variable, "")
			assert.NilError(t, os.Unsetenv(s.Variable))
		}
	}
}

func TestEveryWayOfGivingASettingMeansTheSame(t *testing.T) {
	for _, s := range settings.Table {
		name := s.GoFlag
		if name == "" {
			name = s.TriFlag
		}
		t.Run(name, func(t *testing.T) {
			clearVariables(t)
			example, ok := examples[name]
			assert.Assert(t, ok, "the setting has no example")
			check := func(source string, read func(text string) (settings.Values, error)) {
				t.Helper()
				got, err := read(example.text)
				assert.NilError(t, err)
				assert.DeepEqual(t, got, example.want)
				if example.bad != "" {
					_, err = read(example.bad)
					assert.ErrorContains(t, err, source+": found ")
				}
			}
			if s.TriFlag != "" {
				check("--"+s.TriFlag, func(text string) (settings.Values, error) {
					return settings.ForTriTest(oneFlag(s.TriFlag, text))
				})
			}
			if s.GoFlag == "" {
				return
			}
			check(s.Variable, func(text string) (settings.Values, error) {
				t.Setenv(s.Variable, text)
				return settings.ForGoTest(oneFlag("", ""))
			})
			t.Setenv(s.Variable, "the flag wins")
			check("-"+s.GoFlag, func(text string) (settings.Values, error) {
				return settings.ForGoTest(oneFlag(s.GoFlag, text))
			})
		})
	}
}

func TestOnlyThePendingVariableReachesTriTestAndALeaf(t *testing.T) {
	for _, s := range settings.Table {
		if s.Variable != "" {
			assert.Check(t, strings.HasPrefix(s.Variable, "GATE_"), "only that prefix is kept from child processes")
			t.Setenv(s.Variable, examples[s.GoFlag].text)
		}
	}
	got, err := settings.ForTriTest(oneFlag("", ""))
	assert.NilError(t, err)
	assert.DeepEqual(t, got, settings.Values{PendingDir: "out"})
	assert.DeepEqual(t, settings.HarmlessEnv(), []string{"GATE_PENDING=out"})
}

func TestWordsThatAreNoPlainValue(t *testing.T) {
	clearVariables(t)
	read := func(name, text string) settings.Values {
		t.Helper()
		v, err := settings.ForTriTest(oneFlag(name, text))
		assert.NilError(t, err)
		return v
	}
	assert.Check(t, read("timeout", "0").Timeout < 0)
	assert.Check(t, read("shuffle", "on").Shuffle != nil)
	assert.Check(t, read("shuffle", "off").Shuffle == nil)
}

func TestTheManualHasEverySetting(t *testing.T) {
	has := func(page, name string) {
		t.Helper()
		text, err := os.ReadFile("../../../" + page)
		assert.NilError(t, err)
		assert.Check(t, strings.Contains(string(text), name), "%s does not have %s", page, name)
	}
	for _, s := range settings.Table {
		if s.TriFlag != "" {
			has("docs/testing/tri.md", "`--"+s.TriFlag)
		}
		if s.GoFlag != "" {
			has("docs/testing/go-test.md", "| `-"+s.GoFlag)
			has("docs/testing/go-test.md", "| `"+s.Variable+"=")
			has("gatetest/gatetest.go", s.Variable)
		}
	}
}
