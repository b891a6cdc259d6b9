package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Clean is a fresh checkout of HEAD. It lies outside the repository, where
// no go.work or node_modules of the working tree is above it.
type Clean struct {
	Plan   *plan.Plan    // as the commit has it
	Store  record.Store  // of the working tree, for [Options]
	Source tree.Checkout // the working tree, whose changes are left out
	Env    []string      // the variables that led into the working tree, as they lead into the checkout
	root   string
}

// CheckOut makes a Clean of the repository that contains p. The caller must remove it.
func CheckOut(ctx context.Context, p *plan.Plan, outlets tree.Outlets) (*Clean, error) {
	root, err := os.MkdirTemp("", "tri-clean-")
	if err != nil {
		return nil, err
	}
	working := TreeOf(p)
	working.Disregard(outlets)
	c := &Clean{Store: record.StoreIn(p.Dir), Source: working.View().Checkout(), root: root}
	dir, err := working.Clone(ctx, root)
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	c.Plan, err = plan.Load(filepath.Join(dir, filepath.Base(p.Path)))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is not in the commit: commit it first", p.Path)
	}
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	c.Plan.Path = p.Path // messages name the file that can be edited
	c.Env = redirect(proc.Environ(), working.Top(), tree.New(c.Plan.Dir).Top())
	return c, nil
}

// redirect returns the entries that name paths in the directory from, with the same paths in to. Else
// a PATH or a PYTHONPATH that was set up for the working tree would bring its edits and ignored files along.
func redirect(env []string, from, to string) (changed []string) {
	const separator = string(filepath.ListSeparator)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		paths := strings.Split(value, separator)
		for i, path := range paths {
			if !filepath.IsAbs(path) {
				continue
			}
			file, err := disk.Real(path)
			if disk.Within(path, from) { // it need not exist, and a link there may be in no commit
				file, err = path, nil
			}
			isTemporary := file != from && disk.Within(to, file) // the checkout itself was made there
			if err == nil && disk.Within(file, from) && !isTemporary {
				below, _ := filepath.Rel(from, file) // it is within
				paths[i] = filepath.Join(to, below)
			}
		}
		if moved := strings.Join(paths, separator); moved != value {
			changed = append(changed, name+"="+moved)
		}
	}
	return changed
}

// Remove deletes the checkout.
func (c *Clean) Remove() error { return proc.RemoveAll(c.root) }
