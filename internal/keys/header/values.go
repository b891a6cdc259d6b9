package header

import (
	"errors"
	"slices"

	"github.com/trigate/trigate/internal/lang/literal"
)

// Text reads a field that must be text.
func Text(f *literal.Field) (string, error) { return f.Value.Text, f.Check("text") }

// Word reads a text that, if it were empty, would silently mean that the key is not set.
func Word(f *literal.Field) (string, error) {
	t, err := Text(f)
	if err == nil && t == "" {
		err = f.Value.Pos.Errorf("`%s` is empty: fill it in, or remove the key", f.Name)
	}
	return t, err
}

// OneOf reads a text that must be one of the choices.
func OneOf[T ~string](f *literal.Field, choices ...T) (T, error) {
	choice, err := Text(f)
	if err == nil && !slices.Contains(choices, T(choice)) {
		err = f.Value.Pos.Errorf("`%s`: found %q, want one of %q", f.Name, choice, choices)
	}
	return T(choice), err
}

// TextsWhere reads a text[] whose elements must be valid; want describes those.
func TextsWhere(f *literal.Field, valid func(string) bool, want string) ([]string, error) {
	texts, err := f.Texts()
	for i, t := range texts {
		if !valid(t) {
			err = errors.Join(err, f.Value.Fields[i].Pos.Errorf("`%s`: found %q, want %s", f.Name, t, want))
		}
	}
	return texts, err
}

// Entries reads a chest[] with build, which gets each entry whose keys are all
// among those given, and of the type that is given for them.
func Entries[T any](f *literal.Field, keys []Typed, build func(entry *literal.Value) (T, error)) ([]T, error) {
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

// A Typed is a key of an entry, with its type.
type Typed struct{ Name, Type string }

func checkEntry(entry *literal.Value, keys []Typed) (err error) {
	for _, f := range entry.Fields {
		if i := slices.IndexFunc(keys, func(key Typed) bool { return key.Name == f.Name }); i >= 0 {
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

// Both returns the values of two keys that an entry of the list f must have.
func Both(f *literal.Field, entry *literal.Value, first, second string) (a, b *literal.Value, err error) {
	if entry.Field(first) == nil || entry.Field(second) == nil {
		return nil, nil, entry.Pos.Errorf("an entry of `%s` needs both `%s` and `%s`", f.Name, first, second)
	}
	return &entry.Field(first).Value, &entry.Field(second).Value, nil
}

// TextOf returns the text of an entry's key, or "" if it is not set.
func TextOf(entry *literal.Value, key string) string {
	if f := entry.Field(key); f != nil {
		return f.Value.Text
	}
	return ""
}
