package gate

import (
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/sys/proc"
)

// Inherited returns the part of this process's environment that a judged command gets.
func Inherited() []string { return append(proc.Environ(), settings.HarmlessEnv()...) }

// environ returns the environment of a leaf's command. The last entry of a name counts.
func (g *Gate) environ(leaf *plan.Leaf) []string { return environ(g.tree, leaf, g.options.Env) }

func environ(t *tree.Tree, leaf *plan.Leaf, overrides []string) []string {
	inherited, _ := inherit(leaf, append(Inherited(), overrides...))
	return slices.Concat(inherited, []string{"PWD=" + t.Abs(leaf.Dir)}, leaf.Env)
}

// noteWithheld ends the log of a leaf that did not pass with the variables that it may have missed.
func noteWithheld(log io.Writer, leaf *plan.Leaf) {
	if _, names := inherit(leaf, Inherited()); len(names) > 0 {
		fmt.Fprintf(log, "\ntri: withheld options in %s; a leaf that needs them lists that in `variables`\n",
			strings.Join(names, ", "))
	}
}

// variables returns what a receipt keeps of the variables that the leaf lists.
func (g *Gate) variables(leaf *plan.Leaf, env []string) (map[string]string, error) {
	digests := map[string]string{}
	for _, name := range leaf.Variables {
		value, ok := envvar.Lookup(env, name)
		if !ok {
			digests[name] = "unset"
			continue
		}
		digest, err := g.valueDigests.Get(name+"="+value, func() (string, error) {
			// Receipts are published and values may be secret, so each guess is made slow.
			const rounds = 100_000
			key, err := pbkdf2.Key(sha256.New, value, []byte("trigate variable "+name), rounds, sha256.Size)
			return fmt.Sprintf("pbkdf2:%x", key), err
		})
		if err != nil {
			return nil, err
		}
		digests[name] = digest
	}
	return digests, nil
}

// Program returns the file that a leaf runs: a path starts at the leaf's dir,
// and a bare name is looked up on the leaf's PATH.
func Program(t *tree.Tree, leaf *plan.Leaf) (string, error) {
	return findProgram(leaf.Command[0], t.Abs(leaf.Dir), environ(t, leaf, nil))
}

func findProgram(name, dir string, env []string) (string, error) {
	inDir := func(file string) (string, error) {
		file = disk.From(dir, file)
		return exec.LookPath(file)
	}
	if filepath.Base(name) != name {
		file, err := inDir(name)
		if err != nil {
			return "", fmt.Errorf("cannot run %s: %w", name, withoutPath(errors.Unwrap(err)))
		}
		return file, nil
	}
	for _, entry := range filepath.SplitList(envvar.Get(env, "PATH")) {
		if file, err := inDir(filepath.Join(entry, name)); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("cannot run %s: no such program on PATH", name)
}

// withoutPath returns the cause of an error about a file that the caller names itself.
func withoutPath(err error) error {
	if path := new(fs.PathError); errors.As(err, &path) {
		return path.Err
	}
	return err
}
