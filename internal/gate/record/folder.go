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

	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/verdict"
)

// A Folder holds the latest run of one leaf on one host: its log, its evidence,
// and, written last, its record.
type Folder string

// Receipt returns the path of the record of a pass.
func (f Folder) Receipt() string { return filepath.Join(string(f), "receipt.json") }

// result returns the path of the record of a fail or a hold.
func (f Folder) result() string { return filepath.Join(string(f), "result.json") }

// Log returns the path of the command's output.
func (f Folder) Log() string { return filepath.Join(string(f), "log") }

// kept returns the path of the copy of an evidence file. It lies inside the
// folder whatever the name, which may climb or be absolute.
func (f Folder) kept(name string) string {
	parts := []string{string(f), "evidence"}
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if part == ".." {
			part = "__"
		}
		parts = append(parts, strings.ReplaceAll(part, ":", "%3A"))
	}
	return filepath.Join(parts...)
}

// Reset empties the folder for a new run. The receipt goes first, so that it
// never outlives what it vouches for.
func (f Folder) Reset() error {
	if err := Remove(f.Receipt()); err != nil {
		return err
	}
	if err := robustio.RemoveAll(string(f)); err != nil {
		return err
	}
	return os.MkdirAll(string(f), 0o777)
}

// Keep copies file into the folder as the evidence of that name.
func (f Folder) Keep(name, file string) (File, error) {
	if err := copyFile(f.kept(name), file); err != nil {
		return File{}, err
	}
	digest, err := tree.SumFile(f.kept(name))
	return File{Path: name, Digest: digest}, err
}

// Write puts r into the folder: as a receipt only if it is a pass.
func (f Folder) Write(r *Record) error {
	if r.Verdict == verdict.Pass {
		return WriteFile(f.Receipt(), bytes.NewReader(r.Encode()))
	}
	return WriteFile(f.result(), bytes.NewReader(r.Encode()))
}

// Read returns the folder's record, once it has checked the seal, the log and
// the evidence. With an error comes the record too, if it could be decoded.
// Where there is none the error is ErrNone.
func (f Folder) Read() (*Record, error) {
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

// ErrNone says that no run has ended in a folder.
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

// Find returns the folders at or below dir that hold a record.
func Find(dir string) ([]Folder, error) {
	var folders []Folder
	// The last separator makes the walk enter a dir that is a link.
	err := filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		f := Folder(filepath.Clean(path))
		if entry.Name() == "evidence" && exists(Folder(filepath.Dir(string(f))).Log()) {
			return fs.SkipDir // of a run that never ended
		}
		if exists(f.Receipt()) || exists(f.result()) {
			folders = append(folders, f)
			return fs.SkipDir
		}
		return nil
	})
	return folders, err
}
