package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/sys/disk"
)

// initPlan writes a first plan to file, or if that is "" beside go.mod.
func initPlan(a *app.App, file string) error {
	current, err := disk.Real(".")
	if err != nil {
		return err
	}
	module := disk.Above(current, "go.mod")
	if module == "" {
		return errors.New("no go.mod here or in a parent directory: run this inside a Go module")
	}
	if file == "" {
		file = nearPath(filepath.Join(module, defaultPlan))
	}
	if _, err := os.Lstat(file); err == nil {
		return fmt.Errorf("%s exists: edit it, or delete it first", file)
	}
	mkdirErr := os.MkdirAll(filepath.Dir(file), 0o777)
	dir, dirErr := disk.Real(filepath.Dir(file))
	text, err := plan.Initial(module, dir)
	if err := errors.Join(mkdirErr, dirErr, err); err != nil {
		return err
	}
	if err := safefile.Write(file, strings.NewReader(text)); err != nil {
		return err
	}
	next := []string{"tri", "gate"}
	if file != defaultPlan {
		next = append(next, "--plan", file)
	}
	fmt.Fprintf(a.Stdout, "wrote %s; commit it, and run: %s\n", file, testname.Command(next...))
	return nil
}
