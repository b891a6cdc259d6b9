package keys

import (
	"cmp"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

func readExpect(path string, f *literal.Field) ([]*expect.Rule, error) {
	keys := []typed{{"pattern", "text"}, {"text", "text"}, {"in", "text"}, {"exit", "u32"}, {"partial", "bool"}}
	return readEntries(f, keys, func(entry *literal.Value) (*expect.Rule, error) { return expectRule(path, entry) })
}

func expectRule(path string, entry *literal.Value) (_ *expect.Rule, err error) {
	source := entry.Field("pattern")
	if source == nil {
		return nil, entry.Pos.Errorf("an entry of `expect` needs a `pattern`")
	}
	rule := &expect.Rule{Path: path, Pos: entry.Pos}
	if rule.Pattern, err = compile("expect", &source.Value); err != nil {
		return nil, err
	}
	if exit := entry.Field("exit"); exit != nil {
		rule.Exit, rule.HasExit = int(exit.Value.Bits), true
	}
	in, partial := entry.Field("in"), entry.Field("partial")
	if in != nil {
		if rule.In, err = oneOf(expect.Stdout, expect.Stderr)(in); err != nil {
			return nil, err
		}
	}
	rule.Partial = partial != nil && partial.Value.Bits == 1

	switch text := entry.Field("text"); {
	case text != nil:
		rule.Text = text.Value.Text
		if err := normalize.CheckTemplate(rule.Pattern, rule.Text); err != nil {
			return nil, text.Value.Pos.Errorf("`text`: %v", err)
		}
	case rule.Pattern.NumSubexp() > 0:
		rule.Text = "${1}"
	case rule.HasExit && in == nil && partial == nil:
		return rule, nil // it expects the status alone
	default:
		return nil, source.Value.Pos.Errorf("`expect`: the pattern has no group, so nothing is expected: " +
			"put the text in parentheses, or set `text`")
	}
	rule.In = cmp.Or(rule.In, expect.Stdout)
	return rule, nil
}
