package tri

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/mutate"
	embedded "github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/disk"
)

// suitesOf returns the suites that judge a .tri file: its own cases, if it has
// any, and for a module those of its project or of the dirs that are named.
func suitesOf(o *mutate.Source, dirs []string) (suites []engine.Config, err error) {
	own := engine.Config{Dir: filepath.Dir(o.Path), File: filepath.Base(o.Path)}
	project := projectOf(o)
	if project != "" {
		own.Dir, own.File = nearby(project), filepath.ToSlash(relative(project, o.Abs))
	}
	if len(dirs) == 0 && project != "" && !isSourceTest(o) {
		dirs = []string{own.Dir}
	}
	hasBlocks := embedded.HasBlocks([]byte(o.Text))
	// A directory's suite finds a source test or a transcript case by itself.
	if len(dirs) == 0 && (isSourceTest(o) || hasTranscript(o)) || hasBlocks && !isSourceTest(o) {
		suites = append(suites, own)
	}
	for _, dir := range dirs {
		suites = append(suites, engine.Config{Dir: dir})
	}
	if len(suites) == 0 {
		return nil, fmt.Errorf("%s has no test blocks, no transcript and no project: name the directory of its tests with --pkg", o.Path)
	}
	return suites, nil
}

func hasTranscript(s *mutate.Source) bool {
	_, err := os.Stat(strings.TrimSuffix(s.Abs, ".tri") + ".expected")
	return err == nil
}

// projectOf returns the project in whose directory a the file lies, or "". A directory
// a that contains a whole repository, as some CI hosts have, is no project's.
func projectOf(o *mutate.Source) string {
	dir := filepath.Dir(o.Abs)
	project := embedded.Project(dir)
	modules := filepath.Join(project, "a")
	if project == "" || !filepath.IsLocal(relative(modules, dir)) ||
		len(disk.Above(dir, ".git")) >= len(modules) || len(disk.Above(dir, "go.mod")) >= len(modules) {
		return ""
	}
	return project
}

// relative returns path as seen from base, or as it is if there is no way there.
func relative(base, path string) string {
	if rel, err := filepath.Rel(base, path); err == nil {
		return rel
	}
	return path
}

// nearby returns an absolute path as the user would write it.
func nearby(path string) string {
	current, _ := os.Getwd()
	if rel := relative(current, path); filepath.IsLocal(rel) {
		return rel
	}
	return path
}
