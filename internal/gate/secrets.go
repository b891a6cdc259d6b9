package gate

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// secrets are the variables that a leaf lists. A receipt has only a hash of each, so the
// log and the reports that are published with it must not have their values either.
type secrets struct {
	mask        *secret.Mask
	credentials []secret.Variable // those that are secret by their name or form
}

func secretsOf(leaf *plan.Leaf, env []string) (s secrets) {
	const shortest = 4 // a value such as 1 is all over a log
	var masked []secret.Variable
	for _, name := range leaf.Variables {
		v := secret.Variable{Name: name, Value: envvar.Get(env, name)}
		if len(v.Value) < shortest {
			continue
		}
		isCredential := secret.Names(nil).InVariable(name, v.Value)
		if isCredential || !secret.Ordinary(v.Value) { // which a setting such as linux is
			v.Guessed = !isCredential
			masked = append(masked, v)
		}
		if isCredential && !secret.Ordinary(v.Value) {
			s.credentials = append(s.credentials, v)
		}
	}
	s.mask = secret.NewMask(masked)
	return s
}

// writer returns what a command is to write to in place of its log.
func (s secrets) writer(log *os.File) (_ io.Writer, flush func() error) {
	if s.mask == nil {
		return log, func() error { return nil }
	}
	w := s.mask.Writer(log)
	return w, w.Flush
}

// maskReport masks a report once it is judged, since a plan's skips name tests as they are.
func (s secrets) maskReport(result *report.Result) {
	if result == nil {
		return
	}
	result.Cause, result.Output = s.mask.Report(result.Cause), s.mask.Report(result.Output)
	for i := range result.Tests {
		t := &result.Tests[i]
		t.Package, t.Name, t.Output = s.mask.Output(t.Package), s.mask.Output(t.Name), s.mask.Report(t.Output)
	}
}

// checkEvidence refuses a file that contains a credential. Evidence is kept byte for
// byte, so it cannot be masked.
func (s secrets) checkEvidence(path string) error {
	for _, v := range s.credentials {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		found, err := secret.NewMask([]secret.Variable{v}).IsIn(file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
		if found {
			return fmt.Errorf("it contains the value of %s", v.Name)
		}
	}
	return nil
}
