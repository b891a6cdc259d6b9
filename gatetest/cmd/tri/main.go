// Command tri runs .tri programs and cases, gates releases, replays tapes and
// plants mutants. See tri --help.
package main

import (
	"os"

	"github.com/trigate/trigate/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
