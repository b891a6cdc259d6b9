// Package review is tri review, which lists, accepts and rejects pending changes.
package review

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/format/gosource"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/format/raw"
	"github.com/trigate/trigate/internal/format/script"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

// formats returns the kinds of file that a pending change can edit, in the checkout at root.
func formats(root string) map[string]review.Format {
	return map[string]review.Format{
		beside.Name:        {Editor: beside.Editor{}, Divide: beside.Divide, Suffixes: []string{beside.Ext}},
		change.WholeFormat: {Editor: change.WholeFile{}, Suffixes: []string{".golden", beside.Ext}},
		markdown.Name:      {Editor: markdown.Editor{}, Divide: markdown.Divide, Suffixes: []string{".md"}},
		script.TranscriptName: {
			Editor: change.WholeFile{}, Divide: script.DivideTranscript, Suffixes: []string{beside.Ext},
		},
		script.SectionsName: {Editor: change.WholeFile{}, Divide: script.DivideSections},
		gosource.Name:       {Editor: &gosource.Editor{Root: root}, Suffixes: []string{gosource.TestSuffix}},
		change.StatusFormat: {Editor: change.WholeFile{}, Divide: raw.DivideStatus},
	}
}

type reviewFlags struct {
	json, patch    bool
	accept, reject []string
	from           string
}

// Command returns tri review.
func Command(a *app.App) *cobra.Command {
	var flags reviewFlags
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Accept or reject the changes that failing runs have left, by group",
		Long: `A case that fails, and that -update could record, leaves its result as a pending
change. tri review sorts this module's changes into groups with the same edits, the
rare ones last. On a terminal it shows each group and takes a key; elsewhere it lists
them. With a PATH it looks only at the changes there, whichever modules they are of.

It also names the failures that no change mends. It exits 0 if there is none and nothing
is left pending, else 1.`,
		Example: `  tri review
  tri review --accept 3fa9c07be215 --reject all
  tri review --from ci-artifacts/pending
  tri review --patch | git apply`,
		RunE: a.Action(func(cmd *cobra.Command, paths []string) (int, error) {
			if err := app.RefuseEmpty(cmd, "from"); err != nil {
				return 0, err
			}
			opts, err := flags.options(paths)
			if err != nil {
				return 0, err
			}
			left, err := carryOut(cmd.Context(), a, &flags, opts)
			switch {
			case errors.Is(err, errCtrlC):
				return exitCtrlC, nil
			case err != nil:
				return 0, app.Printable(err)
			case left > 0:
				return verdict.Fail.Exit(), nil
			}
			return verdict.Pass.Exit(), nil
		}),
	}
	set := cmd.Flags()
	set.BoolVar(&flags.json, "json", false, "list the groups as JSON")
	set.BoolVar(&flags.patch, "patch", false, "print what --accept all would do, as a patch for git apply")
	set.StringArrayVar(&flags.accept, "accept", nil,
		"accept the group with this `id`, the case of this name, or all; may be repeated")
	set.StringArrayVar(&flags.reject, "reject", nil,
		"reject the group with this `id`, the case of this name, or all; may be repeated")
	set.StringVar(&flags.from, "from", "",
		"review the changes in this `directory`, such as a CI job's, which is not trusted")
	for _, other := range []string{"json", "accept", "reject"} {
		cmd.MarkFlagsMutuallyExclusive("patch", other)
	}
	_ = cmd.MarkFlagDirname("from") // fails only for a flag that does not exist
	return cmd
}

// carryOut does what the flags say, and returns how many changes and failures are left.
func carryOut(ctx context.Context, a *app.App, flags *reviewFlags, opts review.Options) (left int, err error) {
	r, err := review.Load(opts)
	if err != nil {
		return 0, err
	}
	said := a.Stdout
	if flags.json {
		said = a.Stderr
	}
	var decided bool
	switch {
	case flags.patch:
		return leftOf(r), printPatch(a, r)
	case len(flags.accept)+len(flags.reject) > 0:
		decided, err = true, decide(said, r, flags)
	case !flags.json && len(r.Groups) > 0 && isInteractive(a):
		decided, err = true, reviewOnTerminal(ctx, a, r)
	}
	if errors.Is(err, errCtrlC) {
		return 0, err
	}
	if decided { // the groups, and so their ids, may be others now
		var loadErr error
		r, loadErr = review.Load(opts)
		if loadErr != nil {
			return 0, errors.Join(err, loadErr)
		}
	}
	if flags.json {
		return leftOf(r), errors.Join(err, printJSON(a.Stdout, r))
	}
	printList(a.Stdout, r, !decided, len(opts.Paths) > 0)
	return leftOf(r), err
}

func leftOf(r *review.Review) int { return r.Left() + len(r.Failures) }

func decide(w io.Writer, r *review.Review, flags *reviewFlags) error {
	accept, reject, err := r.Decide(flags.accept, flags.reject)
	if err != nil {
		return err
	}
	accepted, err := r.Accept(accept)
	err = errors.Join(err, r.Reject(reject))
	fmt.Fprintf(w, "accepted %s, rejected %d\n", render.Count(len(accepted), "change"), len(reject))
	return err
}

func printPatch(a *app.App, r *review.Review) error {
	changes, _, err := r.Decide([]string{review.All}, nil)
	if err != nil {
		return err
	}
	patch, err := r.Patch(changes)
	if err != nil {
		return err
	}
	if leftOut := r.Left() - len(changes); leftOut > 0 {
		fmt.Fprintf(a.Stderr, "tri: review: the patch leaves out %s: stale, or with a status that flips\n",
			render.Count(leftOut, "change"))
	}
	if len(r.Failures) > 0 {
		fmt.Fprintf(a.Stderr, "tri: review: the patch does not mend %s, which tri review names\n",
			render.Count(len(r.Failures), "failure"))
	}
	_, err = a.Stdout.Write(patch)
	return err
}
