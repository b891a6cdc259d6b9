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
	file := &File{
		HasHeader: header != nil,
		Cases:     []Case{{Name: "default", Class: Bounded, path: path, file: header}},
	}
	if header == nil {
		return file, nil
	}
	base := &file.Cases[0]
	if err := base.setAll(header, fileKeys); err != nil {
		return nil, err
	}
	cases := header.Field("cases")
	if cases == nil {
		return file, base.finish()
	}
	var err error
	file.Named = true
	if file.Cases, err = namedCases(base, cases); err != nil {
		return nil, err
	}
	return file, nil
}

func namedCases(base *Case, list *literal.Field) ([]Case, error) {
	entries, err := chests(list)
	if err != nil {
		return nil, err
	}
	if len(entries) > maxCases {
		return nil, list.Pos.Errorf("%d cases are more than the limit of %d in a file: split it", len(entries), maxCases)
	}
	cases := make([]Case, len(entries))
	spelled := make(map[string]*Case, len(entries))
	for i := range entries {
		c := &cases[i]
		*c = *base
		c.own = &entries[i].Value
		if err := c.setAll(c.own, caseKeys); err != nil {
			return nil, err
		}
		if err := c.claimName(spelled); err != nil {
			return nil, err
		}
		if err := c.finish(); err != nil {
			return nil, err
		}
	}
	return cases, nil
}

// claimName enters c among the names taken so far, by go test's spelling.
func (c *Case) claimName(taken map[string]*Case) error {
	f := c.own.Field("name")
	if f == nil {
		return c.own.Pos.Errorf("this case has no `name`")
	}
	spelling := testname.Spell(c.Name)
	switch other := taken[spelling]; {
	case c.Name == "":
		return f.Value.Pos.Errorf("a case's name cannot be empty")
	case strings.Contains(c.Name, "/"):
		return f.Value.Pos.Errorf("case name %q holds `/`, which go test reads as a subtest", c.Name)
	case other == nil:
		taken[spelling] = c
		return nil
	case other.Name == c.Name:
		return f.Value.Pos.Errorf("case name %q is already used on line %d", c.Name, other.own.Pos.Line)
	default:
		return f.Value.Pos.Errorf("go test spells both %q and %q (line %d) as %s: rename one",
			c.Name, other.Name, other.own.Pos.Line, spelling)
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
