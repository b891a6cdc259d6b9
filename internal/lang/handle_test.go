package lang_test

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"net/url"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/runtime/tri"
)

// A version has a text form that is not what it was parsed from.
type version struct{ original string }

func (version) MarshalText() ([]byte, error) { return []byte("1.2.0"), nil }

func (v *version) UnmarshalText(text []byte) error {
	v.original = string(text)
	return nil
}

type release struct {
	Version version
	Mirrors []*url.URL
}

func bindHandles(b *tri.Bindings) {
	b.Add("parse", url.Parse, false)
	b.Add("host", (*url.URL).Hostname, false)
	b.Add("number", big.NewInt, false)
	b.Add("version", func(s string) version { return version{s} }, false)
	b.Add("original", func(v version) string { return v.original }, false)
	b.Add("echo.release", echoOf[release], false)
	b.Add("echo.any", echoOf[any], false)
	b.Add("far.echo", echoOf[any], true)
	b.Add("far.url", func() any { return new(url.URL) }, true)
	b.Add("hook", func() func() { return func() {} }, false)
	b.Add("reader", strings.NewReader, false)
	b.Add("readAll", io.ReadAll, false)
	b.Add("is", errors.Is, false)
	b.Add("sprintf", fmt.Sprintf, false)
	b.Add("rows", func(rows ...[]int) int { return len(rows) }, false)
	b.Add("join", func(separator string, parts ...string) string { return strings.Join(parts, separator) }, false)
	b.Add("assert_match", func() string { return "bound" }, false)
	for _, sample := range []any{(*url.URL)(nil), (*big.Int)(nil), version{}, (func())(nil), (*io.Reader)(nil), (*strings.Reader)(nil)} {
		b.Handle(sample)
	}
}

func TestHandlesAndVariadicCalls(t *testing.T) {
	const u = `handle u = must(parse("//h")); `
	for _, tc := range []struct{ source, want string }{
		{`print(original(version("v1.2")))`, "v1.2"},
		{u + `chest r = echo.release({ version = version("v1"), mirrors = [u, none] }); print([original(r.version), host(r.mirrors[0]), text(r)])`,
			`["v1", "h", "{ version = handle(lang_test.version), mirrors = [handle(*url.URL), none] }"]`},
		{u + `print([echo.any(u) == u, echo.any([u]) == [u], [u].contains(u), u == none, version("a") == version("b")])`, "[true, true, true, false, false]"},
		{`handle u, _ = parse("%"); print([text(u == none), sprintf("%T", u)])`, `["true", "*url.URL"]`},
		{`print(must(readAll(reader("hi"))).text())`, "hi"},
		{`error e = error("x"); print([is(e, e), is(e, error("x")), is(echo.any([e])[0], e)])`, "[true, false, true]"},
		{`print(assert_match())`, "bound"},

		{`host(number(1))`, "fault [type] host: argument 1: found a handle of the Go type *big.Int, want *url.URL"},
		{`handle u, _ = parse("%"); readAll(u)`, "found a handle of the Go type *url.URL, want io.Reader"},
		{`original(none)`, "found none, want a handle of the Go type lang_test.version"},
		{`echo.release({ version = "v1" })`, `field ` + "`version`" + `: found "v1", want a handle`},
		{`join("", { h = number(1) }.h)`, "found handle(*big.Int), want text"},
		{u + `assert_ne(u, number(1))`, "fault [type] handle(*url.URL) and handle(*big.Int) are of different Go types"},
		{`assert_ne(hook(), hook())`, "fault [type] Go cannot compare two values of the type func()"},
		{`assert_eq(number(1), number(1))`, "assert_eq: got another handle(*big.Int) than the one wanted"},
		{`far.echo({ n = number(1) })`, "far.echo is an outside read, and a tape cannot keep a handle"},
		{`far.url()`, "a tape cannot keep"},
		{`_ = number(1) < number(2)`, "refused [T.operator]"},

		{`print([join("-"), join("-", "a"), join("-", "a", "b"), join("-", ["a", "b"]), join("-", [])])`, `["", "a", "a-b", "a-b", ""]`},
		{`chest c = { s = "a", l = ["a", "b"] }; print([join("-", c.s), join("-", c.l), sprintf("%v", c.s), sprintf("%v%v", c.l)])`, `["a", "a-b", "a", "ab"]`},
		{`print([sprintf("%d", 1), sprintf("%d %v", 1, [2]), sprintf("%d %d", [1, 2]), sprintf("%v", none)])`, `["1", "1 [2]", "1 2", "<nil>"]`},
		{`i64[] row = [1, 2, 3]; print([rows(row), rows([1, 2, 3]), rows(row, []), rows([row, row]), rows([[1], []]), rows([])])`, "[1, 1, 2, 2, 2, 0]"},
		{`join()`, "`join` takes at least 1 argument, found 0"},
		{`join("-", "a", 1)`, "found the number 1, want `text`"},
	} {
		exit, out, err := runBound(t.Context(), t, tc.source, bindHandles)
		if fails := !strings.Contains(tc.source, "print("); err != nil || fails != (exit != 0) || !fails && out != tc.want+"\n" || !strings.Contains(out, tc.want) {
			t.Errorf("%s\ngot exit %d, %v and\n%s\nwant %s", tc.source, exit, err, out, tc.want)
		}
	}
}

func TestBindSaysHowToDeclareAHandle(t *testing.T) {
	for want, bind := range map[string]func(*tri.Bindings){
		"declare b.Handle((*url.URL)(nil))":   func(b *tri.Bindings) { b.Add("f", url.Parse, false) },
		"declare b.Handle((*io.Reader)(nil))": func(b *tri.Bindings) { b.Add("f", io.MultiReader, false) },
		"declare b.Handle(strings.Builder{})": func(b *tri.Bindings) { b.Add("f", echoOf[strings.Builder], false) },
		"found nil, which has no type":        func(b *tri.Bindings) { b.Handle(nil) },
		"error has its own type in .tri":      func(b *tri.Bindings) { b.Handle((*error)(nil)) },
		"a tape cannot keep: bind the function with Func": func(b *tri.Bindings) {
			b.Handle((*url.URL)(nil))
			b.Add("f", url.Parse, true)
		},
	} {
		if _, _, err := runBound(t.Context(), t, `print(1)`, bind); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
