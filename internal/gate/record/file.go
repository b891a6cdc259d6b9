package record

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// Remove removes a file, if it is there.
func Remove(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteFile makes file and its folders. Whenever the process dies, the file is
// as it was, or whole.
func WriteFile(file string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	temp := filepath.Join(filepath.Dir(file), ".tmp-"+rand.Text())
	f, err := os.Create(temp)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	if err = errors.Join(err, f.Close()); err == nil {
		err = robustio.Rename(temp, file)
	}
	if err != nil {
		return errors.Join(err, Remove(temp))
	}
	return nil
}

func copyFile(to, from string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	return WriteFile(to, f)
}
