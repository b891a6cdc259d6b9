package workspace

import (
	"slices"
	"strings"
)

// Literals returns those of the texts to scrub that occur in text. Unlike End, it
// may be called while the case runs.
func (w *Workspace) Literals(text string) []Literal {
	w.mu.Lock()
	defer w.mu.Unlock()
	occurs := func(part string) bool { return strings.Contains(text, part) }
	return slices.DeleteFunc(slices.Concat(w.literals, w.directoryNames(occurs)), func(l Literal) bool { return !occurs(l.Text) })
}
