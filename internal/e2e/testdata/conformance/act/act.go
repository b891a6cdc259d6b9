// Package act is the one program of the conformance test. It does what its words say.
package act

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A World is what a process has by itself, and a Func gets from its Invocation.
type World struct {
	Dir            string
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// WordsOf returns the words on the last line of a case file.
func WordsOf(source []byte) []string {
	lines := strings.Split(strings.TrimSpace(string(source)), "\n")
	return strings.Fields(lines[len(lines)-1])
}

// Do acts on each word, NAME or NAME=ESCAPED, and prints those that it does not know.
func (w World) Do(ctx context.Context, words []string) (exit int) {
	for _, word := range words {
		name, escaped, _ := strings.Cut(word, "=")
		value := must(url.QueryUnescape(escaped))
		switch name {
		case "out":
			fmt.Fprintln(w.Stdout, value)
		case "err":
			fmt.Fprintln(w.Stderr, value)
		case "exit":
			return must(strconv.Atoi(value))
		case "panic":
			panic("on purpose")
		case "signal": // Go would catch most signals, so this process becomes a shell first
			panic(syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + value + " $$"}, nil))
		case "hang":
			select {
			case <-ctx.Done():
			case <-time.After(time.Minute):
			}
		case "grow":
			text := strings.Repeat("x", 256<<20)
			time.Sleep(10 * time.Second) // a ceiling may be watched, and not enforced
			fmt.Fprintln(w.Stdout, len(text))
		case "uuid":
			id := make([]byte, 16)
			rand.Read(id)
			fmt.Fprintf(w.Stdout, "%x-%x-%x-%x-%x\n", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		case "env":
			fmt.Fprintln(w.Stdout, w.getenv(value))
		case "stdin":
			fmt.Fprintf(w.Stdout, "%s\n", must(io.ReadAll(w.Stdin)))
		case "cat":
			fmt.Fprintf(w.Stdout, "%s\n", must(os.ReadFile(filepath.Join(w.Dir, value))))
		case "write":
			must(0, os.MkdirAll(filepath.Join(w.Dir, "out"), 0o777))
			must(0, os.WriteFile(filepath.Join(w.Dir, "out", "file"), []byte(value+"\n"), 0o666))
		case "tty":
			fmt.Fprintln(w.Stdout, "terminal:", must(os.Stdout.Stat()).Mode()&os.ModeCharDevice != 0)
		case "get":
			fmt.Fprintf(w.Stdout, "%s\n", must(io.ReadAll(must(http.Get(w.getenv(value))).Body)))
		default:
			fmt.Fprintln(w.Stdout, word)
		}
	}
	return 0
}

func (w World) getenv(name string) (value string) {
	for _, pair := range w.Env {
		if found, ok := strings.CutPrefix(pair, name+"="); ok {
			value = found
		}
	}
	return value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
