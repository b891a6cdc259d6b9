// Command prog acts on its arguments, after those of the file that -file names.
package main

import (
	"context"
	"log"
	"os"

	"example.com/m/act"
)

func main() {
	words := os.Args[1:]
	if len(words) > 1 && words[0] == "-file" {
		source, err := os.ReadFile(words[1])
		if err != nil {
			log.Fatal(err)
		}
		words = append(act.WordsOf(source), words[2:]...)
	}
	world := act.World{Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(world.Do(context.Background(), words))
}
