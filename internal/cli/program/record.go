package program

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/tape"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// record runs a program as runProgram does, onto a new tape. An interrupt ends the
// run between two lines, so that the tape and its digest can still be named.
func record(a *app.App, cmd *cobra.Command, flags *tapeFlags, runtime *tri.Runtime, path string, args []string) (int, error) {
	ctx, done := app.Interruptible(cmd.Context())
	defer done()
	cmd.SetContext(ctx)
	var file *os.File
	recording := tapecase.NewRecording(func(program *runner.File) (_ io.Writer, _ tape.Start, err error) {
		var source []byte
		if flags.part == "" {
			source, err = runtime.KeepSource(program)
		}
		if err == nil {
			file, err = createTape(flags.record, programName(program.Abs), source)
		}
		return file, tape.Start{Program: tape.Text(filepath.ToSlash(program.Abs))}, err
	})
	exit, err := runProgram(a, cmd, runtime, recording, path, args)
	if file == nil {
		return exit, err
	}
	if closeErr := errors.Join(file.Sync(), file.Close()); closeErr != nil {
		return 0, errors.Join(err, closeErr)
	}
	fmt.Fprintln(a.Stderr, "tri:", recording.Describe(file.Name()))
	return exit, err
}

// programName returns the name of a project, or of a file without its extension.
func programName(abs string) string {
	if project, ok := strings.CutSuffix(abs, string(filepath.Separator)+filepath.Join("a", "main.tri")); ok && project != "" {
		return filepath.Base(project)
	}
	return strings.TrimSuffix(filepath.Base(abs), ".tri")
}

// createTape makes the first of NAME.tape, NAME-2.tape and so on that is free, and
// writes the source beside it unless that is nil.
func createTape(dir, name string, source []byte) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	for n, stem := 1, name; ; n, stem = n+1, fmt.Sprintf("%s-%d", name, n+1) {
		path := filepath.Join(dir, stem+tape.Ext)
		if _, err := os.Lstat(keptSourcePath(path)); err == nil { // it would be taken for this tape's
			continue
		}
		file, err := createPrivate(path)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil || source == nil {
			return file, err
		}
		if err := keep(keptSourcePath(path), source); err != nil {
			return nil, errors.Join(err, file.Close(), os.Remove(path))
		}
		return file, nil
	}
}

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, tape.Mode)
}

func keep(path string, source []byte) error {
	file, err := createPrivate(path)
	if err != nil {
		return err
	}
	_, err = file.Write(source)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
