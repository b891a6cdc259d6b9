package casefile

import (
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/header"
	"github.com/trigate/trigate/internal/lang/literal"
)

const maxCases = 100_000

// Parse reads the header of the case file src. The path's extension says
// whether the file is a .tri file, and the path leads each error, which is an
// *Error. A file without a header has one case with nothing set.
func Parse(path string, src []byte) (*File, error) { return Declare(header.Find(path, src), nil) }

// unset is the case that no header has touched.
var unset = Case{Name: "default", Class: Bounded}

// Declare serves trigate's own packages; use Parse. It returns the cases of the
// header h, whose keys lie over those of under, if that is not nil.
func Declare(h header.Header, under *File) (*File, error) {
	var errs errorList
	for _, err := range h.Errs {
		errs.add(h.Path, err)
	}
	file := &File{HasHeader: h.Value != nil, base: unset}
	file.base.under = &unset
	if under != nil {
		file.base = under.base
		file.base.under = &under.base
	}
	file.base.file = scope{h.Path, h.Value}
	if h.Value != nil {
		file.base.setAll(file.base.file, header.InFile, &errs)
	}
	if cases, path := file.base.field("cases"); cases != nil {
		file.setCases(path, cases, &errs)
	} else {
		file.base.finish(&errs)
	}
	if err := errs.err(); err != nil {
		return nil, err
	}
	return file, nil
}

func (f *File) setCases(path string, list *literal.Field, errs *errorList) {
	named, err := chests(list)
	if len(named) > maxCases {
		err = list.Pos.Errorf("%d cases are more than the limit of %d in a file: split it", len(named), maxCases)
	}
	if err != nil {
		errs.add(path, err)
		return
	}
	f.Named, f.named, f.namedIn = true, named, path
	spelled := make(map[string]*literal.Value, len(named))
	var c Case
	for i := range named {
		f.fill(&c, i, errs)
		errs.add(path, claimName(c.own.value, spelled))
	}
}

// fill makes c the i-th named case.
func (f *File) fill(c *Case, i int, errs *errorList) {
	*c = f.base
	c.own = scope{f.namedIn, &f.named[i].Value}
	c.setAll(c.own, header.InCase, errs)
	c.finish(errs)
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
	case name.Kind != literal.Text:
		return nil // reported with the case's other keys
	case name.Text == "":
		return name.Pos.Errorf("a case's name cannot be empty")
	case strings.Contains(name.Text, "/"):
		return name.Pos.Errorf("case name %q contains `/`, which go test reads as a subtest", name.Text)
	case other == nil:
		taken[spelling] = name
		return nil
	case other.Text == name.Text:
		return name.Pos.Errorf("case name %q is already used on line %d", name.Text, other.Pos.Line)
	default:
		return name.Pos.Errorf("%q and %q (line %d) both map to the subtest name %s: rename one", name.Text, other.Text, other.Pos.Line, spelling)
	}
}

// finish reads what depends on all of a case's other keys.
func (c *Case) finish(errs *errorList) {
	if c.TapeDigest != "" && !c.sets("tape") {
		f, path := c.field("tapeDigest")
		errs.add(path, f.Pos.Errorf("`tapeDigest` pins a tape, but the case has no `tape`"))
	}
	steps, path := c.field("steps")
	if steps == nil {
		return
	}
	entries, err := chests(steps)
	errs.add(path, err)
	c.Steps = make([]Step, len(entries))
	extras := make([]header.StepExtra, len(entries))
	titles := map[string]int32{}
	for i := range entries {
		step := Case{Step: c.Step, extra: c.extra, under: c.under}
		step.setAll(scope{path, &entries[i].Value}, header.InStep, errs)
		c.Steps[i], extras[i] = step.Step, step.Extra().StepExtra
		if title := extras[i].Title; title != "" {
			at := entries[i].Value.Field("name").Value.Pos
			if line, used := titles[title]; used {
				errs.add(path, at.Errorf("step name %q is already used on line %d", title, line))
			}
			titles[title] = at.Line
		}
	}
	c.ownExtra().Steps = extras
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
