package gobuild

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A voucher lets a run under tri mutate take the program of an earlier run without asking the go
// command. Every mutant is in that program behind a switch, and asking costs more than most cases do.
type voucher struct {
	Sources []listedPackage
	Stamp   string // of the sources, since a test may write some
}

// compileOnce is compile, unless an earlier run has kept the same program in dir.
func (p *Program) compileOnce(ctx context.Context, b *build, dir string) error {
	dir = filepath.Join(dir, settingsDigest())
	kept := newShelf(filepath.Join(dir, "programs"), b.Spec)
	file := filepath.Join(dir, kept.key+".json")
	var v voucher
	data, err := os.ReadFile(file)
	if err == nil && json.Unmarshal(data, &v) == nil && v.Stamp == stampOf(v.Sources) {
		p.Path = kept.take(p.bin())
	}
	if p.Path != "" {
		return nil
	}
	read, err := p.compile(ctx, b)
	// Only the suite's own flags can name a file that a test writes. The others, tri mutate's overlay
	// among them, were set before any test ran.
	if err != nil || !b.readsOnlyListed(b.Flags) {
		return err
	}
	v.Sources = slices.DeleteFunc(read.packages, func(p listedPackage) bool { return !p.editable() })
	v.Stamp = stampOf(v.Sources)
	if data, err := json.Marshal(v); err == nil && kept.put(p.Path) == nil {
		_ = os.WriteFile(file, data, 0o600) // the next run then builds it again
	}
	return nil
}

// settingsDigest sums up the variables that change what the go command builds.
func settingsDigest() string {
	settings := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "GO") && !strings.HasPrefix(entry, "C") // as CC and CGO_ENABLED
	})
	slices.Sort(settings)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", settings))
	return fmt.Sprintf("%x", sum[:8])
}

// stampOf sums up the names, sizes and times of the packages' files.
func stampOf(packages []listedPackage) string {
	sum := sha256.New()
	add := func(path string) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, p := range packages {
		add(p.Module.GoMod)
		_ = filepath.WalkDir(p.Dir, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return fs.SkipDir
			case !entry.IsDir():
				add(path)
			case path != p.Dir && !p.mayEmbedFrom(path):
				return fs.SkipDir
			}
			return nil
		})
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// mayEmbedFrom goes by the first name of the way from the package to dir.
func (p *listedPackage) mayEmbedFrom(dir string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(dir[len(p.Dir)+1:]), "/")
	return slices.ContainsFunc(p.EmbedPatterns, func(pattern string) bool {
		start, _, _ := strings.Cut(strings.TrimPrefix(pattern, "all:"), "/")
		matches, _ := filepath.Match(start, first)
		return matches
	})
}
