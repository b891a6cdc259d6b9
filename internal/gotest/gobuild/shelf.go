package gobuild

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A shelf keeps the last program of each build between runs. go build knows by a program's
// build id that it is up to date, and then spares the link, which takes most of its time.
//
// A file there is named KEY-CHECKSUM-PROGRAM. It is put in place whole and never changes, and each
// run works on its own copy, so runs need no lock. Whatever goes wrong only costs a link.
type shelf struct {
	dir   string
	key   string // of the build
	limit int64  // bytes of all the programs in dir
}

const shelfLimit = 512 << 20

// newShelf returns the place of a build in dir.
func newShelf(dir string, spec Spec) shelf {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v %q %s", spec, gotest.BuildFlags(), testing.CoverMode()))
	return shelf{dir, fmt.Sprintf("%x", sum[:16]), shelfLimit}
}

func (s shelf) fileName(program string, content []byte) string {
	return fmt.Sprintf("%s-%08x-%s", s.key, crc32.ChecksumIEEE(content), program)
}

// take copies the kept program into the directory bin, and returns the copy's path, or "" for none.
func (s shelf) take(bin string) string {
	entries, _ := os.ReadDir(s.dir) // it need not exist
	for _, entry := range entries {
		parts := strings.SplitN(entry.Name(), "-", 3)
		if len(parts) != 3 || parts[0] != s.key {
			continue
		}
		kept, own := filepath.Join(s.dir, entry.Name()), filepath.Join(bin, parts[2])
		// go build reads only the id, so it would not see that a power cut has cost the rest.
		content, err := disk.Read(kept, kept, s.limit)
		if err != nil || s.fileName(parts[2], content) != entry.Name() {
			_ = os.Remove(kept)
			continue
		}
		if disk.Write(own, bytes.NewReader(content), 0o755) != nil {
			_ = os.Remove(own)
			return ""
		}
		return own
	}
	return ""
}

// put keeps a program in place of the earlier one of its build.
func (s shelf) put(path string) error {
	content, err := disk.Read(path, path, s.limit)
	// The flags of a build can put a secret into the program.
	if err := errors.Join(err, os.MkdirAll(s.dir, 0o700)); err != nil {
		return err
	}
	name := s.fileName(filepath.Base(path), content)
	kept, now := filepath.Join(s.dir, name), time.Now()
	if isThere := os.Chtimes(kept, now, now) == nil; isThere {
		return nil
	}
	defer s.trim(name)
	return safefile.Write(kept, bytes.NewReader(content))
}

// trim removes this build's programs but the newest, and over the limit those that were used longest ago.
func (s shelf) trim(newest string) {
	safefile.Sweep(s.dir)
	entries, _ := os.ReadDir(s.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !safefile.IsDraft(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := s.limit
	for _, file := range files {
		isReplaced := strings.HasPrefix(file.Name(), s.key) && file.Name() != newest
		if !isReplaced {
			room -= file.Size()
		}
		if isReplaced || room < 0 {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}
