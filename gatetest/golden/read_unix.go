//go:build unix

package golden

import (
	"io"
	"os"
	"syscall"

	"github.com/trigate/trigate/internal/change"
)

// read is change.Read for a file that is expected to have that size. Nearly all do,
// and then it takes half the system calls.
func read(path string, size int) ([]byte, error) {
	// O_NONBLOCK spares Go setting it and taking it back, and lets a pipe be opened.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return change.Read(path)
	}
	defer f.Close() //nolint:errcheck // it is only read
	data := make([]byte, size+1)
	// ReadAt fails on a pipe, and fills data unless the file ends first.
	if n, err := f.ReadAt(data, 0); n == size && err == io.EOF {
		return data[:n], nil
	}
	return change.Read(path)
}
