package runner

import (
	"path"
	"path/filepath"
)

// WorkingDir returns the directory in which the call runs: the work directory,
// unless the header's dir or the caller has chosen another.
func (c Call) WorkingDir() (string, error) {
	if c.Dir != "" {
		return c.Dir, nil
	}
	return c.Work.Dir()
}

// enterDir sets the directory that the header names for the call's step, if any.
func (c *Call) enterDir() (err error) {
	if c.Case.StepAt(c.Step).Dir != nil {
		c.Dir, err = c.Work.StepDir(c.Step)
	}
	return err
}

// caseFile returns the path of the case file from where the call runs.
func (c Call) caseFile() (string, error) {
	name := path.Base(c.File.ID)
	if c.Dir == "" {
		return name, nil
	}
	work, err := c.Work.Dir()
	if err != nil {
		return "", err
	}
	return filepath.Rel(c.Dir, filepath.Join(work, name))
}
