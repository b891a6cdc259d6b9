package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/trigate/trigate/internal/testname"
)

const transcriptExt = ".expected"

// An entry is something that discovery found, known only by its name so far.
type entry struct {
	path          string // from the suite's folder, with slashes
	hasTranscript bool
	orphan        bool   // it is a transcript without a case file
	twin          string // another matched file that has the same stem
	err           error  // it cannot be a case
}

// discover lists the suite in the order of paths. It opens no file, and no
// folder that the filter rules out.
func (e *engine) discover() ([]entry, error) {
	info, err := os.Stat(e.root)
	if err == nil && !info.IsDir() {
		err = &fs.PathError{Err: errors.New("it is a file")}
	}
	if err != nil {
		return nil, fmt.Errorf("no case ran: the folder %s cannot be read: %w", e.Dir, errors.Unwrap(err))
	}
	w := walker{engine: e, above: []fs.FileInfo{info}}
	w.walk(".")
	slices.SortFunc(w.found, func(a, b entry) int { return strings.Compare(a.path, b.path) })
	markAlike(w.found)
	return w.found, nil
}

type walker struct {
	*engine
	found []entry
	above []fs.FileInfo // the open folders, to see a link that leads back into one
}

func (w *walker) walk(dir string) {
	list, err := os.ReadDir(w.abs(dir))
	if err != nil {
		w.found = append(w.found, entry{path: dir, err: fmt.Errorf("the folder cannot be read: %w", err)})
		return
	}
	var names []string
	for _, item := range list {
		name, kind := item.Name(), item.Type()
		if kind&fs.ModeSymlink != 0 {
			kind = w.follow(path.Join(dir, name))
		}
		switch {
		case kind.IsDir():
			w.enter(path.Join(dir, name))
		case strings.HasPrefix(name, ".#"), strings.HasPrefix(name, "._"): // left by Emacs and macOS
		case kind.IsRegular():
			names = append(names, name)
		case w.wanted(path.Join(dir, name)):
			w.found = append(w.found, entry{path: path.Join(dir, name), err: errors.New("it is not a plain file")})
		}
	}
	w.sift(dir, names)
}

// follow returns the type of what a link leads to. A dead one counts as a file,
// which fails if it is read; one that is named like a folder may have held cases.
func (w *walker) follow(link string) fs.FileMode {
	info, err := os.Stat(w.abs(link))
	if err == nil {
		return info.Mode().Type()
	}
	if path.Ext(link) == "" && !w.matches(link) && !matchAny(w.Ignore, link) && w.selected(link) {
		w.found = append(w.found, entry{path: link, err: errors.New("the link leads nowhere: mend it, or list it in Suite.Ignore")})
	}
	return 0
}

func (w *walker) enter(dir string) {
	name, named := path.Base(dir), strings.HasPrefix(w.File, dir+"/")
	if !named && (name[0] == '.' || name == "vendor" || name == "node_modules" || matchAny(w.Ignore, dir)) {
		return
	}
	if w.File != "" && !named || w.Filter.Match(dir) == testname.None {
		w.summary.Filtered = true
		return
	}
	info, err := os.Stat(w.abs(dir))
	if err == nil && slices.ContainsFunc(w.above, func(open fs.FileInfo) bool { return os.SameFile(open, info) }) {
		return // its cases are found under their own names
	}
	w.above = append(w.above, info)
	w.walk(dir)
	w.above = w.above[:len(w.above)-1]
}

// sift picks the cases and the orphans from the files of one folder.
func (w *walker) sift(dir string, names []string) {
	// A stem is the part that a case file and its transcript have in common.
	type stemInfo struct {
		first, second string // matched files
		file, stored  bool   // whether any file, and a transcript, has it
	}
	stems := make(map[string]stemInfo, len(names)/2)
	var cases []string
	for _, name := range names {
		stem, isTranscript := w.stem(name)
		info := stems[stem]
		switch {
		case isTranscript:
			info.stored = true
		case strings.HasSuffix(name, transcriptExt):
			continue
		case w.matches(join(dir, name)):
			info.first, info.second = name, info.first
			cases = append(cases, name)
			fallthrough
		default:
			info.file = true
		}
		stems[stem] = info
	}
	for _, name := range cases {
		stem, _ := w.stem(name)
		info := stems[stem]
		if found := (entry{path: join(dir, name), hasTranscript: info.stored, twin: info.first}); w.selected(found.path) {
			if found.twin == name {
				found.twin = info.second
			}
			w.found = append(w.found, found)
		}
	}
	for stem, info := range stems {
		// X@Y.expected may be of the file X@Y, or of X in the variant Y.
		otherStem := stem + "@" + w.Variant
		if at := strings.LastIndexByte(stem, '@'); w.Variant == "" && at >= 0 {
			otherStem = stem[:at]
		}
		if info.file || stems[otherStem].file {
			continue
		}
		if name := join(dir, stem+w.transcriptSuffix()); !matchAny(w.Ignore, name) && w.Case == "" && w.selected(name) {
			w.found = append(w.found, entry{path: name, orphan: true})
		}
	}
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func (e *engine) abs(name string) string { return filepath.Join(e.root, name) }

// shown returns a file of the suite as the user would open it.
func (e *engine) shown(name string) string { return filepath.Join(e.Dir, name) }

func (e *engine) transcriptSuffix() string {
	if e.Variant == "" {
		return transcriptExt
	}
	return "@" + e.Variant + transcriptExt
}

// stem cuts a name's extension, or what makes it one of this suite's transcripts.
func (e *engine) stem(name string) (stem string, isTranscript bool) {
	if stem, ok := strings.CutSuffix(name, e.transcriptSuffix()); ok {
		return stem, true
	}
	return strings.TrimSuffix(name, path.Ext(name)), false
}

func (w *walker) wanted(name string) bool { return w.matches(name) && w.selected(name) }

func (w *walker) matches(name string) bool {
	return matchAny(w.Match, name) && !matchAny(w.Ignore, name)
}

func (w *walker) selected(name string) bool {
	if w.File != "" && w.File != name || w.Filter.Match(name) == testname.None {
		w.summary.Filtered = true
		return false
	}
	return true
}

func matchAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

// markAlike refuses a file whose path go test would spell as it spells another.
func markAlike(sorted []entry) {
	respelled := map[string]string{}
	for i := range sorted {
		found := &sorted[i]
		spelling := testname.Spell(found.path)
		if spelling == found.path {
			continue
		}
		other := respelled[spelling]
		respelled[spelling] = found.path
		if _, ok := slices.BinarySearchFunc(sorted, spelling, func(e entry, s string) int { return strings.Compare(e.path, s) }); ok {
			other = spelling
		}
		if other != "" {
			found.err = fmt.Errorf("go test spells both %q and %q as %s: rename one", found.path, other, spelling)
		}
	}
}
