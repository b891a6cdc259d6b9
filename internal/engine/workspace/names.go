package workspace

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Literals returns those of the texts to scrub that occur in text. Unlike End, it
// may be called while the case runs.
func (w *Workspace) Literals(text string) []Literal {
	w.mu.Lock()
	defer w.mu.Unlock()
	occurs := func(part string) bool { return strings.Contains(text, part) }
	all := slices.Concat(w.literals, w.directoryNames(occurs))
	return slices.DeleteFunc(all, func(l Literal) bool { return !occurs(l.Text) })
}

// directoryNames returns each way in which a program may spell the case's
// directories. The mentions function reports whether the output contains a text.
func (w *Workspace) directoryNames(mentions func(text string) bool) []Literal {
	d := w.dirs
	if d == nil {
		return nil
	}
	// No encoding changes the name of the pool's directory, so most outputs are done with here.
	if !w.InPlace && !mentions(filepath.Base(w.pool.alias)) {
		return nil
	}
	names := []Literal{{d.dir, "$WORK"}, {d.home(), "$HOME"}, {d.tmp(), "$TMPDIR"}}
	for above, i := names[0], 0; i < d.depth; i++ {
		above = Literal{filepath.Dir(above.Text), above.With + "/.."}
		names = append(names, above)
	}
	for _, name := range names {
		if alias, ok := w.pool.aliasOf(name.Text); ok {
			names = append(names, Literal{alias, name.With})
		}
	}
	if w.InPlace {
		if resolved, err := filepath.EvalSymlinks(d.dir); err == nil {
			names = append(names, Literal{resolved, "$WORK"})
		}
	}
	for _, name := range names {
		for _, spelling := range spellings(name.Text) {
			if spelling != name.Text {
				names = append(names, Literal{spelling, name.With})
			}
		}
	}
	return names
}

// spellings returns a path as it stands in JSON, in Go's %q and in a URL.
func spellings(path string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	slashed := filepath.ToSlash(path)
	inJSON, _ := json.Marshal(path) // a string cannot fail
	return []string{
		slashed,
		unquoted(strconv.Quote(path)),
		unquoted(string(inJSON)),
		strings.ReplaceAll(unquoted(string(inJSON)), "/", `\/`), // as PHP writes it
		(&url.URL{Path: slashed}).EscapedPath(),
		url.PathEscape(path),
		url.QueryEscape(path),
	}
}
