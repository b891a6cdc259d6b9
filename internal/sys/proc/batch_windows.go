package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"

	"github.com/trigate/trigate/internal/sys/disk"
)

// quoteForBatch makes cmd pass its arguments as text if its program is a batch
// file. Windows runs one through cmd.exe, which would take the & in a&echo for
// the start of another command.
func quoteForBatch(cmd *exec.Cmd) error {
	file, isBatch := batchFile(cmd.Path, cmd.Dir)
	if !isBatch {
		return nil
	}
	words := []string{`"` + file + `"`}
	for _, arg := range cmd.Args[1:] {
		// Quotes do not stop %NAME%, and programs differ in how they read a quote within quotes.
		if i := strings.IndexAny(arg, "%\"\r\n"); i >= 0 {
			return fmt.Errorf("the argument %q contains %q, which cmd.exe cannot pass to a batch file as text; "+
				"put it in a file or in env", arg, arg[i])
		}
		words = append(words, batchWord(arg))
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return fmt.Errorf("finding cmd.exe: %w", err)
	}
	cmd.Path = filepath.Join(system, "cmd.exe")
	// No AutoRun commands, no !NAME!, and only the outer quotes are removed.
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	return nil
}

// batchFile returns the file that Windows would run for path, and whether it is a batch file.
func batchFile(path, dir string) (file string, isBatch bool) {
	// Abs drops the trailing dots and spaces that Windows ignores, and LookPath adds an extension.
	file, err := filepath.Abs(disk.From(dir, path))
	if err == nil {
		file, err = exec.LookPath(file)
	}
	extension := strings.ToLower(filepath.Ext(file))
	return file, err == nil && (extension == ".bat" || extension == ".cmd")
}

// batchWord spells arg so that it is one argument and no syntax, both to cmd.exe
// and to a program that the batch file hands it on to.
func batchWord(arg string) string {
	if arg != "" && !strings.ContainsAny(arg, " \t\v\f\u00a0&|<>^()[]{}!,;='`~+") {
		return arg
	}
	// A program halves the backslashes before a quote.
	lastBackslashes := arg[len(strings.TrimRight(arg, `\`)):]
	return `"` + arg + lastBackslashes + `"`
}
