//go:build !unix

package tree

import "os"

func stampOf(file string, follow bool) (Stamp, error) {
	stat := os.Lstat
	if follow {
		stat = os.Stat
	}
	info, err := stat(file)
	if err != nil {
		return Stamp{}, err
	}
	modified := info.ModTime().UnixNano()
	return Stamp{size: info.Size(), modified: modified, changed: modified, regular: info.Mode().IsRegular()}, nil
}
