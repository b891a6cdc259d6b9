package diff

import (
	"slices"
	"strconv"
	"strings"
)

// An Outline is a nested value, told with a line for each part so that two can be compared.
// go-cmp would do this too, but its reflection keeps the linker from dropping unused methods,
// which makes each link of a user's test binary slower.
type Outline struct {
	text  strings.Builder
	paths []string // of each line's part
	size  int
}

const (
	outlineBytes = 4 << 20 // of an Outline, since a value that shares its parts can be of any size

	// How much of a difference a report shows: lines in all, and in a row from one side.
	outlineLines, outlineSameOp = 24, 8
)

// A Place is where a part lies in a value. The zero Place is the value itself.
type Place struct{ path, indent, label string }

// Field returns the place of a named part of the value at p.
func (p Place) Field(name string) Place {
	return Place{p.path + "." + name, p.indent + "  ", name + " = "}
}

// Item returns the place of a numbered part. Its line has no number, so that one more item moves no other.
func (p Place) Item(i int) Place {
	return Place{p.path + "[" + strconv.Itoa(i) + "]", p.indent + "  ", ""}
}

// Full reports whether the value is too large. What is added from then on is dropped.
func (o *Outline) Full() bool { return o.size > outlineBytes }

// Add adds a part, or what opens it.
func (o *Outline) Add(at Place, line string) {
	o.size += len(at.path) + len(at.indent) + len(at.label) + len(line) + 1
	if !o.Full() {
		o.text.WriteString(at.indent + at.label + line + "\n")
		o.paths = append(o.paths, at.path)
	}
}

// End adds what closes a part.
func (o *Outline) End(at Place, line string) { o.Add(Place{path: at.path, indent: at.indent}, line) }

// AddText adds a text, with each of its lines in quotes, and & before all but the first.
func (o *Outline) AddText(at Place, text string) {
	if text == "" {
		o.Add(at, `""`)
	}
	for line := range strings.Lines(text) {
		if o.Full() {
			return
		}
		o.Add(at, strconv.Quote(line[:min(len(line), outlineBytes)]))
		at.label = "  & " // or it would look like the next item
	}
}

// Against returns a report of how another value differs from o, or "" if their outlines are equal.
// The sides are what it calls the two, such as "-want +got".
func (o *Outline) Against(other *Outline, sides string) string {
	if o.Full() || other.Full() {
		return "the values are too large to show their difference"
	}
	d := Compare(o.text.String(), other.text.String())
	if d.Line == 0 {
		return ""
	}
	heading := "difference (" + sides + ")"
	first := d.Hunks[0].Lines[slices.IndexFunc(d.Hunks[0].Lines, func(l Line) bool { return l.Op != Kept })]
	paths := o.paths
	if first.Op == Added { // the part is in the other value alone
		paths = other.paths
	}
	if d.Line <= len(paths) && paths[d.Line-1] != "" {
		heading += ", first at " + paths[d.Line-1]
	}
	return heading + ":\n" + strings.TrimSuffix(d.unified(outlineSameOp, outlineLines), "\n")
}
