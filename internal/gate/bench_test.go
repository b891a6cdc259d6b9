package gate

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/gate/plan"
)

// BenchmarkRecheck is all that tri gate does for leaves that stand, in a
// repository of files of 4 KiB. Every file is read in each round.
func BenchmarkRecheck(b *testing.B) {
	b.Run("default", func(b *testing.B) {
		benchmarkRecheck(b, 50_000, 100, func(int) string { return "" })
	})
	b.Run("listed", func(b *testing.B) {
		benchmarkRecheck(b, 10_000, 1000, func(i int) string { return fmt.Sprintf(`"src/**/*.txt", "src/%d/%d.txt"`, i/100, i) })
	})
}

func benchmarkRecheck(b *testing.B, files, leaves int, inputs func(leaf int) string) {
	b.Helper()
	dir, src := b.TempDir(), new(strings.Builder)
	for i := range files {
		put(b, filepath.Join(dir, fmt.Sprintf("src/%d/%d.txt", i/100, i)), strings.Repeat(fmt.Sprintf("%07d\n", i), 512))
	}
	for i := range leaves {
		fmt.Fprintf(src, "{ name = \"l%d\", command = [\"sh\", \"-c\", \":\"], inputs = [%s] }\n", i, inputs(i))
	}
	put(b, filepath.Join(dir, "gate.plan"), "#{ memoryCeiling = 1GiB, leaves = [\n"+src.String()+"] }")
	commit := exec.CommandContext(b.Context(), "sh", "-c",
		"git init -q && git add . && git -c gc.auto=0 -c maintenance.auto=false -c user.name=t -c user.email=t@example.com commit -qm one")
	commit.Dir = dir
	if err := commit.Run(); err != nil {
		b.Fatal("cannot commit the tree: ", err)
	}
	options := Options{Host: "h", Jobs: 4}
	seedReceipts(b, New(load(b, dir), options))
	for b.Loop() {
		p := load(b, dir)
		g := New(p, options)
		leaves, err := p.Expand(plan.Request{})
		if err := errors.Join(err, g.Check(leaves)); err != nil {
			b.Fatal(err)
		}
		for _, o := range g.Run(b.Context(), leaves, watcher{}) {
			if !o.Stands {
				b.Fatalf("%s ran: %s", o.Leaf.Name, o.Reason)
			}
		}
	}
}

// seedReceipts runs the first leaf, and gives every other a receipt like its own.
func seedReceipts(b *testing.B, g *Gate) {
	b.Helper()
	r := g.RunLeaf(b.Context(), g.plan.Leaves[0], watcher{}).Record
	for _, leaf := range g.plan.Leaves {
		r.Leaf, r.Inputs = leaf, nil
		_, err := g.readBasis(g.tree.View(), r)
		dir := g.store.RunDir("h", leaf.Name)
		put(b, dir.Log(), "")
		if err := errors.Join(err, dir.Write(r)); err != nil {
			b.Fatal(err)
		}
	}
}
