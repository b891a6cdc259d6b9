package plan

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/internal/lang/literal"
)

// source returns a plan of leaves, each given by its name and any further fields.
func source(leaves ...string) string {
	var b strings.Builder
	b.WriteString("#{ memoryCeiling = 1GiB, leaves = [\n")
	for _, leaf := range leaves {
		name, more, _ := strings.Cut(leaf, " ")
		fmt.Fprintf(&b, "{ name = %q, command = [\"x\"], inputs = [\"y\"], %s }\n", name, more)
	}
	return b.String() + "] }"
}

func load(t *testing.T, src string) (*Plan, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "gate.plan")
	if err := os.WriteFile(file, []byte(src), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(file)
}

func mustParse(tb testing.TB, src string) *Plan {
	tb.Helper()
	p, err := parse(src)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func TestSampleOpensWhole(t *testing.T) {
	data, err := os.ReadFile("testdata/v1.plan")
	if err != nil {
		t.Fatal(err)
	}
	want := []*Leaf{
		{
			Name: "unit", Claim: "a saved edit is never lost", Class: "bounded", Groups: []string{"host"},
			Hosts: []string{"linux/amd64", "windows/amd64"}, Command: []string{"go", "test", "-json", "./..."},
			Report: "go-test-json", Inputs: []string{"**/*.go", "go.*"}, Timeout: 10 * time.Minute, MemoryCeiling: 4 << 30,
		},
		{
			Name: "camera", Class: "provisioned", Hosts: []string{"lab-1"}, Pool: "device", Needs: []string{"unit"},
			Requires: []string{"file:/dev/video0"}, Command: []string{"./campaign"}, Dir: "lab", Env: []string{"MODE=full"},
			Inputs: []string{"lab/**"}, Evidence: []string{"out/*.log"}, Timeout: 3 * time.Minute, MemoryCeiling: 1 << 20,
		},
	}
	src := string(data)
	for _, saved := range []string{src, literal.BOM + src, strings.ReplaceAll(src, "\n", "\r\n"), strings.TrimSpace(src)} {
		p, err := load(t, saved)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, p.Leaves, cmpopts.IgnoreUnexported(Leaf{})); diff != "" || p.Pools["device"] != 2 {
			t.Error(diff, p.Pools)
		}
		// Receipts contain this digest, so it must never change.
		if got := p.Digest(); got != "sha256:c136217d9ac3fc6380cf754282cf9f807a434f2c8a0f75fcbd61e65fdd8d6e28" {
			t.Errorf("the digest is %s", got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ src, want string }{
		{"", "1:1: found the end of the file, want the `#{` that starts a plan"},
		{"\xff\xfe#\x00", "1:1: byte 0xff is not UTF-8"},
		{"#{", "1:1: this bracket is never closed"},
		{source("a") + "\n#{}", "4:1: found `#{` after the plan's last `}`"},
		{"#{ schemaVersion = 2, news = 1 }", "upgrade trigate"},
		{"#{ leafs = [] }", "1:4: unknown key `leafs`: did you mean `leaves`?"},
		{"#{ leaves = [] }", "the plan has no `leaves`"},
		{"#{ leaves = [1] }", "`leaves`: found 1, want chest"},
		{"#{ pools = [] }", "`pools`: found an array, want chest"},
		{"#{ pools = { a = 0 } }", "1:18: `a`: found 0, want more than zero"},
		{"#{ leaves = [{}] }", "1:14: this leaf has no `name`"},
		{`#{ leaves = [{ name = "a", command = [""] }] }`, "1:28: leaf \"a\": it has no `command`"},
		{`#{ leaves = [{ name = "a", command = ["x"], inputs = ["y"] }] }`, "it has no memory ceiling"},
		{`#{ leaves = [{ inputs = ["!"] }] }`, "found empty text"},
		{source("a skips = []"), "it has `skips` but no `report`"},
		{source(`a reportFiles = ["x"]`), "it has `reportFiles` but no `report`"},
		{source(`a variables = ["A=1"]`), "want only a variable's name"},
		{source("a quiet = 1"), "`quiet`: found 1, want bool"},
		{`#{ leaves = [{ command = ["\x00"] }] }`, "want UTF-8 without NUL"},
		{`#{ leaves = [{ command = "go test" }] }`, "`command`: found text, want text[]"},
		{source("a memoryCeiling = 0"), "want more than zero"},
		{source("a timeout = -1s"), "found -1s, want more than zero"},
		{source("a timeout = 5"), "add a unit"},
		{source("a claim = 5"), "`claim`: found 5, want text"},
		{source(`a class = "heavy"`), "want bounded, battery or provisioned"},
		{source(`a report = "xunit"`), `unknown report format "xunit"`},
		{source(`a requires = ["camera"]`), "want exec:NAME"},
		{source(`a evidence = ["["]`), "is no valid glob"},
		{source(`a evidence = [""]`), "found empty text"},
		{source(`a hosts = ["a\n"]`), "want a name without control characters"},
		{source(`a need = []`), "did you mean `needs`?"},
		{source("test"), "`tri gate test` has a meaning of its own"},
		{source(`a groups = ["verify"]`), "`tri gate verify` has a meaning of its own"},
		{source("-x"), "would read as a flag"},
		{source("a", "a"), `3:3: leaf "a": the name is taken by the leaf on line 2`},
		{source(`a groups = ["b"]`, "b"), `the group "b" has the name of a leaf`},
		{source(`a needs = ["unti"]`, "unit"), `it needs "unti", which is no leaf: did you mean "unit"?`},
		{source(`a needs = ["a"]`), "its needs form a cycle: a -> a"},
		{source(`a needs = ["b"]`, `b needs = ["d", "c"]`, `c needs = ["b"]`, "d"), "its needs form a cycle: b -> c -> b"},
		{strings.Replace(source(`a pool = "devise"`), "#{", "#{ pools = { device = 1 },", 1), "`pools` has no \"devise\": did you mean \"device\"?"},
	} {
		if _, err := parse(c.src); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.src, err, c.want)
		}
	}
}

func TestShardsThatLeaveAGap(t *testing.T) {
	for leaves, refused := range map[[3]string]bool{
		{`"t"], env = { GATE_SHARD = "1/2" }`, `"t"], env = { GATE_SHARD = "1/2" }`, `"u"], env = { GATE_SHARD = "2/2" }`}:        true,
		{`"t"], env = { GATE_SHARD = "1/3" }`, `"t"], env = { GATE_SHARD = "3/3" }`, `"t"], env = { GATE_SHARD = "3/3" }`}:        true,
		{`"t", "-gate.shard=1/2"]`, `"t", "-gate.shard", "1/2"]`, `"u"]`}:                                                         true,
		{`"t", "--shard", "1/2"]`, `"t", "--shard", "1/2"]`, `"t", "--shard", "2/2"]`}:                                            false,
		{`"t"], env = { GATE_SHARD = "1/9" }`, `"t"], env = { GATE_SHARD = "1/9", A = 1 }`, `"u"], env = { GATE_SHARD = "1/9" }`}: false,
	} {
		src := "#{ memoryCeiling = 1GiB, leaves = [\n"
		for i, leaf := range leaves {
			src += fmt.Sprintf("{ name = \"l%d\", command = [%s }\n", i, leaf)
		}
		if _, err := parse(src + "] }"); (err != nil) != refused || refused && !strings.Contains(err.Error(), "and no leaf runs 2/") {
			t.Errorf("%s: got %v", src, err)
		}
	}
}

func TestLimits(t *testing.T) {
	src := source("a") + "\n#"
	src += strings.Repeat(" ", literal.MaxSource-len(src))
	if _, err := load(t, src); err != nil {
		t.Error(err)
	}
	if _, err := load(t, src+" "); err == nil || !strings.HasSuffix(err.Error(), "gate.plan:1:1: the plan is larger than the limit of 16 MiB") {
		t.Error(err)
	}
	for depth, want := range map[int]string{literal.MaxDepth: "want chest", literal.MaxDepth + 1: "the limit of 200"} {
		_, err := parse("#{ leaves = " + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + " }")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("depth %d: got %v, want %s", depth, err, want)
		}
	}
}

func TestUnlistedPoolHasDepthOne(t *testing.T) {
	if p := mustParse(t, source(`a pool = "x"`, `b pool = "y"`)); p.Pools["x"] != 1 || p.Pools["y"] != 1 {
		t.Error(p.Pools)
	}
}

func names(leaves []*Leaf) (names []string) {
	for _, leaf := range leaves {
		names = append(names, leaf.Name)
	}
	return names
}

func TestExpand(t *testing.T) {
	p := mustParse(t, source(`a needs = ["big"], groups = ["g"]`, `b hosts = ["x"]`, `big class = "battery", hosts = ["x"]`,
		`lab class = "provisioned", groups = ["g"], hosts = ["lab"]`))
	for _, c := range []struct {
		request Request
		want    string
	}{
		{Request{}, "big a b"},
		{Request{Targets: []string{"deep"}}, "big a b lab"},
		{Request{Targets: []string{"g"}}, "big a lab"},
		{Request{Targets: []string{"lab", "b", "b"}}, "b lab"},
		{Request{Targets: []string{"deep"}, AssignedTo: "lab"}, "big a lab"},
		{Request{Targets: []string{"deep"}, Shard: 1, Shards: 2}, "big a lab"},
		{Request{Targets: []string{"deep"}, Shard: 2, Shards: 2}, "b"},
		{Request{Shard: 3, Shards: 3}, ": shard 3/3 reaches no leaf: test fills at most 2"},
		{Request{Targets: []string{"b"}, AssignedTo: "lab"}, `: no leaf of b has the host "lab"`},
		{Request{Targets: []string{"a", "nothing"}}, `: the target "nothing" reaches no leaf`},
	} {
		leaves, err := p.Expand(c.request)
		got := strings.Join(names(leaves), " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: got %q, want %q", c.request, got, c.want)
		}
	}
}

func randomPlan(rng *rand.Rand, size int) string {
	leaves := make([]string, size)
	for i := range leaves {
		leaves[i] = fmt.Sprintf("l%d groups = [\"g%d\"]", i, i%100)
		if i > 0 && rng.IntN(2) == 0 {
			leaves[i] += fmt.Sprintf(`, needs = ["l%d", "l%d"]`, rng.IntN(i), rng.IntN(i))
		}
	}
	rng.Shuffle(size, func(i, j int) { leaves[i], leaves[j] = leaves[j], leaves[i] })
	return source(leaves...)
}

func checkOrder(t *testing.T, leaves []*Leaf) {
	t.Helper()
	for i, leaf := range leaves {
		for _, need := range leaf.Needs {
			if !slices.Contains(names(leaves[:i]), need) {
				t.Fatalf("%s comes without %s before it in %v", leaf.Name, need, names(leaves))
			}
		}
	}
}

func TestShardsCoverThePlan(t *testing.T) {
	for seed := range uint64(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		p, shards, covered := mustParse(t, randomPlan(rng, 1+rng.IntN(30))), 1+rng.IntN(5), map[*Leaf]bool{}
		for shard := range shards {
			leaves, _ := p.Expand(Request{Shard: shard + 1, Shards: shards})
			checkOrder(t, leaves)
			for _, leaf := range leaves {
				if covered[leaf] && !slices.ContainsFunc(leaves, func(l *Leaf) bool { return slices.Contains(l.Needs, leaf.Name) }) {
					t.Fatalf("seed %d: %s is in two shards for no reason", seed, leaf.Name)
				}
				covered[leaf] = true
			}
		}
		if len(covered) != len(p.Leaves) {
			t.Fatalf("seed %d: %d shards have %d of %d leaves", seed, shards, len(covered), len(p.Leaves))
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(source(`a needs = ["b"], pool = "p", env = { A = 1 }, timeout = 1s`, `b groups = ["g"], evidence = ["*"], report = "t27"`))
	f.Fuzz(func(t *testing.T, src string) {
		p, err := parse(src)
		if err != nil {
			return
		}
		leaves, err := p.Expand(Request{Targets: []string{Deep}})
		if err != nil || len(leaves) != len(p.Leaves) {
			t.Fatalf("deep reaches %d of %d leaves: %v", len(leaves), len(p.Leaves), err)
		}
		checkOrder(t, leaves)
	})
}

func BenchmarkPlan10000Leaves(b *testing.B) {
	src := randomPlan(rand.New(rand.NewPCG(1, 0)), 10_000)
	for b.Loop() {
		p := mustParse(b, src)
		if leaves, err := p.Expand(Request{}); err != nil || len(leaves) != 10_000 || p.Digest() == "" {
			b.Fatal(len(leaves), err)
		}
	}
}
