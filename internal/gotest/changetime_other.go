//go:build !unix

package gotest

import (
	"os"
	"time"
)

// changeTime returns when a file last changed.
func changeTime(name string) (when time.Time, exists bool) {
	info, err := os.Stat(name)
	if err != nil {
		return when, false
	}
	return info.ModTime(), true
}
