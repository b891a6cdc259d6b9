package gatetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/suite"
)

// go test caches a pass until a variable or a file changes that the test process
// itself looked at, and it overlooks files outside the module. This file shows
// it the inputs that it would miss.

// packageDir is where go test started this binary, before any t.Chdir. If that
// cannot be told, newSession fails too.
var packageDir, _ = os.Getwd()

// testLog returns the file in which the test notes what it looks at, or "" if
// its result is not going to be cached.
func testLog() string { return flagValue("test.testlogfile") }

// noticed returns a spelling of an absolute path that go test takes to be inside
// the module, since its check is lexical.
func noticed(abs string) string {
	return packageDir + strings.Repeat(string(filepath.Separator)+"..", 64) + abs[len(filepath.VolumeName(abs)):]
}

// track makes a cached pass depend on a file's size and time, or on its absence.
func track(abs string) { _, _ = os.Stat(noticed(abs)) }

// forbidCaching makes the result depend on the test log, which is too new to be
// trusted when the run ends, and gone by the next.
func forbidCaching() {
	if log := testLog(); log != "" {
		if f, err := os.Open(noticed(log)); err == nil {
			_ = f.Close() // only the opening counts
		}
	}
}

func trackSuite(cfg *suite.Config) {
	if cfg.Run.InPlace {
		forbidCaching()
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return // the engine reports it
	}
	trackOutside(dir)
	if _, embedded := cfg.Run.Runtime.(*runner.Tri); embedded {
		if project := runner.Project(dir); project != "" && project != dir && !within(project, moduleRoot()) {
			forbidCaching() // its cases may read any of the project, which may be of any size
		}
	}
}

// trackOutside tracks all that is in a folder outside the module.
func trackOutside(dir string) {
	if testLog() == "" || within(dir, moduleRoot()) {
		return
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type()&fs.ModeSymlink != 0 {
			forbidCaching() // it may lead to a folder
		}
		track(filepath.Join(dir, name))
		return nil
	})
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// moduleRoot returns the root of the test's module, else the package's folder.
func moduleRoot() string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	return packageDir
}

// sourceList has go list print, for each package that is not in GOROOT or the
// module cache, its folder, its module's go.mod, and its embedded files.
const sourceList = `{{with .Module}}{{if or (not .Version) (and .Replace (not .Replace.Version)) (not .Dir)}}` +
	`{{$.Dir}}{{"\x00"}}{{.GoMod}}{{range $.EmbedFiles}}{{"\x00"}}{{.}}{{end}}{{end}}{{end}}`

// trackSources tracks all that building pkg reads.
func trackSources(s *session, b *binary, flags []string, pkg string) error {
	if testLog() == "" {
		return nil
	}
	for _, name := range []string{"PATH", "GOWORK", "GOEXPERIMENT", "CGO_ENABLED", "CGO_CFLAGS", "CGO_LDFLAGS", "CC"} {
		os.Getenv(name)
	}
	if strings.Contains(os.Getenv("GOFLAGS"), "overlay") || strings.HasSuffix(pkg, ".go") {
		forbidCaching() // go list does not place these files in a module
	}
	out, err := b.goCommand(s, slices.Concat([]string{"list", "-e", "-deps", "-f", sourceList}, flags, []string{"--", pkg}))
	for line := range strings.Lines(string(out)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00"); len(fields) >= 2 {
			trackPackage(fields[0], fields[1], fields[2:])
		}
	}
	for dir := s.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		track(filepath.Join(dir, "go.work"))
		track(filepath.Join(dir, "go.mod"))
	}
	return err
}

func trackPackage(dir, goMod string, embedded []string) {
	track(dir) // its time moves when a file is added
	track(goMod)
	entries, _ := os.ReadDir(dir) // if it cannot be read, the build fails
	for _, entry := range entries {
		if !entry.IsDir() {
			track(filepath.Join(dir, entry.Name()))
		}
	}
	for _, name := range embedded {
		for ; name != "."; name = filepath.Dir(name) {
			track(filepath.Join(dir, name))
		}
	}
}
