// Command upper does the benchmark's work on the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/trigate/trigate/internal/bench/work"
)

func main() {
	input, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(work.Upper(input, os.Stdout, os.Stderr))
}
