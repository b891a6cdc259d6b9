package report

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/tool"
)

// place finds "file:line" as compilers and stack traces print it, and "file, line 7" as bats does.
var place = regexp.MustCompile(`((?:[A-Za-z]:)?[^\s:'"()]+\.\w+)(?::|"?, line )(\d{1,9})\b`)

// leadingPlace is place at the start of a line, where the name may contain spaces.
var leadingPlace = regexp.MustCompile(`(?m)^\s*([^\s:][^:\n]*):(\d{1,9}):`)

// Locate sets File and Line in each case that is no pass, to the first place in
// its output that is a file of the repository. The tests ran in dir.
func Locate(cases []Test, dir string) {
	l := locator{dir: dir}
	for i, t := range cases {
		if t.Verdict != verdict.Pass {
			cases[i].File, cases[i].Line = l.locate(t)
		}
	}
}

type locator struct {
	dir     string
	modules map[string]string // each directory by its module's path; nil until it is needed
}

func (l *locator) locate(t Test) (file string, line int) {
	const most = 50
	output := WithoutColour(t.Output)
	places := append(leadingPlace.FindAllStringSubmatch(output, most), place.FindAllStringSubmatch(output, most)...)
	// What the report names is where the test starts, so it comes after what the failure names.
	places = append(places, []string{"", t.File, strconv.Itoa(t.Line)}, []string{"", fileOf(t.Name), "1"}, []string{"", t.Package, "1"})
	// A case names files from its project, which is one of the directories above it.
	dirs := []string{l.packageDir(t.Package), l.dir}
	for _, base := range dirs[:2] {
		for dir := path.Dir(fileOf(t.Name)); dir != "." && dir != "/"; dir = path.Dir(dir) {
			dirs = append(dirs, filepath.Join(base, dir))
		}
	}
	for _, p := range places {
		for _, dir := range dirs {
			if file := existing(dir, p[1]); file != "" {
				line, _ = strconv.Atoi(p[2]) // the patterns allow only what fits
				return file, line
			}
		}
	}
	return "", 0
}

// fileOf returns the start of a case's name up to its file's extension, as a.tri for a.tri/plain.
func fileOf(name string) string {
	for i, c := range name + "/" {
		if c == '/' && filepath.Ext(name[:i]) != "" {
			return name[:i]
		}
	}
	return ""
}

// existing returns the path in its repository of a file named from dir, or "".
func existing(dir, name string) string {
	name = disk.From(dir, name)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	// A trace also names the files of the toolchain and of dependencies.
	if file := relative(repositoryOf(dir), name); filepath.IsLocal(file) && !strings.Contains("/"+file, "/node_modules/") {
		return file
	}
	return ""
}

// packageDir returns the directory from which go test names a package's files.
func (l *locator) packageDir(pkg string) string {
	if l.modules == nil && pkg != "" {
		l.modules = map[string]string{}
		// The tests need not be Go's, so a failure lists no module.
		out, _ := tool.Go(context.Background(), l.dir, os.Environ(), "list", "-m", "-f", "{{.Path}} {{.Dir}}")
		for line := range strings.Lines(out) {
			module, dir, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
			l.modules[module] = dir
		}
	}
	for end := len(pkg); end > 0; end = strings.LastIndexByte(pkg[:end], '/') {
		if dir := l.modules[pkg[:end]]; dir != "" {
			return filepath.Join(dir, pkg[end:])
		}
	}
	return filepath.Join(l.dir, pkg) // the package of tri test is a directory
}

// RepositoryPath returns a file as GitHub names it: a slash path from the top
// of its repository, or outside one from the working directory.
func RepositoryPath(file string) string { return relative(repositoryOf(filepath.Dir(file)), file) }

func relative(dir, file string) string {
	near, _ := filepath.Rel(resolved(dir), filepath.Join(resolved(filepath.Dir(file)), filepath.Base(file)))
	return filepath.ToSlash(cmp.Or(near, file)) // there is no relative path to another drive
}

// resolved returns dir as an absolute path without links, as far as it exists.
func resolved(dir string) string {
	abs, _ := filepath.Abs(dir)
	target, _ := filepath.EvalSymlinks(abs)
	return cmp.Or(target, abs, dir)
}

func repositoryOf(dir string) string { return cmp.Or(disk.Above(resolved(dir), ".git"), ".") }
