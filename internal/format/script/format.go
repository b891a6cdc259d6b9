// Package script is the format of testscript's scripts. A script is one case, and has
// expectations in two places: its own file sections, and a transcript beside it with a
// block for each command.
package script

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/sys/disk"
)

// The values of the key record.
const (
	RecordNone     = "none"
	RecordStatuses = "statuses"
	RecordOutput   = "output"
)

// A Format is the scripts of one suite.
type Format struct {
	Transcripts beside.Format
	// Record is the key record of a script that does not set it. If neither does, a
	// file that is named like a transcript is ours only if it reads as a script's.
	Record string
	// Files are the scripts, in the order that decides their names. If it is nil, they
	// are those that the suite matches.
	Files []string
	// Runtime returns what runs a script.
	Runtime func(*Document) runner.Runtime
}

// Glob implements format.Format.
func (*Format) Glob() string { return "*.{txt,txtar}" }

// Role implements format.Format: wherever it lies, a script is a case.
func (*Format) Role(*runner.File) runner.Role { return runner.Compared }

// Sift implements format.Format. Each script has the name that testscript would give it.
func (f *Format) Sift(s *format.Suite, dirs []format.Directory) (found []format.Entry) {
	scripts := f.Files
	if scripts == nil {
		scripts = s.Matching(dirs)
	}
	taken, owners := map[string]bool{}, map[string][]string{}
	for _, file := range scripts {
		transcript := f.Transcripts.NameFor(file)
		owners[transcript] = append(owners[transcript], file)
	}
	for _, file := range scripts {
		entry := format.Entry{Path: file, Name: freeName(file, taken)}
		for _, other := range owners[f.Transcripts.NameFor(file)] {
			if other != file {
				entry.Twin = other
			}
		}
		if s.Selects(entry.Name) {
			found = append(found, entry)
		}
	}
	// A transcript without a script is judged as one without a case file is.
	orphans := *s
	orphans.Selects = func(name string) bool {
		return path.Ext(name) == beside.Ext && (f.Record != "" || isTranscript(s.Abs(name))) && s.Selects(name)
	}
	return append(found, f.Transcripts.Sift(&orphans, dirs)...)
}

// freeName returns the stem of a script, with a number if another has taken that.
func freeName(file string, taken map[string]bool) string {
	stem := path.Base(file)
	if ext := path.Ext(stem); ext == ".txt" || ext == ".txtar" {
		stem = strings.TrimSuffix(stem, ext)
	}
	name := stem
	for i := 1; taken[name]; i++ {
		name = stem + "#" + strconv.Itoa(i)
	}
	taken[name] = true
	return name
}

// Read implements format.Format.
func (f *Format) Read(s *format.Suite, file *runner.File) (found header.Header, _ format.Opener, err error) {
	file.Source, err = disk.Read(file.Abs, file.Path, format.MaxCaseFile)
	if err != nil {
		return found, nil, err
	}
	source, err := Parse(file.Path, file.Source)
	if err != nil {
		return found, nil, err
	}
	found.Path = file.Path
	// Only if it may have one, so that no comment of an existing script is taken for a damaged header.
	if comment := source.archive.Comment; bytes.Contains(comment, []byte("#{")) {
		found = header.InComment(file.Path, comment, 1)
	}
	transcript := f.Transcripts.NameFor(file.ID)
	d := &Document{Source: source, file: file, abs: s.Abs(transcript), shown: s.Shown(transcript)}
	file.Runtime = f.Runtime(d)
	return found, func(entry *format.Entry) (format.Document, error) { return d, f.open(d, entry) }, nil
}

// open completes the document of a script whose header is known.
func (f *Format) open(d *Document, entry *format.Entry) error {
	c := d.Case(0)
	d.Name, d.Record = entry.Name, cmp.Or(c.Record, f.Record)
	switch {
	case d.file.Header.Named:
		return c.Errorf("cases", "a script is one case, so it cannot have `cases`")
	case d.Source.isEmpty():
		return fmt.Errorf("%s: the script has no commands, so it checks nothing", d.file.Path)
	case d.Records() && entry.Twin != "":
		return fmt.Errorf("%s has the same transcript as %s: rename one", d.file.Path, entry.Twin)
	}
	return nil
}
