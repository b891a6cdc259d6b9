package normalize

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trigate/trigate/transcript"
)

// Modes is a set of the values of the key normalize.
type Modes uint8

// The modes, in the order of ModeNames.
const (
	Merge Modes = 1 << iota // stderr goes into stdout; whoever runs the case does that
	Sort                    // the lines of each stream are sorted
	JSON                    // JSON has sorted keys and one layout
	CRLF                    // CRLF becomes LF
)

// ModeNames has the name of each mode in a header.
var ModeNames = []string{"merge", "sort", "json", "crlf"}

// Has reports whether the set contains mode.
func (m Modes) Has(mode Modes) bool { return m&mode != 0 }

// A Normalizer has all that is done to the output of one case. The zero value changes nothing.
type Normalizer struct {
	Modes    Modes
	Secrets  func(string) string // masks them; may be nil
	Literals func(string) string // replaces the case's directories and the like; may be nil
	Rules    Rules
}

// Runs normalises the runs of a case in place. An error means that two of its
// files now have one name.
func (n *Normalizer) Runs(runs []transcript.Run) error {
	return Each(runs, func(int) Normalizer { return *n })
}

// Each is Runs for a case whose runs may each have a Normalizer of their own.
// Numbers still last through all of them.
func Each(runs []transcript.Run, of func(run int) Normalizer) error {
	seen := numbers{}
	var labels []string
	unordered := false // the order of some lines or files means nothing
	for i := range runs {
		run, n := &runs[i], of(i)
		sorted := n.Modes.Has(Sort)
		run.Stderr = n.replace(n.reshape(run.Stderr, sorted), seen)
		run.Stdout = n.replace(n.reshape(run.Stdout, sorted), seen)
		for j, f := range run.Files {
			run.Files[j] = transcript.File{Name: n.replace(n.mask(f.Name), seen), Content: n.replace(n.reshape(f.Content, false), seen)}
		}
		labels = n.Rules.appendLabels(labels)
		unordered = unordered || sorted || len(run.Files) > 1
	}
	isSorted := func(run int) bool { return of(run).Modes.Has(Sort) }
	if labels != nil && unordered {
		renumberRuns(runs, labels, isSorted)
	}
	for i := range runs {
		run := &runs[i]
		if unordered && isSorted(i) {
			run.Stderr, run.Stdout = sortLines(run.Stderr), sortLines(run.Stdout)
		}
		if err := sortFiles(run.Files); err != nil {
			return err
		}
	}
	return nil
}

// mask comes first, since any other change inside a secret would leave the rest of it readable.
func (n *Normalizer) mask(text string) string {
	if n.Secrets == nil {
		return text
	}
	return n.Secrets(text)
}

// reshape comes before the replacements, which may leave JSON that does not parse.
func (n *Normalizer) reshape(text string, sorted bool) string {
	text = n.mask(text)
	if n.Modes.Has(CRLF) {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if n.Modes.Has(JSON) {
		// Sorting the lines of an indented value would tear each key from its object.
		text = canonicalJSON(text, !sorted)
	}
	return text
}

func (n *Normalizer) replace(text string, seen numbers) string {
	if n.Literals != nil {
		text = n.Literals(text)
	}
	scrubbed := n.Rules.apply(text, seen)
	// Removing colours or line breaks may have joined the parts of one.
	if n.Secrets != nil && scrubbed != text {
		return n.Secrets(scrubbed)
	}
	return scrubbed
}

// sortLines leaves the text without a last newline if it had none.
func sortLines(text string) string {
	body, ended := strings.CutSuffix(text, "\n")
	lines := strings.Split(body, "\n")
	slices.Sort(lines)
	if ended {
		lines = append(lines, "")
	}
	return strings.Join(lines, "\n")
}

func sortFiles(files []transcript.File) error {
	slices.SortFunc(files, func(a, b transcript.File) int { return strings.Compare(a.Name, b.Name) })
	for i, f := range files {
		if f.Name == "" || i > 0 && f.Name == files[i-1].Name {
			return fmt.Errorf("scrubbing leaves an output file without a name of its own (%q): narrow the pattern", f.Name)
		}
	}
	return nil
}

func renumberRuns(runs []transcript.Run, labels []string, isSorted func(run int) bool) {
	lines := func(run int, stream string) section {
		if isSorted(run) {
			return strings.Split(stream, "\n")
		}
		return section{stream}
	}
	var sections []section
	for i, run := range runs {
		var files section
		for _, f := range run.Files {
			files = append(files, f.Name+"\x00"+f.Content) // no path contains a NUL
		}
		sections = append(sections, lines(i, run.Stderr), lines(i, run.Stdout), files)
	}
	renumber(sections, labels)
	for i := range runs {
		run, own := &runs[i], sections[3*i:]
		run.Stderr, run.Stdout = strings.Join(own[0], "\n"), strings.Join(own[1], "\n")
		for j, file := range own[2] {
			run.Files[j].Name, run.Files[j].Content, _ = strings.Cut(file, "\x00")
		}
	}
}
