// Package ninja exports a plan as a build.ninja of tri leaf edges.
//
// Ninja only decides when to call tri leaf, which then decides by content
// whether the leaf runs. Ninja knows no globs, so the file lists what they match
// today, and rewrites itself when a directory that they look into changes.
//
// The targets that the export is given become the file's default, and it has the host's label.
// A build.ninja that tri did not write is not replaced. A file name with a line break is refused,
// as is a target such as a//b, since Ninja cannot spell them.
package ninja

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
)

// builtByGo matches where go tool and go run put a program: a directory that is
// removed as soon as it ends, or the build cache, which is trimmed.
var builtByGo = regexp.MustCompile(`/go-build\d*/`)

// Options are what an export has built in.
type Options struct {
	Tri      string   // the program
	Host     string   // the label for the receipts
	Defaults []string // the targets of a bare ninja; plan.Test if none
}

// Export writes build.ninja beside the plan, unless it is there and up to date.
// It never replaces one that it did not write.
func Export(p *plan.Plan, options Options) (file string, err error) {
	file = filepath.Join(p.Dir, gate.NinjaFile)
	old, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if gate.IsForeignNinja(old) {
		return "", fmt.Errorf("%s was not written by tri gate --ninja: move it away first", file)
	}
	store := record.StoreIn(p.Dir)
	if err := store.Create(); err != nil {
		return "", err
	}
	if builtByGo.MatchString(filepath.ToSlash(options.Tri)) {
		options.Tri, err = store.KeepProgram(options.Tri)
		if err != nil {
			return "", err
		}
	}
	x := export{plan: p, options: options, tree: gate.TreeOf(p), needed: p.Needed(), patterns: map[string]matched{}, sources: map[string]bool{}, watched: map[string]bool{}}
	if err := x.write(); err != nil {
		return "", err
	}
	if bytes.Equal(old, x.out.Bytes()) {
		return file, nil
	}
	return file, safefile.Write(file, &x.out)
}

type export struct {
	plan     *plan.Plan
	options  Options
	tree     *tree.Tree
	needed   map[string]bool
	out      bytes.Buffer
	patterns map[string]matched
	// sources are the files and directories that edges depend on. Their paths are
	// absolute, so that none is taken for a target of the same name.
	sources map[string]bool
	watched map[string]bool // directories in which an input may appear, beside those that globs search
}

// matched is a phony target for the files of one input, and the digest of their names.
type matched struct{ target, digest string }

func (x *export) printf(format string, args ...any) { fmt.Fprintf(&x.out, format, args...) }

// tri returns a command line of tri that is about this plan and host.
func (x *export) tri(command string, args ...string) string {
	return commandLine(slices.Concat([]string{x.options.Tri, command, "--plan", x.planFile(), "--host", x.options.Host}, args))
}

func (x *export) planFile() string { return filepath.Join(x.plan.Dir, filepath.Base(x.plan.Path)) }

func (x *export) write() error {
	x.printf("%s\nninja_required_version = 1.11\nbuilddir = %s\npipe = |\n", gate.NinjaHeading, tree.StateDir)
	for _, name := range slices.Sorted(maps.Keys(x.plan.Pools)) {
		x.printf("\npool %s\n  depth = %d\n", poolName(name), x.plan.Pools[name])
	}
	// The response file is never read. It is part of what Ninja takes for the
	// command, so the edge runs when an input goes, or an old file comes.
	x.printf("\nrule leaf\n  command = %s $name\n  description = leaf $name\n", x.tri("leaf"))
	x.printf("  rspfile = $out.rsp\n  rspfile_content = $listed\n  restat = 1\n")
	x.printf("\nrule refuse\n  command = %s\n  description = gate %s\n", x.tri("gate", plan.Test), plan.Test)
	x.printf("\nrule export\n  command = %s\n", x.tri("gate", append([]string{"--ninja"}, x.options.Defaults...)...))
	x.printf("  description = check the plan's inputs\n  generator = 1\n  restat = 1\n")

	for _, leaf := range x.plan.Leaves {
		if err := x.leaf(leaf); err != nil {
			return err
		}
	}
	if err := x.targets(); err != nil {
		return err
	}
	watched := slices.DeleteFunc(slices.Concat(x.tree.View().Dirs(), slices.Sorted(maps.Keys(x.watched)), x.tree.HeadFiles()), isMissing)
	x.printf("\nbuild %s: export |%s\n\n", gate.NinjaFile, x.source(append(watched, x.planFile())...))
	// As an output, a source that is removed puts an edge out of date. Else it would stop Ninja.
	for _, source := range slices.Sorted(maps.Keys(x.sources)) {
		if strings.ContainsAny(source, "\r\n") {
			return fmt.Errorf("%q has a line break, which Ninja cannot spell", source)
		}
		x.printf("build %s: phony\n", escapePath(source))
	}
	return nil
}

func isMissing(file string) bool {
	_, err := os.Stat(file)
	return err != nil
}

// source returns absolute paths as a list of an edge's inputs.
func (x *export) source(files ...string) string {
	for _, file := range files {
		x.sources[file] = true
	}
	return pathList(files...)
}

func (x *export) receipt(leaf string) string {
	return filepath.ToSlash(record.Store(tree.StateDir).RunDir(x.options.Host, leaf).Receipt())
}

func (x *export) leaf(leaf *plan.Leaf) error {
	// When HEAD moves, the receipts that stand have to take the new commit.
	inputs, listed := x.source(x.planFile()), x.tree.View().Checkout().Commit
	// A program that is missing is for tri leaf to report.
	if program, err := gate.Program(x.tree, leaf); err == nil {
		inputs += x.source(program)
	}
	sets := gate.Inputs(leaf)
	if x.needed[leaf.Name] { // it has to run again if what others read of it is lost
		for _, pattern := range leaf.Evidence {
			sets = append(sets, gate.Input{Pattern: pattern})
		}
	}
	for _, set := range sets {
		m, err := x.input(set.Pattern, set.Except)
		if err != nil {
			return x.plan.Errorf(leaf, "inputs", "%v", err)
		}
		inputs, listed = inputs+pathList(m.target), listed+m.digest
	}
	for _, need := range leaf.Needs {
		inputs += pathList(x.receipt(need))
	}
	x.printf("\nbuild%s: leaf |%s\n", pathList(x.receipt(leaf.Name)), inputs)
	x.printf("  name = %s\n  listed = %s\n", commandLine([]string{leaf.Name}), tree.Sum([]byte(listed)))
	if leaf.Pool != "" {
		x.printf("  pool = %s\n", poolName(leaf.Pool))
	}
	return nil
}

// input declares a target for the files of pattern, once for all the leaves that share them.
func (x *export) input(pattern string, except []string) (matched, error) {
	names, key, err := x.tree.View().GlobExcept(pattern, except)
	if m, ok := x.patterns[key]; ok || err != nil {
		return m, err
	}
	var files []string
	for _, name := range names {
		// A link to nowhere, like this file, would be out of date for ever.
		if file := x.tree.Abs(name); name != gate.NinjaFile && !isMissing(file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		dir := x.tree.Abs(pattern)
		for isMissing(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		x.watched[dir] = true
	}
	if pattern == tree.Sources {
		x.watchParents(names)
	}
	list := x.source(files...)
	m := matched{target: fmt.Sprintf("%s/_input%d", tree.StateDir, len(x.patterns)), digest: tree.Sum([]byte(list))}
	x.patterns[key] = m
	x.printf("\nbuild %s: phony%s%s\n", m.target, list, x.source(x.planFile())) // with no input it would always be out of date
	return m, nil
}

// watchParents watches each directory on the way from the plan's to a file.
func (x *export) watchParents(names []string) {
	x.watched[x.plan.Dir] = true
	for _, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			x.watched[x.tree.Abs(dir)] = true
		}
	}
}

func (x *export) targets() error {
	x.printf("\n")
	for _, target := range x.plan.Targets() {
		if target != path.Clean(target) || path.IsAbs(target) || target == gate.NinjaFile {
			return fmt.Errorf("%s: Ninja would take the target %q for another path: rename it", x.plan.Path, target)
		}
		leaves, err := x.plan.Target(target)
		if err != nil {
			// Only test can be empty. As an empty phony target it would pass.
			x.printf("build %s: phony %[2]s/_refused\nbuild %[2]s/_refused: refuse\n", target, tree.StateDir)
			continue
		}
		x.printf("build%s: phony", pathList(target))
		for _, leaf := range leaves {
			x.printf("%s", pathList(x.receipt(leaf.Name)))
		}
		x.printf("\n")
	}
	defaults := x.options.Defaults
	if len(defaults) == 0 {
		defaults = []string{plan.Test}
	}
	x.printf("default%s\n", pathList(defaults...))
	return nil
}
