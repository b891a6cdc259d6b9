package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Clean is a fresh checkout of HEAD. It lies outside the repository, where
// no go.work or node_modules of the working tree is above it.
type Clean struct {
	Plan   *plan.Plan    // as the commit has it
	Store  record.Store  // of the working tree, for [Options]
	Source tree.Checkout // the working tree, whose changes are left out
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
	return c, nil
}

// Remove deletes the checkout.
func (c *Clean) Remove() error { return proc.RemoveAll(c.root) }
