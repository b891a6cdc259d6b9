// Package beside is the format in which a case file NAME.EXT has its transcript
// beside it, in NAME.expected.
package beside

import (
	"fmt"
	"path"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
)

// Ext ends the name of every transcript.
const Ext = ".expected"

// A Format is one set of transcripts.
type Format struct{ variant string }

// New returns the format of a variant's transcripts, or for "" of the usual ones.
func New(variant string) (Format, error) {
	if strings.ContainsAny(variant, `/\@:`) {
		return Format{}, fmt.Errorf("the variant %q cannot be part of a file name: leave out / \\ @ and :", variant) //nolint:revive,staticcheck // the colon is data
	}
	return Format{variant}, nil
}

func (f Format) suffix() string {
	if f.variant == "" {
		return Ext
	}
	return "@" + f.variant + Ext
}

// stem returns the part of a name that a case file and its transcript have in common.
func (f Format) stem(name string) (stem string, isTranscript bool) {
	if stem, ok := strings.CutSuffix(name, f.suffix()); ok {
		return stem, true
	}
	return strings.TrimSuffix(name, path.Ext(name)), false
}

// Open implements format.Format.
func (f Format) Open(s *format.Suite, file *runner.File, entry *format.Entry) (format.Document, error) {
	stem, _ := f.stem(file.ID)
	name := stem + f.suffix()
	d := &document{file: file, abs: s.Abs(name), shown: s.Shown(name), exists: entry.HasExpectation}
	switch {
	case file.SourceTest && entry.HasExpectation:
		return nil, fmt.Errorf("%s is a source test, which has no transcript: delete %s, or move both out of the tests", file.Path, d.shown)
	case !file.SourceTest && entry.Twin != "":
		return nil, fmt.Errorf("%s and %s would share the transcript %s: rename one", file.Path, entry.Twin, path.Base(name))
	}
	file.IsExpectation = func(other string) bool { // in any variant
		rest, ok := strings.CutPrefix(other, stem)
		return ok && path.Ext(rest) == Ext && (rest == Ext || rest[0] == '@')
	}
	return d, nil
}
