// Package work is the program that every harness of the benchmark tests.
package work

import (
	"bytes"
	"fmt"
	"io"
)

// Upper writes input in upper case, writes one line to stderr, and returns the status 1.
func Upper(input []byte, stdout, stderr io.Writer) (exit int) {
	fmt.Fprintf(stdout, "%s", bytes.ToUpper(input))
	fmt.Fprintf(stderr, "read %d bytes\n", len(input))
	return 1
}

// Record is how the harnesses without a format of their own store a result.
func Record(exit int, stdout, stderr []byte) []byte {
	return fmt.Appendf(nil, "exit=%d\n%s-- stdout --\n%s", exit, stderr, stdout)
}
