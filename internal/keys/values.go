package keys

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/lang/literal"
)

func readText(f *literal.Field) (string, error) { return f.Value.Text, f.Check("text") }

func readBool(f *literal.Field) (bool, error) { return f.Value.Bits == 1, f.Check("bool") }

// readWord reads a text that, if it were empty, would silently mean that the key is not set.
func readWord(f *literal.Field) (string, error) {
	t, err := readText(f)
	if err == nil && t == "" {
		err = f.Value.Pos.Errorf("`%s` is empty: fill it in, or remove the key", f.Name)
	}
	return t, err
}

// oneOf returns the reader of a text that must be one of the choices.
func oneOf[T ~string](choices ...T) func(*literal.Field) (T, error) {
	return func(f *literal.Field) (T, error) {
		choice, err := readText(f)
		if err == nil && !slices.Contains(choices, T(choice)) {
			err = f.Value.Pos.Errorf("`%s`: found %q, want one of %q", f.Name, choice, choices)
		}
		return T(choice), err
	}
}

// positive returns the reader of a number above zero, of that type of the language.
func positive[T ~int64](typ string) func(*literal.Field) (T, error) {
	return func(f *literal.Field) (T, error) {
		n, err := f.Positive(typ)
		return T(n), err
	}
}

func readSplit(f *literal.Field) (int, error) {
	level, err := f.Positive("u8")
	if err == nil && level > 6 {
		err = f.Value.Pos.Errorf("`split`: found %d, want a heading's level, from 1 to 6", level)
	}
	return int(level), err
}

// An Exchange is a text to wait for on a terminal, and what to type then.
type Exchange struct{ Expect, Send string }

func readTerminal(f *literal.Field) ([]Exchange, error) {
	keys := []typed{{"expect", "text"}, {"send", "text"}}
	return readEntries(f, keys, func(entry *literal.Value) (Exchange, error) {
		if len(entry.Fields) == 0 {
			return Exchange{}, entry.Pos.Errorf("an entry of `terminal` needs `expect`, `send` or both")
		}
		return Exchange{textOf(entry, "expect"), textOf(entry, "send")}, nil
	})
}

// textsWhere reads a text[] whose elements must be valid; want describes those.
func textsWhere(f *literal.Field, valid func(string) bool, want string) ([]string, error) {
	texts, err := f.Texts()
	for i, t := range texts {
		if !valid(t) {
			err = errors.Join(err, f.Value.Fields[i].Pos.Errorf("`%s`: found %q, want %s", f.Name, t, want))
		}
	}
	return texts, err
}

// readEntries reads a chest[] with build, which gets each entry whose keys are all
// among those given, and of the type that is given for them.
func readEntries[T any](f *literal.Field, keys []typed, build func(entry *literal.Value) (T, error)) ([]T, error) {
	if err := f.Check("chest[]"); err != nil {
		return nil, err
	}
	list := make([]T, len(f.Value.Fields))
	var errs []error
	for i := range list {
		entry := &f.Value.Fields[i].Value
		err := checkEntry(entry, keys)
		if err == nil {
			list[i], err = build(entry)
		}
		errs = append(errs, err)
	}
	return list, errors.Join(errs...)
}

// A typed is a key of an entry, with its type.
type typed struct{ Name, Type string }

func checkEntry(entry *literal.Value, keys []typed) (err error) {
	for _, f := range entry.Fields {
		if i := slices.IndexFunc(keys, func(key typed) bool { return key.Name == f.Name }); i >= 0 {
			err = errors.Join(err, f.Check(keys[i].Type))
			continue
		}
		var names []string
		for _, key := range keys {
			names = append(names, key.Name)
		}
		err = errors.Join(err, f.Unknown(names))
	}
	return err
}

// textOf returns the text of an entry's key, or "" if it is not set.
func textOf(entry *literal.Value, key string) string {
	if f := entry.Field(key); f != nil {
		return f.Value.Text
	}
	return ""
}
