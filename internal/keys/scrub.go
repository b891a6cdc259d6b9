package keys

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/normalize"
)

// readScrub reads the one list whose entries may be texts or chests.
func readScrub(f *literal.Field) (normalize.Rules, error) {
	if f.Value.Kind != literal.Array {
		return nil, f.Check("chest[]")
	}
	rules := make(normalize.Rules, len(f.Value.Fields))
	var errs []error
	for i := range rules {
		var err error
		rules[i], err = scrubRule(&f.Value.Fields[i].Value)
		errs = append(errs, err)
	}
	return rules, errors.Join(errs...)
}

func scrubRule(entry *literal.Value) (rule normalize.Rule, err error) {
	if entry.Kind == literal.Text {
		rule, ok := normalize.Ready(entry.Text)
		if !ok {
			err = unknownWord("scrub", entry, normalize.ReadyNames())
		}
		return rule, err
	}
	if entry.Kind != literal.Chest {
		const want = "a chest or the name of a ready-made rule"
		return rule, entry.Pos.Errorf("`scrub`: found %s, want %s", entry.Describe(), want)
	}
	keys := []typed{{"pattern", "text"}, {"with", "text"}, {"replace", "text"}, {"number", "text"}, {"round", "i64"}}
	if err := checkEntry(entry, keys); err != nil {
		return rule, err
	}
	if digits := entry.Field("round"); digits != nil {
		return roundRule(entry, &digits.Value)
	}
	source := entry.Field("pattern")
	if source == nil || len(entry.Fields) != 2 {
		return rule, entry.Pos.Errorf("an entry of `scrub` needs `pattern`, and one of `with`, `replace` and `number`")
	}
	pattern, err := compile("scrub", &source.Value)
	if err != nil {
		return rule, err
	}
	how := &entry.Fields[slices.IndexFunc(entry.Fields, func(f literal.Field) bool { return f.Name != "pattern" })]
	switch how.Name {
	case "with":
		rule = normalize.Literal(pattern, how.Value.Text)
	case "replace":
		rule, err = normalize.Template(pattern, how.Value.Text)
	default:
		rule, err = normalize.Numbered(pattern, how.Value.Text)
	}
	if err != nil {
		err = how.Value.Pos.Errorf("`%s`: %v", how.Name, err)
	}
	return rule, err
}

func roundRule(entry, digits *literal.Value) (normalize.Rule, error) {
	if len(entry.Fields) != 1 {
		return normalize.Rule{}, entry.Pos.Errorf("`round` stands alone in its entry of `scrub`")
	}
	rule, err := normalize.Round(digits.Int64())
	if err != nil {
		err = digits.Pos.Errorf("`round`: %v", err)
	}
	return rule, err
}

func compile(key string, source *literal.Value) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source.Text)
	if err != nil {
		return nil, source.Pos.Errorf("`%s`: %v", key, err)
	}
	return pattern, nil
}

func unknownWord(key string, word *literal.Value, known []string) error {
	if near := literal.Nearest(word.Text, known); near != "" {
		return word.Pos.Errorf("`%s`: found %q: did you mean %q?", key, word.Text, near)
	}
	return word.Pos.Errorf("`%s`: found %q, want one of %q", key, word.Text, known)
}

func readNormalize(f *literal.Field) (modes normalize.Modes, _ error) {
	names, err := f.Texts()
	for i, name := range names {
		if bit := slices.Index(normalize.ModeNames, name); bit >= 0 {
			modes |= 1 << bit
		} else {
			err = errors.Join(err, unknownWord(f.Name, &f.Value.Fields[i].Value, normalize.ModeNames))
		}
	}
	return modes, err
}

func readSecrets(f *literal.Field) ([]string, error) {
	// The message must not repeat the entry, which may be NAME=value.
	names, err := f.Texts()
	for i, name := range names {
		if name == "" || strings.ContainsAny(name, "=$\x00") {
			at := f.Value.Fields[i].Pos
			err = errors.Join(err, at.Errorf("`secrets` takes the names of variables, without `$` or a value"))
		}
	}
	return names, err
}
