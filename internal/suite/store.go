package suite

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/transcript"
)

// readTranscript returns a transcript's blocks, and whether it was saved with
// CRLF. A missing or empty file has none.
func (e *engine) readTranscript(name string) (blocks []transcript.Case, crlf bool, err error) {
	data, err := readUpTo(e.abs(name), transcript.MaxSize)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.Trim(data, "\r\n"+literal.BOM)) == 0 {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	if blocks, err = transcript.Parse(e.shown(name), data); err != nil {
		return nil, false, fmt.Errorf("%w\nan update leaves a transcript that it cannot read alone: mend it, or delete it and update", err)
	}
	return blocks, bytes.Contains(data, []byte("\r\n")), nil
}

// store merges f's new blocks into its transcript as it is now on the disk.
func (e *engine) store(f *file, drop []*transcript.Case) error {
	if err := e.rewrite(f, drop); err != nil {
		return fmt.Errorf("%s is not recorded: %w", e.shown(f.transcript), err)
	}
	return nil
}

func (e *engine) rewrite(f *file, drop []*transcript.Case) error {
	target, err := resolve(e.abs(f.transcript))
	if err != nil {
		return err
	}
	unlock, err := lock(target)
	if err != nil {
		return err
	}
	defer unlock()
	current, crlf, err := e.readTranscript(f.transcript)
	if err != nil {
		return err
	}
	newline := "\n"
	if crlf {
		newline = "\r\n"
	}
	blocks, err := f.merge(current, drop, func(block *transcript.Case) string {
		return strings.ReplaceAll(string(transcript.Format(*block)), "\n", newline)
	})
	if err != nil {
		return err
	}
	var text []byte
	for _, block := range blocks {
		if len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(bytes.TrimSuffix(text, []byte("\r")), newline...)
		}
		text = append(text, block...)
	}
	if len(text) > transcript.MaxSize {
		return fmt.Errorf("it would be larger than the limit of %d MiB", transcript.MaxSize>>20)
	}
	return replace(target, text)
}

// resolve follows links to the file that a write must replace, which need not exist.
func resolve(name string) (string, error) {
	for range 40 {
		dir, err := filepath.EvalSymlinks(filepath.Dir(name))
		if err != nil {
			return "", err
		}
		name = filepath.Join(dir, filepath.Base(name))
		link, err := os.Readlink(name)
		if err != nil {
			return name, nil //nolint:nilerr // it is no link
		}
		if name = link; !filepath.IsAbs(link) {
			name = filepath.Join(dir, link)
		}
	}
	return "", errors.New("its links form a loop")
}

// lock takes one of a few permanent lock files in the user's cache. A lock on the
// transcript would be lost with each rename, and one that is removed after use
// lets two writers in.
func lock(target string) (unlock func(), err error) {
	dir, err := os.UserCacheDir()
	if err == nil {
		dir = filepath.Join(dir, "trigate")
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil { // a build account may have no home
		dir = os.TempDir()
	}
	name := fmt.Sprintf("trigate-%d-%02d.lock", os.Getuid(), crc32.ChecksumIEEE([]byte(target))%16)
	return lockedfile.MutexAt(filepath.Join(dir, name)).Lock()
}

// replace writes target by a temp file and a rename, so that it is always whole.
func replace(target string, data []byte) error {
	temp := filepath.Join(filepath.Dir(target), fmt.Sprintf(".trigate-%016x.tmp", rand.Uint64()))
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) // os.CreateTemp would ignore the umask
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	if old, statErr := os.Stat(target); statErr == nil {
		err = errors.Join(err, out.Chmod(old.Mode().Perm()), out.Sync())
	}
	if err = errors.Join(err, out.Close()); err == nil {
		err = robustio.Rename(temp, target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}
