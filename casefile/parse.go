package casefile

import (
	"errors"
	"strings"

	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/testname"
)

const maxCases = 100_000

// Parse reads the header of the case file src. The path's extension says
// whether the file is a .tri file, and the path leads each error, which is an
// *Error. A file without a header has one case with nothing set.
func Parse(path string, src []byte) (*File, error) {
	find := commentHeader
	if strings.HasSuffix(path, ".tri") {
		find = triHeader
	}
	header, err := find(src)
	if err != nil {
		return nil, locate(path, err)
	}
	file, err := declare(path, header)
	return file, locate(path, err)
}

func triHeader(src []byte) (*literal.Value, error) {
	if len(src) > literal.MaxSource {
		return nil, literal.Pos{Line: 1, Col: 1}.Errorf("the file is larger than the limit of %d MiB", literal.MaxSource>>20)
	}
	return literal.NewScanner(string(src)).Header()
}

// locate turns an error of package literal into an *Error.
func locate(path string, err error) error {
	if err == nil {
		return nil
	}
	var e *literal.Error
	if errors.As(err, &e) {
		return &Error{Path: path, Line: int(e.Pos.Line), Col: int(e.Pos.Col), Msg: e.Msg}
	}
	return err
}

func declare(path string, header *literal.Value) (*File, error) {
	file := &File{HasHeader: header != nil, base: Case{Name: "default", Class: Bounded, path: path, file: header}}
	if header == nil {
		return file, nil
	}
	err := file.base.setAll(header, fileKeys)
	switch cases := header.Field("cases"); {
	case err != nil:
	case cases == nil:
		err = file.base.finish()
	default:
		err = file.setCases(cases)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f *File) setCases(list *literal.Field) (err error) {
	f.Named = true
	if f.named, err = chests(list); err != nil {
		return err
	}
	if len(f.named) > maxCases {
		return list.Pos.Errorf("%d cases are more than the limit of %d in a file: split it", len(f.named), maxCases)
	}
	spelled := make(map[string]*literal.Value, len(f.named))
	var c Case
	for i := 0; err == nil && i < len(f.named); i++ {
		if err = f.fill(&c, i); err == nil {
			err = claimName(c.own, spelled)
		}
	}
	return err
}

// fill makes c the i-th named case.
func (f *File) fill(c *Case, i int) error {
	*c = f.base
	c.own = &f.named[i].Value
	if err := c.setAll(c.own, caseKeys); err != nil {
		return err
	}
	return c.finish()
}

// claimName enters a case's name among those taken so far, by go test's spelling.
func claimName(entry *literal.Value, taken map[string]*literal.Value) error {
	f := entry.Field("name")
	if f == nil {
		return entry.Pos.Errorf("this case has no `name`")
	}
	name := &f.Value
	spelling := testname.Spell(name.Text)
	switch other := taken[spelling]; {
	case name.Text == "":
		return name.Pos.Errorf("a case's name cannot be empty")
	case strings.Contains(name.Text, "/"):
		return name.Pos.Errorf("case name %q holds `/`, which go test reads as a subtest", name.Text)
	case other == nil:
		taken[spelling] = name
		return nil
	case other.Text == name.Text:
		return name.Pos.Errorf("case name %q is already used on line %d", name.Text, other.Pos.Line)
	default:
		return name.Pos.Errorf("go test spells both %q and %q (line %d) as %s: rename one", name.Text, other.Text, other.Pos.Line, spelling)
	}
}

// finish reads what depends on all of a case's other keys.
func (c *Case) finish() error {
	if c.TapeDigest != "" && c.Tape == "" {
		return c.field("tapeDigest").Pos.Errorf("`tapeDigest` pins a tape, but the case has no `tape`")
	}
	steps := c.field("steps")
	if steps == nil {
		return nil
	}
	entries, err := chests(steps)
	if err != nil {
		return err
	}
	c.Steps = make([]Step, len(entries))
	for i := range entries {
		step := Case{Step: c.Step}
		if err := step.setAll(&entries[i].Value, stepKeys); err != nil {
			return err
		}
		c.Steps[i] = step.Step
	}
	return nil
}

// chests returns the entries of a chest[] that must have some.
func chests(f *literal.Field) ([]literal.Field, error) {
	if err := f.Check("chest[]"); err != nil {
		return nil, err
	}
	if len(f.Value.Fields) == 0 {
		return nil, f.Pos.Errorf("`%s` is empty, so nothing would run: add an entry or remove the key", f.Name)
	}
	return f.Value.Fields, nil
}
