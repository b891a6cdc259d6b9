package header

import (
	"cmp"
	"slices"

	"github.com/trigate/trigate/internal/keys/expect"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

func readExpect(x *Extra, f *literal.Field) error {
	keys := []Typed{{"pattern", "text"}, {"text", "text"}, {"in", "text"}, {"exit", "u32"}, {"partial", "bool"}}
	rules, err := Entries(f, keys, expectRule)
	for _, rule := range rules {
		if rule != nil {
			rule.Path = x.Path
		}
	}
	x.Expect = slices.Concat(x.under().Expect, rules)
	return err
}

func expectRule(entry *literal.Value) (_ *expect.Rule, err error) {
	source := entry.Field("pattern")
	if source == nil {
		return nil, entry.Pos.Errorf("an entry of `expect` needs a `pattern`")
	}
	rule := &expect.Rule{Pos: entry.Pos}
	if rule.Pattern, err = compile("expect", &source.Value); err != nil {
		return nil, err
	}
	if exit := entry.Field("exit"); exit != nil {
		rule.Exit, rule.HasExit = int(exit.Value.Bits), true
	}
	in, partial := entry.Field("in"), entry.Field("partial")
	if in != nil {
		if rule.In, err = OneOf(in, expect.Stdout, expect.Stderr); err != nil {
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
		return nil, source.Value.Pos.Errorf("`expect`: the pattern has no group, so nothing is expected: put the text in parentheses, or set `text`")
	}
	rule.In = cmp.Or(rule.In, expect.Stdout)
	return rule, nil
}
