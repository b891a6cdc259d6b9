package tree

import (
	"context"
	"os"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

// Unpushed follows the name of a submodule whose commit a clone may be unable to fetch.
const Unpushed = " (its commit is on no remote branch: push it)"

// mereVisit matches the entries of a reflog that arrive at a commit without making it.
var mereVisit = regexp.MustCompile(`^(clone|checkout|reset|branch|fetch)\b`)

// isPushed reports whether the repository at dir shows that a remote has the commit. It asks no remote.
func isPushed(ctx context.Context, dir, commit string) (bool, error) {
	isOn := func(refs string) (bool, error) {
		beyond, err := git(ctx, dir, "rev-list", "-n1", commit, "--not", refs, "--")
		return err == nil && beyond == "", err
	}
	// 1. A branch of a remote has it.
	if pushed, err := isOn("--remotes"); pushed || err != nil {
		return pushed, err
	}
	// 2. Nothing else speaks for a commit that was made here: a tag may be local, and
	// git fetch notes a commit that it already has without asking the remote.
	moves, err := git(ctx, dir, "log", "-g", "--no-show-signature", "--format=%H %gs", "--all", "HEAD", "--")
	if err != nil {
		return false, err
	}
	for line := range strings.Lines(moves) {
		if how, ok := strings.CutPrefix(line, commit+" "); ok && !mereVisit.MatchString(how) {
			return false, nil
		}
	}
	// 3. A shallow clone, as CI makes, lacks the history that would lead to it.
	if shallow, err := git(ctx, dir, "rev-parse", "--is-shallow-repository"); shallow == "true" || err != nil {
		return err == nil, err
	}
	// 4. It was fetched by its name, or from a ref that is no branch.
	file, err := git(ctx, dir, "rev-parse", "--git-path", "FETCH_HEAD")
	if err != nil {
		return false, err
	}
	fetched, _ := os.ReadFile(disk.From(dir, file)) // a new clone has none
	if strings.Contains(string(fetched), commit) {
		return true, nil
	}
	// 5. It came with a tag, as a release does whose branch is gone.
	return isOn("--tags")
}
