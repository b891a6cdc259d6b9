//go:build !unix

package shell

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
)

func makeFIFO(string) error { return errors.New("this system has no FIFOs") }

func isPermitted(path string, access uint32) bool {
	info, err := os.Stat(path)
	if err == nil && access == mayExecute && !info.IsDir() {
		_, err = exec.LookPath(path)
	}
	return err == nil && (access != mayWrite || info.Mode()&0o200 != 0)
}

// A file has no owner that a number names here.
func isOwnedByUser(fs.FileInfo) bool  { return true }
func isOwnedByGroup(fs.FileInfo) bool { return true }
