package interp_test

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/result/verdict"
)

type outside func(*interp.Read) (interp.Answer, error)

func (o outside) Answer(r *interp.Read) (interp.Answer, error) { return o(r) }

// echoHost has local.echo and far.echo, which give back their field. The second is an outside read.
type echoHost struct{}

func (echoHost) IsOutside(name string) bool { return name == "far.echo" }

func (echoHost) Call(_ context.Context, _ string, args []interp.Datum) (interp.Answer, error) {
	return interp.Answer{Values: args}, nil
}

func run(t *testing.T, source string, in interp.Input) (output string, result interp.Result, err error) {
	t.Helper()
	field := []check.Type{check.Dynamic.Type()}
	echo := &check.Signature{Params: field, Results: field}
	checked, refusals := check.Check(syntax.Parse(&diag.Source{Name: "x.tri", Text: source}), check.Config{
		Load:     func([]string) (*syntax.File, error) { return nil, nil }, //nolint:nilnil // there are no modules
		Bindings: map[string]*check.Signature{"local.echo": echo, "far.echo": echo},
	})
	if checked == nil {
		t.Fatal(diag.Report(refusals))
	}
	var out strings.Builder
	in.Stdout, in.Stderr, in.Host = &out, &out, echoHost{}
	result, err = interp.Compile(checked, nil).Run(t.Context(), &in)
	return out.String(), result, err
}

func TestEveryOutsideReadCanBeKeptAndGivenBack(t *testing.T) {
	const source = `print([text(clock.now()), text(random.below(1 << 62)), env.get("V")])
text line, error err = stdin.line()
text rest, _ = stdin.read()
text file, _ = fs.read("f")
store.put(line, rest + file)
_, err = stdin.line()
print(local.echo(err))
print(far.echo({ u64 most = (1 << 64) - 1, bytes = "\xff", loose = [-1, 2.5, [3]], u8[] words = [1], text[] list = [file] }))`
	type entry struct {
		Name   string
		Args   []interp.Datum
		State  interp.Digest
		Answer interp.Answer
	}
	var tape []entry
	var names []string
	recorded, first, err := run(t, source, interp.Input{
		Env: []string{"V=old", "V=new"}, Stdin: strings.NewReader("one\ntwo"),
		Open: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("content")), nil },
		Outside: outside(func(r *interp.Read) (interp.Answer, error) {
			answer, err := r.Live()
			tape, names = append(tape, entry{r.Name, r.Args, r.State(), answer}), append(names, r.Name+" "+r.File+":"+r.Pos.String())
			return answer, err
		}),
	})
	wantNames := []string{
		"clock.now x.tri:1:13", "random.below x.tri:1:32", "env.get x.tri:1:56", "stdin.line x.tri:2:24",
		"stdin.read x.tri:3:16", "fs.read x.tri:4:16", "stdin.line x.tri:6:10", "far.echo x.tri:8:7",
	}
	const tail = `"new"]
error("end of input")
{ most = 18446744073709551615, bytes = "\xff", loose = [-1, 2.5, [3]], words = [1], list = ["content"] }
`
	if err != nil || !slices.Equal(names, wantNames) || !strings.HasSuffix(recorded, tail) {
		t.Fatalf("got %v, the reads %q and\n%s", err, names, recorded)
	}
	replayed, second, err := run(t, source, interp.Input{Outside: outside(func(r *interp.Read) (interp.Answer, error) {
		kept := tape[0]
		tape = tape[1:]
		if diff := cmp.Diff(kept, entry{r.Name, r.Args, r.State(), kept.Answer}, cmpopts.IgnoreFields(interp.Datum{}, "Go")); diff != "" {
			t.Errorf("the replay differs:\n%s", diff)
		}
		return kept.Answer, nil
	})})
	if err != nil || replayed != recorded || first.State != second.State {
		t.Errorf("the replay gave %v and\n%s\nwant\n%s", err, replayed, recorded)
	}
}

func TestTheStateIsTheStoreAndTheOutput(t *testing.T) {
	state := func(source string) interp.Digest {
		_, result, _ := run(t, source, interp.Input{Outside: outside((*interp.Read).Live)})
		return result.State
	}
	seen := map[interp.Digest]string{}
	for _, source := range []string{`_ = 1`, `print("a")`, `print("b")`, `eprint("a")`, `store.put("a", "b")`, `store.put("ab", "")`, `store.put("a", "c")`} {
		if other, ok := seen[state(source)]; ok {
			t.Errorf("%s and %s have one state", source, other)
		}
		seen[state(source)] = source
	}
	if got := seen[state(`store.put("x", ""); store.put("a", "old"); store.put("a", "b"); store.delete("x")`)]; got != `store.put("a", "b")` {
		t.Errorf("the state depends on how the store came about: it is that of %q", got)
	}
}

func TestAnswersThatAreNoValues(t *testing.T) {
	const source = `assert_fault(fn() { far.echo(1) }, "[host] it broke"); print("caught")`
	answering := func(answer interp.Answer, err error) interp.Input {
		return interp.Input{Outside: outside(func(*interp.Read) (interp.Answer, error) { return answer, err })}
	}
	if out, _, err := run(t, source, answering(interp.Answer{Fault: diag.Host, Cause: "it broke"}, nil)); out != "caught\n" || err != nil {
		t.Errorf("a fault gave %q and %v", out, err)
	}
	_, _, err := run(t, source, answering(interp.Answer{Hold: true, Cause: "no server"}, nil))
	if cause, _ := verdict.Held(err); cause != "no server" {
		t.Errorf("a hold gave %v", err)
	}
	diverged := errors.New("diverged")
	if _, _, err := run(t, source, answering(interp.Answer{}, diverged)); !errors.Is(err, diverged) {
		t.Errorf("an error gave %v", err)
	}
	of := check.ParseType
	for _, bad := range [][]interp.Datum{
		nil,
		{{}},
		{{Type: of("field")}},
		{{Type: of("u8"), Bits: 256}},
		{{Type: of("bool"), Bits: 2}},
		{{Type: of("i8[]"), Words: []uint64{math.MaxInt64}}},
		{{Type: of("u8[]"), Items: []interp.Datum{{Type: of("u8")}}}},
		{{Type: of("text[]"), Items: []interp.Datum{{Type: of("chest")}}}},
		{{Type: of("number[]")}},
	} {
		if _, _, err := run(t, source, answering(interp.Answer{Values: bad}, nil)); err == nil || !strings.Contains(err.Error(), "x.tri:1:21: the answer to far.echo is not") {
			t.Errorf("the answer %+v gave %v", bad, err)
		}
	}
}
