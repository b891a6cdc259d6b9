package lang_test

import (
	"errors"
	"fmt"
	"math/big"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/gatetest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func bigOf(digits string) *big.Int {
	n, _ := new(big.Int).SetString(digits, 10)
	return n
}

func isURLError(err error) bool { return errors.As(err, new(*url.Error)) }

func bindStandardLibrary(b *gatetest.Bindings) {
	for name, fn := range map[string]any{
		"url.parse": url.Parse, "url.string": (*url.URL).String, "url.hostname": (*url.URL).Hostname,
		"url.query": (*url.URL).Query, "url.escapedPath": (*url.URL).EscapedPath, "url.redacted": (*url.URL).Redacted,
		"url.resolve": (*url.URL).ResolveReference, "url.joinPath": (*url.URL).JoinPath, "url.isError": isURLError,
		"url.user": func(u *url.URL) *url.Userinfo { return u.User }, "url.username": (*url.Userinfo).Username,

		"path.match": path.Match, "path.join": path.Join, "path.errBadPattern": func() error { return path.ErrBadPattern },
		"errors.is": errors.Is, "errors.join": errors.Join, "errors.unwrap": errors.Unwrap,
		"fmt.errorf": fmt.Errorf, "fmt.sprint": fmt.Sprint, "fmt.string": fmt.Stringer.String,

		"time.zone": time.FixedZone, "time.parse": time.ParseInLocation, "time.format": time.Time.Format,
		"time.utc": time.Time.UTC, "time.equal": time.Time.Equal, "time.add": time.Time.Add, "time.sub": time.Time.Sub,
		"time.location": time.Time.Location, "time.hour": time.Time.Hour,

		"big.of": bigOf, "big.add": (*big.Int).Add, "big.exp": (*big.Int).Exp, "big.cmp": (*big.Int).Cmp,
		"big.bytes": (*big.Int).Bytes, "big.inverse": (*big.Int).ModInverse, "big.rat": big.NewRat,
		"big.float": big.NewFloat, "big.setPrec": (*big.Float).SetPrec, "big.prec": (*big.Float).Prec,
	} {
		b.Func(name, fn)
	}
	for _, sample := range []any{
		(*url.URL)(nil), (*url.Userinfo)(nil), time.Time{}, (*time.Location)(nil),
		(*big.Int)(nil), (*big.Rat)(nil), (*big.Float)(nil), (*fmt.Stringer)(nil),
	} {
		b.Handle(sample)
	}
}

// Each claim is made in .tri and in Go, and the two verdicts must agree.
func TestClaimsAgreeWithGo(t *testing.T) {
	const prelude = `handle u = must(url.parse("https://me:pw@Example.com:8080/a%2Fb/c?x=1&x=2"))
handle cet = time.zone("CET", 3600)
handle noon = must(time.parse("15:04", "12:00", cet))
handle n = big.of("18446744073709551616")
_, error bad = path.match("[", "a")
assert_err(bad)
error unparsed() { _, error err = url.parse("%zz"); return err }
`
	u := must(url.Parse("https://me:pw@Example.com:8080/a%2Fb/c?x=1&x=2"))
	cet := time.FixedZone("CET", 3600)
	noon := must(time.ParseInLocation("15:04", "12:00", cet))
	n := func() *big.Int { return bigOf("18446744073709551616") }
	bad, unparsed := errOf(path.Match("[", "a")), errOf(url.Parse("%zz")) //nolint:staticcheck // it is meant to fail
	sum := n()
	claims := map[string]bool{
		`url.string(u) == "https://me:pw@Example.com:8080/a%2Fb/c?x=1&x=2"`: u.String() == "https://me:pw@Example.com:8080/a%2Fb/c?x=1&x=2",
		`url.hostname(u) == "example.com"`:                                  u.Hostname() == "example.com",
		`url.escapedPath(u) == "/a/b/c"`:                                    u.EscapedPath() == "/a/b/c",
		`url.query(u).x == ["1", "2"]`:                                      fmt.Sprint(u.Query()["x"]) == "[1 2]",
		`url.redacted(u).contains("pw")`:                                    strings.Contains(u.Redacted(), "pw"),
		`url.username(url.user(u)) == "me"`:                                 u.User.Username() == "me",
		`url.user(must(url.parse("/x"))) == none`:                           must(url.Parse("/x")).User == nil,
		`u == must(url.parse(url.string(u)))`:                               u == must(url.Parse(u.String())),
		`url.escapedPath(url.joinPath(u, "..", "d")) == "/a%2Fb/d"`:         u.JoinPath("..", "d").EscapedPath() == "/a%2Fb/d",
		`url.user(url.resolve(u, must(url.parse("x")))) == url.user(u)`:     u.ResolveReference(must(url.Parse("x"))).User == u.User,
		`url.isError(unparsed())`:                                           isURLError(unparsed),
		`url.isError(errors.unwrap(unparsed()))`:                            isURLError(errors.Unwrap(unparsed)),

		`errors.is(bad, path.errBadPattern())`:                              errors.Is(bad, path.ErrBadPattern),
		`!errors.is(bad, path.errBadPattern())`:                             !errors.Is(bad, path.ErrBadPattern),
		`errors.is(bad, error(bad.message()))`:                              errors.Is(bad, errors.New(bad.Error())),
		`errors.is(fmt.errorf("in: %w", bad), path.errBadPattern())`:        errors.Is(fmt.Errorf("in: %w", bad), path.ErrBadPattern),
		`errors.is(fmt.errorf("in: %v", bad), path.errBadPattern())`:        errors.Is(fmt.Errorf("in: %s", bad.Error()), path.ErrBadPattern),
		`errors.is(errors.join(none, { e = bad }.e), path.errBadPattern())`: errors.Is(errors.Join(nil, bad), path.ErrBadPattern),
		`must(path.match("*.go", "a/b.go"))`:                                must(path.Match("*.go", "a/b.go")),
		`path.join("a", "..", "b") == "b"`:                                  path.Join("a", "..", "b") == "b",
		`path.join() == "."`:                                                path.Join() == ".",

		`time.format(noon, "15:04 MST") == "12:00 CET"`: noon.Format("15:04 MST") == "12:00 CET",
		`time.format(noon, "MST") == "UTC"`:             noon.Format("MST") == "UTC",
		`time.location(time.add(noon, 1h)) == cet`:      noon.Add(time.Hour).Location() == cet,
		`time.equal(noon, time.utc(noon))`:              noon.Equal(noon.UTC()),
		`noon == time.utc(noon)`:                        noon == noon.UTC(),  //nolint:staticcheck // == is the claim
		`noon == time.add(noon, 0s)`:                    noon == noon.Add(0), //nolint:staticcheck // likewise
		`time.hour(time.utc(noon)) == 12`:               noon.UTC().Hour() == 12,
		`time.sub(time.add(noon, 90m), noon) == 1h30m`:  noon.Add(90*time.Minute).Sub(noon) == 90*time.Minute,

		`big.cmp(big.exp(big.of("0"), big.of("2"), big.of("64"), none), n) == 0`: new(big.Int).Exp(big.NewInt(2), big.NewInt(64), nil).Cmp(n()) == 0,
		`big.add(n, n, n) == n && fmt.sprint(n) == "36893488147419103232"`:       sum.Add(sum, sum) == sum && fmt.Sprint(sum) == "36893488147419103232",
		`n == big.of("18446744073709551616")`:                                    n() == bigOf("18446744073709551616"),
		`big.bytes(n).count() == 8`:                                              len(n().Bytes()) == 8,
		`big.inverse(n, big.of("2"), big.of("4")) == none`:                       n().ModInverse(big.NewInt(2), big.NewInt(4)) == nil,
		`fmt.string(big.rat(2, 4)) == "1/2"`:                                     big.NewRat(2, 4).String() == "1/2",
		`big.prec(big.setPrec(big.float(0.1), 10)) == 64`:                        big.NewFloat(0.1).SetPrec(10).Prec() == 64,
	}
	var files []string
	verdicts := map[bool]int{}
	for claim, inGo := range claims {
		source := fmt.Sprintf("%sbool main() { return assert_eq(%s, %t, %s) }", prelude, claim, inGo, strconv.Quote(claim))
		files = append(files, fmt.Sprint(len(files), "_test.tri"), source)
		verdicts[inGo]++
	}
	if min(verdicts[true], verdicts[false]) < 15 {
		t.Errorf("the claims are too one-sided: %v", verdicts)
	}
	gatetest.Run(t, gatetest.Suite{Dir: writeFiles(t, files...), Runtime: gatetest.Tri{Bind: bindStandardLibrary}})
}
