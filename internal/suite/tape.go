package suite

import (
	"bytes"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/runner"
	"github.com/trigate/trigate/internal/tape"
)

// checkTape refuses a case that cannot have the tape that it names.
func (e *engine) checkTape(f *file, c *casefile.Case) error {
	tri, embedded := e.Run.Runtime.(*runner.Tri)
	if !embedded || c.Tape == "" {
		return nil
	}
	if len(c.Steps) > 0 {
		return c.Errorf("tape", "`tape` cannot be honoured with `steps`: a tape holds one run, so make each step a case with its own")
	}
	name, err := f.TapeName(c)
	if err != nil {
		return err
	}
	if cases := tri.Tapes.Claims(e.root, e.findClaims)[strings.ToLower(name)]; len(cases) > 1 {
		return c.Errorf("tape", "%s and %s would share the tape %s: give each case its own", cases[0], cases[1], e.shown(name))
	}
	return nil
}

// findClaims reads every header of the suite, selected or not: a case that does
// not run may still pin a tape. Names that some file system confuses count as one.
func (e *engine) findClaims() runner.TapeClaims {
	all := &engine{root: e.root, Config: Config{Dir: e.Dir, Match: slices.Concat(e.Match, []string{"**/*.tri"}), Ignore: e.Ignore}}
	entries, _ := all.discover() // what is wrong with a folder or a file is reported when it is loaded
	claims := runner.TapeClaims{}
	for _, found := range entries {
		if found.err != nil || found.orphan {
			continue
		}
		source, _ := os.ReadFile(e.abs(found.path))
		if !bytes.Contains(source, []byte("tape")) {
			continue
		}
		header, err := casefile.Parse(found.path, source)
		for i := 0; err == nil && i < header.Len(); i++ {
			c, id := header.Case(i), ID{Path: found.path}
			if header.Named {
				id.Case = c.Name
			}
			if name := strings.ToLower(path.Join(path.Dir(found.path), c.Tape)); c.Tape != "" {
				claims[name] = append(claims[name], id.String())
			}
		}
	}
	return claims
}

func diverged(result *runner.Result) bool {
	return result.Err != nil && errors.As(result.Err, new(*tape.Outcome))
}

// divergence reports a replay that differs from its tape. The tape has only a
// digest of the output, so the transcript is what can show how that differs.
func (e *engine) divergence(j job, result *runner.Result) Outcome {
	out := noResult(result)
	got := j.block(result)
	if want := j.file.expected(got.Name); want != nil && len(want.Runs) == 1 {
		got.Runs[0].Exit = want.Runs[0].Exit // the replay has none
		out.Report = excerpt(result.Err.Error()) + e.mismatch(j.file, want, got)
	}
	switch {
	case j.c.TapeDigest != "":
	case e.recordsTapes() != nil:
		out.Report += "the tape is new, so something varies that it does not hold: bind such a function with Outside\n"
	case !e.NoUpdate:
		out.Report += "if the change is meant, record the tape anew with go test -gate.record\n"
	}
	return out
}
