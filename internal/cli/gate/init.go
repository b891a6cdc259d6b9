package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/gate/initial"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/sys/disk"
)

// initPlan writes a first plan to file, or if that is "" to where it belongs.
func initPlan(a *app.App, file string) error {
	current, err := disk.Real(".")
	if err != nil {
		return err
	}
	project, err := initial.Find(current)
	if err != nil {
		return err
	}
	if file == "" {
		file = nearPath(filepath.Join(project.Dir, defaultPlan))
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists: edit it, or delete it first", file)
	}
	mkdirErr := os.MkdirAll(filepath.Dir(file), 0o777)
	dir, dirErr := disk.Real(filepath.Dir(file))
	text, err := project.Plan(dir)
	if err := errors.Join(mkdirErr, dirErr, err); err != nil {
		return err
	}
	if err := safefile.Write(file, strings.NewReader(text)); err != nil {
		return err
	}
	attributes, err := project.KeepLF()
	if err != nil {
		return err
	}
	if attributes != "" {
		fmt.Fprintf(a.Stdout, "added rules to %s, so that gofmt passes on Windows too; commit it\n", nearPath(attributes))
	}
	next := []string{"tri", "gate"}
	if file != defaultPlan {
		next = append(next, "--plan", file)
	}
	fmt.Fprintf(a.Stdout, "wrote %s; commit it, and run: %s\n", file, testname.Command(next...))
	return nil
}
