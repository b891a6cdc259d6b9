// Package disk has the small operations on files that many packages need. It links
// nothing but the standard library, so a golden file may use it too.
package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// NoLimit is the limit of a Read that takes a file of any size.
const NoLimit = math.MaxInt

// Open is os.Open with fewer system calls. It does not wait for the writer of a pipe.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|Nonblock, 0) }

// Read returns the content of a plain file, which is not nil even if it is empty. It
// refuses a file of more than limit bytes without reading it, and calls it shown.
func Read(path, shown string, limit int64) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read

	// Most files are small, and to find the end of one costs less than to ask for its
	// size. ReadAt fails on a pipe or a directory, but /dev/null looks like an empty file.
	var small [4 << 10]byte
	n, err := f.ReadAt(small[:], 0)
	if errors.Is(err, io.EOF) && n > 0 && int64(n) <= limit {
		return bytes.Clone(small[:n]), nil
	}

	info, err := f.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file", shown)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s:1:1: the file is larger than the limit of %d MiB", shown, limit>>20)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(io.NewSectionReader(f, 0, info.Size()), data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	return data, nil
}

// Write makes a file of exactly that mode. It replaces a link, and never writes through
// one. It is for scratch files: a user's own is replaced by package safefile.
func Write(path string, content io.Reader, mode fs.FileMode) error {
	// A child that is forked while a program is open for writing keeps it open, and
	// starting the program then fails as "text file busy".
	if mode&0o111 != 0 {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	out, err := os.OpenFile(path, flags, 0o600)
	if errors.Is(err, fs.ErrExist) && os.Remove(path) == nil {
		out, err = os.OpenFile(path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Chmod(mode), out.Close())
}

// Copy is Write for a copy of the file from, with the mode and the time that info
// gives it. Any later write then shows, even one in the same tick of the clock.
func Copy(to, from string, info fs.FileInfo) error {
	in, err := Open(from)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // only read
	if err := Write(to, in, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Above returns the nearest directory at or above dir that contains one of the names, or "".
func Above(dir string, names ...string) string {
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Real returns an absolute path, without links, to the file that the system would open for path.
func Real(path string) (string, error) {
	// A .. is resolved after the links before it, except on Windows. Abs would resolve it first.
	if runtime.GOOS != "windows" && !filepath.IsAbs(path) {
		wd, err := os.Getwd()
		if err != nil {
			return "", err
		}
		return filepath.EvalSymlinks(wd + "/" + path)
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(abs)
}

// From returns the path that name stands for in dir. An absolute name stands for itself.
func From(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Within reports whether path is dir or lies below it. It goes by the names, and follows no link.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
