package review

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/sys/disk"
)

// options returns where the changes are that the flags and the paths ask for.
func (f *reviewFlags) options(paths []string) (opts review.Options, err error) {
	current, err := os.Getwd()
	if err != nil {
		return opts, err
	}
	opts = review.Options{Untrusted: f.from != ""}
	opts.Root = change.CheckoutRoot(current)
	for _, path := range paths {
		if _, err := os.Lstat(path); err != nil {
			return opts, app.Usagef("%w", err)
		}
		opts.Paths = append(opts.Paths, filepath.Clean(disk.From(current, path)))
	}
	if opts.Untrusted {
		opts.Dir = filepath.Clean(f.from)
		opts.Formats = formats(opts.Root)
		// A suite's data may have a go.mod, and its changes are still those of the module that ran it.
		if len(paths) > 0 && hasChanges(opts) {
			return opts, nil
		}
		opts.Root, err = onlyCheckout(opts.Paths, opts.Root)
		opts.Formats = formats(opts.Root)
		return opts, err
	}
	store := change.Open("", current)
	if store == nil {
		return opts, errors.New("this account has no cache directory, so no change was saved; " +
			"use -gate.pending=DIR and --from DIR")
	}
	opts.Dir, opts.Formats = store.Dir, formats(opts.Root)
	for _, root := range checkoutsOf(opts.Paths, opts.Root) {
		other := change.Open("", root)
		isOther := func(c review.Checkout) bool { return c.Dir == other.Dir }
		if other.Dir != store.Dir && !slices.ContainsFunc(opts.Others, isOther) {
			opts.Others = append(opts.Others, review.Checkout{Root: other.Root, Dir: other.Dir})
		}
	}
	return opts, nil
}

func hasChanges(opts review.Options) bool {
	r, err := review.Load(opts)
	return err == nil && leftOf(r) > 0
}

// checkoutOf returns the checkout that a path is in. One that is in none belongs to the current one.
func checkoutOf(path, current string) string {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		path = filepath.Dir(path)
	}
	if root := disk.Above(path, "go.mod", ".git"); root != "" {
		return root
	}
	return current
}

// onlyCheckout returns the checkout of the paths. A change from elsewhere does not say
// which it is of, so there can be only one.
func onlyCheckout(paths []string, current string) (root string, err error) {
	if len(paths) == 0 {
		return current, nil
	}
	root = checkoutOf(paths[0], current)
	if slices.ContainsFunc(paths, func(path string) bool { return checkoutOf(path, current) != root }) {
		return "", app.Usagef("with --from, the paths must be in one module")
	}
	return root, nil
}

// checkoutsOf returns the checkouts that the paths are in, and the modules that they contain.
// Without paths it returns those in the current checkout.
func checkoutsOf(paths []string, current string) (roots []string) {
	// A directory that is no checkout may be a whole disk.
	if len(paths) == 0 && disk.Above(current, "go.mod", ".git") != "" {
		paths = []string{current}
	}
	for _, path := range paths {
		roots = append(roots, checkoutOf(path, current))
		// The separator makes it enter a link. What cannot be read has no change to accept.
		top := path + string(filepath.Separator)
		_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, _ error) error {
			if entry == nil || file == top {
				return nil
			}
			if name := entry.Name(); name == "go.mod" || name == ".git" {
				roots = append(roots, filepath.Dir(file))
			}
			if entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
				return filepath.SkipDir
			}
			return nil
		})
	}
	return roots
}
