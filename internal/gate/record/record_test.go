package record

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// sample is a directory as the first version wrote it, with every field. It must always open.
const sample = RunDir("testdata/v1")

func sampleBytes(tb testing.TB) []byte {
	tb.Helper()
	data, err := os.ReadFile(sample.Receipt())
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func TestSampleOpensWhole(t *testing.T) {
	r, err := sample.Read()
	if err != nil || r.Verdict != verdict.Pass || r.Leaf.Name != "unit" {
		t.Fatal(r, err)
	}
	data := sampleBytes(t)
	for _, saved := range [][]byte{data, append([]byte("\uFEFF"), data...), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")), bytes.TrimSpace(data)} {
		if r, err := Decode(saved); err != nil || !bytes.Equal(r.Encode(), data) {
			t.Errorf("%.20q does not open whole: %v", saved, err)
		}
	}
}

func TestVersion2SampleOpensWhole(t *testing.T) {
	dir := RunDir("testdata/v2")
	r, err := dir.Read()
	if err != nil || r.Flaky == "" || r.Ran.Modified[0] != "gen.txt" || !r.Needs[0].Evidence[0].Executable || r.Go["GOOS"] != "linux" {
		t.Fatal(r, err)
	}
	if data, err := os.ReadFile(dir.Receipt()); err != nil || !bytes.Equal(r.Encode(), data) {
		t.Errorf("it does not open whole: %v", err)
	}
}

func TestVersion3SampleOpensWhole(t *testing.T) {
	for _, dir := range []RunDir{"testdata/v3/pass", "testdata/v3/hold"} {
		r, err := dir.Read()
		if err != nil || !r.Narrowed || r.Ran.Ignored[0] != "cache/" || r.Flaky+r.Suspect == "" {
			t.Fatal(r, err)
		}
		file := dir.result()
		if r.Verdict == verdict.Pass {
			file = dir.Receipt()
		}
		if data, err := os.ReadFile(file); err != nil || !bytes.Equal(r.Encode(), data) {
			t.Errorf("%s does not open whole: %v", file, err)
		}
	}
}

// No changed byte and no cut gives a record that says something else.
func TestDamageIsSeen(t *testing.T) {
	data := sampleBytes(t)
	for i := range len(data) - 1 {
		changed := bytes.Clone(data)
		changed[i] ^= 1
		if r, err := Decode(changed); err == nil && !bytes.Equal(r.Encode(), data) {
			t.Fatalf("byte %d was changed unseen:\n%s", i, changed)
		}
		if _, err := Decode(data[:i]); err == nil {
			t.Fatalf("a receipt cut at byte %d opens", i)
		}
	}
}

func TestDecodeRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 4, "leaf": 7}`:    "upgrade trigate",
		`{"version": 1}`:               "it has no version or no leaf",
		`{"leaf": {}}`:                 "it has no version or no leaf",
		`{"version": 1, "extra": {}}`:  "unknown field",
		`{"version": 1, "leaf": {}}`:   "altered",
		`{"version": 1, "leaf": {}} x`: "not a receipt",
	} {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte(`{"version":1,"verdict":"pass","leaf":{"name":"a"},"started":"2026-01-02T03:04:05Z"}`), "a\xff\\ufffd<")
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		r, _ := Decode(data)
		if r == nil {
			return
		}
		r.Cause = text
		if _, err := Decode(r.Encode()); err != nil {
			t.Errorf("what was written does not open: %v\n%s", err, r.Encode())
		}
	})
}

func TestFileNames(t *testing.T) {
	seen := map[string]string{}
	for _, label := range []string{
		"unit", "Unit", "linux/amd64", "linux+amd64", "a b", "a-b", "a$b", "a:b", ".", "..", "../x", "_locks", "nul", "nul.txt", "a.",
		"日本", "語", strings.Repeat("x", 300), strings.Repeat("x", 301),
	} {
		name := fileName(label)
		if !filepath.IsLocal(name) || len(name) > 64 || strings.ContainsAny(name, `/\: $`) || name != strings.ToLower(name) ||
			strings.HasSuffix(name, ".") || name[0] == '_' || deviceName.MatchString(name) || seen[name] != "" {
			t.Errorf("%q has the name %q, which is unsafe or that of %q", label, name, seen[name])
		}
		seen[name] = label
	}
	if seen["linux+amd64"] != "linux/amd64" || seen["unit"] != "unit" {
		t.Errorf("plain labels are not kept: %q", seen)
	}
}

func TestEvidenceStaysInItsFolder(t *testing.T) {
	for _, name := range []string{"../../../x", "/etc/x", "C:/x", "a/../../x"} {
		if kept, err := filepath.Rel("f/evidence", RunDir("f").kept(name)); err != nil || !filepath.IsLocal(kept) {
			t.Errorf("%s is kept at %s", name, RunDir("f").kept(name))
		}
	}
}

func TestFindSkipsEvidence(t *testing.T) {
	store := StoreIn(t.TempDir())
	ended, killed := store.RunDir("h", "evidence"), store.RunDir("h", "killed")
	for _, f := range []RunDir{ended, killed} {
		if _, err := f.Keep("receipt.json", sample.Receipt()); err != nil || safefile.Write(f.Log(), strings.NewReader("")) != nil {
			t.Fatal(err)
		}
	}
	if err := ended.Write(&Record{Leaf: &plan.Leaf{}}); err != nil {
		t.Fatal(err)
	}
	if found, err := Find(string(store)); err != nil || len(found) != 1 || found[0] != ended {
		t.Errorf("found %q, %v", found, err)
	}
}

func TestListingsDoNotPileUp(t *testing.T) {
	store := StoreIn(t.TempDir())
	narrowed, digest := []string{"!docs"}, tree.Sum([]byte("z"))
	store.KeepListing(narrowed, &tree.Listing{Pattern: "*", Text: []byte("z"), Digest: digest})
	for text := range strings.SplitSeq("abcdefg", "") {
		store.KeepListing(nil, &tree.Listing{Pattern: "*", Text: []byte(text), Digest: tree.Sum([]byte(text))})
	}
	if entries, err := os.ReadDir(filepath.Dir(store.listing(nil, "*", ""))); len(entries) != 4 {
		t.Errorf("%d listings are kept: %v", len(entries), err)
	}
	if _, ok := store.Listing(narrowed, Input{Pattern: "*", Digest: digest}); !ok {
		t.Error("they have pushed out that of a leaf with other inputs")
	}
}

func TestPoolLocks(t *testing.T) {
	t.Parallel()
	store, places := StoreIn(t.TempDir()), []int{0, 1}
	if err := store.Create(); err != nil {
		t.Fatal(err)
	}
	take := func() (unlock func()) {
		unlock, err := store.LockPool(t.Context(), "p", places, func() {})
		if err != nil {
			t.Fatal(err)
		}
		return unlock
	}
	first, second := take(), take()
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	if _, err := store.LockPool(ctx, "p", places, giveUp); !errors.Is(err, context.Canceled) {
		t.Fatalf("a third got into a pool of two: %v", err)
	}
	first()
	second()
	// Those who gave up or came late must have given both places back.
	first, second = take(), take()
	first()
	second()
}
