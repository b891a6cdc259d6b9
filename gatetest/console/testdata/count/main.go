// Command count prints how often a word occurs in a file.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
)

func main() {
	log.SetFlags(0)
	word := flag.String("word", "", "count this word")
	flag.Parse()
	text, err := os.ReadFile(flag.Arg(0))
	if err != nil || *word == "" {
		log.Fatal("usage: count -word WORD FILE")
	}
	if *word == "panic" {
		panic("asked to")
	}
	fmt.Println(strings.Count(string(text), *word))
}
