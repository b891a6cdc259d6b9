package golang

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"

	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/tool"
)

// mostArguments is how many packages one go command is given, for the sake of
// Windows' short command line.
const mostArguments = 200

// A build is one version of the code in a worker's copy, with those of its test
// binaries that have been asked for.
type build struct {
	worker   *worker
	dir      string
	env      []string // in which the go command sees this version
	binaries map[*testPackage]string
	made     int // directories of binaries

	// model, if set, is the same code in another copy, with every binary built.
	model *build
	// files take the place of the user's in the copy.
	files []treecopy.File
}

// restore makes the worker's copy what this version's is.
func (b *build) restore() error {
	if err := b.worker.Restore(); err != nil {
		return err
	}
	return b.worker.Put(b.files)
}

// newBuild returns the build in which these files have this text. It takes the
// place of the worker's last build of that name.
func (w *worker) newBuild(name string, texts map[*file]string) (*build, error) {
	b := &build{worker: w, dir: filepath.Join(w.Dir, name), binaries: map[*testPackage]string{}}
	var err error
	b.env, err = w.writeOverlay(b.dir, texts)
	return b, err
}

// cleanBuild returns the worker's build of the code that the baseline ran.
func (w *worker) cleanBuild() (*build, error) {
	j := w.judge
	if j.model != nil && j.model.worker == w {
		return j.model, nil
	}
	if w.clean != nil && w.clean.model == j.model {
		return w.clean, nil
	}
	b, err := w.newBuild("clean", j.switchedTexts(w))
	b.model, w.clean = j.model, b
	return b, err
}

func (b *build) goCommand(ctx context.Context, args ...string) error {
	dir := b.worker.Path(b.worker.judge.dir)
	// With less garbage collection a build takes a quarter less time. The user's own setting wins.
	env := slices.Concat([]string{"GOGC=400"}, b.worker.BuildEnviron(dir), b.env)
	if !b.worker.hasFloor { // its load could fail a test that has a deadline
		defer b.worker.judge.floor.share()()
	}
	_, err := tool.Go(ctx, dir, env, args...)
	return err
}

// compile builds the test binaries of packages. A tool.StatusError is the compiler's refusal.
func (b *build) compile(ctx context.Context, packages []*testPackage) error {
	j := b.worker.judge
	for len(packages) > 0 {
		b.made++
		dir := filepath.Join(b.dir, "bin"+strconv.Itoa(b.made))
		args := []string{"test", "-c", "-vet=off", "-o", dir + string(filepath.Separator)}
		if !j.hasLDFlags {
			args = append(args, "-ldflags=-s -w") // as go test links what it only runs
		}
		// One command builds in parallel, but cannot make two binaries of one name.
		byName := map[string]*testPackage{}
		var later []*testPackage
		for _, p := range packages {
			name := binaryName(p.ImportPath) + j.env.GOEXE
			if byName[name] != nil || len(byName) == mostArguments {
				later = append(later, p)
				continue
			}
			byName[name] = p
			args = append(args, p.ImportPath)
		}
		if err := b.goCommand(ctx, args...); err != nil {
			return err
		}
		for name, p := range byName {
			b.binaries[p] = filepath.Join(dir, name)
		}
		packages = later
	}
	return nil
}

var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9][0-9]+)$`)

// binaryName returns the name that go test gives to a package's test binary.
func binaryName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, "")) + ".test"
}

// binary returns the path of p's test binary, which it makes if need be.
func (b *build) binary(ctx context.Context, p *testPackage) (path string, err error) {
	if made := b.binaries[p]; made != "" {
		return made, nil
	}
	if b.model != nil && runtime.GOOS != "darwin" { // there a changed binary's signature is void
		err = b.relocate(p)
	} else {
		err = b.compile(ctx, []*testPackage{p})
	}
	return b.binaries[p], err
}

// mostRelocated bounds the disk space of a worker. Mutants come in the order of the
// source, so a binary is seldom needed again.
const mostRelocated = 16

// relocate copies the model's binary, with this copy's directory in place of the
// model's, which is as long. That gives it this worker's control file, even when a
// test starts it again with a clean environment, and has runtime.Caller lead into
// this copy of the tree.
func (b *build) relocate(p *testPackage) error {
	if len(b.binaries) == mostRelocated {
		for _, path := range b.binaries {
			_ = os.Remove(path) // at worst it stays until the end
		}
		clear(b.binaries)
	}
	data, err := os.ReadFile(b.model.binaries[p])
	if err != nil {
		return err
	}
	from, to := filepath.ToSlash(b.model.worker.Dir), filepath.ToSlash(b.worker.Dir)
	data = bytes.ReplaceAll(data, []byte(from), []byte(to))
	b.made++
	path := filepath.Join(b.dir, "bin"+strconv.Itoa(b.made), filepath.Base(b.model.binaries[p]))
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	b.binaries[p] = path
	return disk.Write(path, bytes.NewReader(data), 0o700)
}

var (
	errorPlace = regexp.MustCompile(`(?m)^(.*?\.go):(\d+)`)
	buildNoise = regexp.MustCompile(`(?m)^(# |FAIL\b).*\n?`)
)

// compilerErrors returns the errors in a build's output, with the user's names for
// the files that an overlay has replaced. The go command may have made those relative.
func (j *judge) compilerErrors(output *tool.StatusError) string {
	return errorPlace.ReplaceAllStringFunc(buildNoise.ReplaceAllString(output.Stderr, ""), func(place string) string {
		match := errorPlace.FindStringSubmatch(place)
		if f := j.overlaidAs(match[1]); f != nil {
			return f.Path + ":" + match[2]
		}
		return place
	})
}

// overlaidAs returns the file that the compiler means by path, or nil.
func (j *judge) overlaidAs(path string) *file {
	i := slices.IndexFunc(j.files, func(f *file) bool {
		isOverlay := filepath.Base(filepath.Dir(path)) == strconv.Itoa(f.number) && filepath.Base(path) == filepath.Base(f.Abs)
		return isOverlay || slices.Contains(f.paths, filepath.Join(j.dir, path))
	})
	if i < 0 {
		return nil
	}
	return j.files[i]
}

// compileOnly compiles packages without their tests, and links nothing.
func (b *build) compileOnly(ctx context.Context, importPaths []string) error {
	for some := range slices.Chunk(importPaths, mostArguments) {
		if err := b.goCommand(ctx, append([]string{"list", "-export", "-buildvcs=false", "--"}, some...)...); err != nil {
			return err
		}
	}
	return nil
}
