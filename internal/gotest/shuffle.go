package gotest

import (
	"os"
	"strconv"
	"testing"
	"time"
)

// For -shuffle=on package testing picks a seed, which it prints but shows to no
// caller. So the seed is picked here, before the flags are parsed.
func init() {
	if !testing.Testing() {
		return
	}
	for i, arg := range os.Args {
		if arg == "-test.shuffle=on" {
			os.Args[i] = "-test.shuffle=" + strconv.FormatInt(time.Now().UnixNano(), 10)
		}
	}
}

// ShuffleSeed returns the seed of go test's -shuffle, or nil if that is off.
func ShuffleSeed() *int64 {
	seed, err := strconv.ParseInt(Flag("shuffle"), 10, 64)
	if err != nil {
		return nil
	}
	return &seed
}
