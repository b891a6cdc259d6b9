// Command star runs a Starlark file, with recursion allowed.
package main

import (
	"log"
	"os"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
)

func main() {
	options := &syntax.FileOptions{Recursion: true, TopLevelControl: true}
	if _, err := starlark.ExecFileOptions(options, new(starlark.Thread), os.Args[1], nil, nil); err != nil {
		log.Fatal(err)
	}
}
