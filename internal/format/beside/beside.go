// Package beside is the format in which a case file NAME.EXT has its transcript
// beside it, in NAME.expected.
package beside

import (
	"fmt"
	"path"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/sourcetest"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/sys/disk"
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

// NameFor returns the name of a case file's transcript.
func (f Format) NameFor(file string) string {
	return strings.TrimSuffix(file, path.Ext(file)) + f.suffix()
}

// Glob implements format.Format.
func (Format) Glob() string { return "**/*.tri" }

// Read implements format.Format.
func (f Format) Read(s *format.Suite, file *runner.File) (_ header.Header, _ format.Opener, err error) {
	limit := int64(format.MaxCaseFile)
	if path.Ext(file.ID) == ".tri" {
		limit = literal.MaxSource
	}
	file.Source, err = disk.Read(file.Abs, file.Path, limit)
	if err != nil {
		return header.Header{}, nil, err
	}
	open := func(entry *format.Entry) (format.Document, error) { return f.open(s, file, entry) }
	return header.Find(file.Path, file.Source), open, nil
}

// Role goes by the file's place, so that a tree means the same under every runtime.
func (Format) Role(file *runner.File) runner.Role {
	role := sourcetest.RoleOf(file.Place)
	if role == runner.Compared && MayBeModule(file) && strings.Contains(file.Place, "/a/") {
		return runner.Module
	}
	return role
}

// MayBeModule reports whether nothing about the file itself makes it a case.
func MayBeModule(file *runner.File) bool {
	return path.Ext(file.ID) == ".tri" && !file.HasExpectation && !file.Header.HasHeader
}

func (f Format) open(s *format.Suite, file *runner.File, entry *format.Entry) (format.Document, error) {
	stem, _ := f.stem(file.ID)
	name := stem + f.suffix()
	file.IsExpectation = func(other string) bool { // in any variant
		rest, ok := strings.CutPrefix(other, stem)
		return ok && path.Ext(rest) == Ext && (rest == Ext || rest[0] == '@')
	}
	if file.Role == runner.SelfJudged {
		if entry.HasExpectation {
			return nil, fmt.Errorf("%s is a source test, which has no transcript: delete %s, or move both out of the tests",
				file.Path, s.Shown(name))
		}
		return sourcetest.Open(file), nil
	}
	if entry.Twin != "" {
		return nil, fmt.Errorf("%s and %s would share the transcript %s: rename one", file.Path, entry.Twin, path.Base(name))
	}
	return &document{file: file, abs: s.Abs(name), shown: s.Shown(name), exists: entry.HasExpectation}, nil
}
