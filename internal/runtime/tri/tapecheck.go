package tri

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/outcome"
	"github.com/trigate/trigate/internal/runner"
)

// tapeClaims has, for each tape of a suite, the cases that name it. The keys are
// in lower case, since some file systems confuse names that differ only in that.
type tapeClaims map[string][]string

// Check refuses a case that cannot have the tape that it names.
func (t *Runtime) Check(f *runner.File, c *casefile.Case) error {
	if c.Tape == "" {
		return nil
	}
	if len(c.Steps) > 0 {
		return c.Errorf("tape", "`tape` cannot be honoured with `steps`: a tape holds one run, so make each step a case with its own")
	}
	name, err := tapeName(f, c)
	if err != nil {
		return err
	}
	if cases := t.claimsOf(f)[strings.ToLower(name)]; len(cases) > 1 {
		return c.Errorf("tape", "%s and %s would share the tape %s: give each case its own", cases[0], cases[1], shownTape(f, c))
	}
	return nil
}

// claimsOf returns the claims in f's suite, which are looked for only once.
func (t *Runtime) claimsOf(f *runner.File) tapeClaims {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.claims == nil {
		t.claims = map[string]tapeClaims{}
	}
	if _, known := t.claims[f.Root]; !known {
		t.claims[f.Root] = findClaims(f.Root, f.Suite())
	}
	return t.claims[f.Root]
}

// findClaims reads every header, selected or not: a case that does not run may
// still pin a tape.
func findClaims(root string, files []string) tapeClaims {
	claims := tapeClaims{}
	for _, file := range files {
		source, _ := os.ReadFile(filepath.Join(root, file)) // what is wrong with a file is reported when it is loaded
		if !bytes.Contains(source, []byte("tape")) {
			continue
		}
		header, err := casefile.Parse(file, source)
		for i := 0; err == nil && i < header.Len(); i++ {
			c, id := header.Case(i), outcome.ID{Path: file}
			if header.Named {
				id.Case = c.Name
			}
			if c.Tape != "" {
				name := strings.ToLower(path.Join(path.Dir(file), c.Tape))
				claims[name] = append(claims[name], id.String())
			}
		}
	}
	return claims
}
