package gobuild

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/reach"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A keptProgram was built by an earlier run of this test binary under tri mutate. Every
// mutant is in it behind a switch, and to link it again would cost more than most cases do.
type keptProgram struct {
	Name    string
	Sources []listedPackage
	Stamp   string // of the sources, since a test may write some
}

const keptFile = "kept.json"

// compileOnce is compile, unless an earlier run has kept the same program.
func (p *Program) compileOnce(ctx context.Context, spec Spec) error {
	// The go command would read more than it can list.
	unlisted := slices.ContainsFunc([]string{"-C", "-overlay", "-modfile", "-toolexec", "-pgo"}, func(name string) bool {
		return len(gotest.FlagValues(spec.Flags, name)) > 0
	})
	if reach.ProgramsDir() == "" || unlisted || strings.HasSuffix(spec.Package, ".go") {
		return p.compile(ctx, spec)
	}
	dir := filepath.Join(reach.ProgramsDir(), keyOf(spec))
	if p.takeKept(dir) {
		return nil
	}
	if err := p.compile(ctx, spec); err != nil {
		return err
	}
	_ = p.keep(ctx, spec, dir) // the next run then builds it again
	return nil
}

func keyOf(spec Spec) string {
	settings := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "GO") && !strings.HasPrefix(entry, "C") // as CC and CGO_ENABLED
	})
	slices.Sort(settings)
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", spec, gotest.BuildFlags(), settings))
	return fmt.Sprintf("%x", sum[:16])
}

// takeKept makes a copy of the program, which a case may well overwrite.
func (p *Program) takeKept(dir string) bool {
	var kept keptProgram
	data, err := os.ReadFile(filepath.Join(dir, keptFile))
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Stamp != stampOf(kept.Sources) {
		return false
	}
	p.Path = filepath.Join(p.temp, "bin", kept.Name)
	return copyProgram(p.Path, filepath.Join(dir, "bin", kept.Name)) == nil
}

func (p *Program) keep(ctx context.Context, spec Spec, dir string) error {
	g := &goTool{dir: spec.Dir, temp: p.temp}
	list := []string{"list", "-e", "-deps", "-buildvcs=false", "-json=Dir,EmbedPatterns,Module"}
	out, err := g.run(ctx, slices.Concat(list, gotest.BuildFlags(), spec.Flags, []string{"--", spec.Package})...)
	kept := keptProgram{Name: filepath.Base(p.Path)}
	for stream := json.NewDecoder(strings.NewReader(out)); err == nil && stream.More(); {
		var listed listedPackage
		err = stream.Decode(&listed)
		if listed.editable() {
			kept.Sources = append(kept.Sources, listed)
		}
	}
	if err != nil {
		return err
	}
	kept.Stamp = stampOf(kept.Sources)
	data, err := json.Marshal(kept)
	if err := errors.Join(err, os.RemoveAll(dir), copyProgram(filepath.Join(dir, "bin", kept.Name), p.Path)); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, keptFile), data, 0o600) // last, since it vouches for the program
}

func copyProgram(to, from string) error {
	info, err := os.Stat(from)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700)); err != nil {
		return err
	}
	return disk.Copy(to, from, info)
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
