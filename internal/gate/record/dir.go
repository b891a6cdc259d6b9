package record

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A RunDir is the directory of the latest run of one leaf on one host: its log, its evidence,
// and, written last, its record.
type RunDir string

// Receipt returns the path of the record of a pass.
func (f RunDir) Receipt() string { return filepath.Join(string(f), "receipt.json") }

// result returns the path of the record of a fail or a hold.
func (f RunDir) result() string { return filepath.Join(string(f), "result.json") }

// Log returns the path of the command's output.
func (f RunDir) Log() string { return filepath.Join(string(f), "log") }

// Tests returns the path of the tests that the leaf's report named, as JUnit XML.
// That file is for people and CI systems: no verdict rests on it.
func (f RunDir) Tests() string { return filepath.Join(string(f), "tests.xml") }

// kept returns the path of the copy of an evidence file. It lies inside the
// directory whatever the name, which may climb or be absolute.
func (f RunDir) kept(name string) string {
	parts := []string{string(f), "evidence"}
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if part == ".." {
			part = "__"
		}
		parts = append(parts, strings.ReplaceAll(part, ":", "%3A"))
	}
	return filepath.Join(parts...)
}

// Reset empties the directory for a new run. The receipt goes first, so that it
// never outlives what it vouches for.
func (f RunDir) Reset() error {
	if err := safefile.Remove(f.Receipt()); err != nil {
		return err
	}
	if err := robustio.RemoveAll(string(f)); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o777)
}

// Peek returns the directory's receipt without checking the log and the
// evidence, or nil if there is none that can be trusted.
func (f RunDir) Peek() *Record {
	data, _ := os.ReadFile(f.Receipt()) // nothing does not decode
	if r, err := Decode(data); err == nil && r.Verdict == verdict.Pass {
		return r
	}
	return nil
}

// Keep copies file into the directory as the evidence of that name.
func (f RunDir) Keep(name, file string) (File, error) {
	if err := replaceWith(f.kept(name), file); err != nil {
		return File{}, err
	}
	digest, err := tree.SumFile(f.kept(name))
	return File{Path: name, Digest: digest}, err
}

// Write puts r into the directory: as a receipt only if it is a pass.
func (f RunDir) Write(r *Record) error {
	if r.Verdict == verdict.Pass {
		return safefile.Write(f.Receipt(), bytes.NewReader(r.Encode()))
	}
	return safefile.Write(f.result(), bytes.NewReader(r.Encode()))
}

// Read returns the directory's record, once it has checked the seal, the log and
// the evidence. With an error comes the record too, if it could be decoded.
// Where there is none the error is ErrNone.
func (f RunDir) Read() (*Record, error) {
	file := f.result()
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		file = f.Receipt()
		data, err = os.ReadFile(file)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNone
	} else if err != nil {
		return nil, err
	}
	r, err := Decode(data)
	switch {
	case err != nil:
		return r, fmt.Errorf("%s: %w", filepath.Base(file), err)
	case (r.Verdict == verdict.Pass) != (file == f.Receipt()):
		return r, fmt.Errorf("%s records a %s", filepath.Base(file), r.Verdict)
	}
	err = checkKept("the log", f.Log(), r.Log)
	for i := 0; err == nil && i < len(r.Evidence); i++ {
		e := r.Evidence[i]
		err = checkKept("the evidence "+e.Path, f.kept(e.Path), e.Digest)
	}
	return r, err
}

// ErrNone says that no run has ended in a directory.
var ErrNone = errors.New("no receipt")

func checkKept(what, file, want string) error {
	switch got, err := tree.SumFile(file); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is missing", what)
	case err != nil:
		return err
	case got != want:
		return fmt.Errorf("%s was altered", what)
	}
	return nil
}

// Find returns the directories at or below dir that contain a record.
func Find(dir string) ([]RunDir, error) {
	var directories []RunDir
	// The last separator makes the walk enter a dir that is a link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		f := RunDir(filepath.Clean(path))
		if entry.Name() == "evidence" && exists(RunDir(filepath.Dir(string(f))).Log()) {
			return fs.SkipDir // of a run that never ended
		}
		if exists(f.Receipt()) || exists(f.result()) {
			directories = append(directories, f)
			return fs.SkipDir
		}
		return nil
	})
	return directories, err
}
