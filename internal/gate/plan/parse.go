package plan

import (
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/report"
)

// parse reads a plan's text. An error is a *literal.Error.
func parse(src string) (*Plan, error) {
	header, err := soleHeader(src)
	if err != nil {
		return nil, err
	}
	p := &Plan{Pools: map[string]int{}}
	defaults := Leaf{Class: Bounded}
	for i := range header.Fields {
		switch f := &header.Fields[i]; f.Name {
		case "schemaVersion":
		case "memoryCeiling", "timeout", "hosts", "variables", "inputs":
			err = defaults.set(f)
		case "pools":
			err = p.setPools(f)
		case "leaves":
			err = f.Check("chest[]")
		default:
			err = f.Unknown([]string{
				"schemaVersion", "memoryCeiling", "timeout", "hosts", "variables", "inputs", "pools", "leaves",
			})
		}
		if err != nil {
			return nil, err
		}
	}
	leaves := header.Field("leaves")
	if leaves == nil || len(leaves.Value.Fields) == 0 {
		return nil, header.Pos.Errorf("the plan has no `leaves`, so it could prove nothing")
	}
	for i := range leaves.Value.Fields {
		leaf, err := parseLeaf(&leaves.Value.Fields[i].Value, defaults)
		if err != nil {
			return nil, err
		}
		p.Leaves = append(p.Leaves, leaf)
	}
	return p, p.link()
}

// soleHeader returns the #{ ... } that must be all of src, comments aside.
func soleHeader(src string) (*literal.Value, error) {
	if len(src) > literal.MaxSource {
		return nil, literal.Pos{Line: 1, Col: 1}.Errorf("the plan is larger than the limit of %d MiB", literal.MaxSource>>20)
	}
	scanner := literal.NewScanner(src)
	header, err := scanner.Header()
	if err != nil {
		return nil, err
	}
	next := scanner.Next()
	for next.Kind == literal.Newline {
		next = scanner.Next()
	}
	switch {
	case header == nil && next.Kind == literal.Illegal:
		return nil, next.Pos.Errorf("%s", next.Value)
	case header == nil:
		return nil, next.Pos.Errorf("found %s, want the `#{` that starts a plan", next.Describe())
	case next.Kind != literal.EOF:
		return nil, next.Pos.Errorf("found %s after the plan's last `}`", next.Describe())
	}
	return header, nil
}

func (p *Plan) setPools(f *literal.Field) error {
	if err := f.Check("chest"); err != nil {
		return err
	}
	for i := range f.Value.Fields {
		pool := &f.Value.Fields[i]
		depth, err := pool.Positive("u16")
		if err != nil {
			return err
		}
		p.Pools[pool.Name] = int(depth)
	}
	return nil
}

func parseLeaf(v *literal.Value, leaf Leaf) (*Leaf, error) {
	leaf.source = v
	for i := range v.Fields {
		if err := leaf.set(&v.Fields[i]); err != nil {
			return nil, err
		}
	}
	switch {
	case leaf.Name == "":
		return nil, v.Pos.Errorf("this leaf has no `name`")
	case len(leaf.Command) == 0 || leaf.Command[0] == "":
		return nil, leaf.errorf("command", "it has no `command`: give the program and its arguments")
	case leaf.MemoryCeiling == 0:
		return nil, leaf.errorf("", "it has no memory ceiling: set `memoryCeiling`, as in 4GiB, here or for the plan")
	case leaf.Report == "" && leaf.Skips != nil:
		return nil, leaf.errorf("skips", "it has `skips` but no `report` to find them in")
	case leaf.Report == "" && len(leaf.ReportFiles) > 0:
		return nil, leaf.errorf("reportFiles", "it has `reportFiles` but no `report` to say their format")
	}
	// The files that a verdict rests on are evidence: written by this run, and kept.
	for _, pattern := range leaf.ReportFiles {
		if !slices.Contains(leaf.Evidence, pattern) {
			leaf.Evidence = append(leaf.Evidence, pattern)
		}
	}
	return &leaf, nil
}

func (l *Leaf) set(f *literal.Field) (err error) {
	switch f.Name {
	case "name":
		l.Name, err = one(f, checkTarget)
	case "claim":
		l.Claim, err = one(f, checkText)
	case "class":
		l.Class, err = one(f, checkClass)
	case "groups":
		l.Groups, err = set(f, checkTarget)
	case "hosts":
		l.Hosts, err = set(f, CheckLabel)
	case "pool":
		l.Pool, err = one(f, CheckLabel)
	case "needs":
		l.Needs, err = set(f, CheckLabel)
	case "requires":
		l.Requires, err = host.Requirements(f)
	case "command":
		l.Command, err = list(f, checkText)
	case "dir":
		l.Dir, err = one(f, checkText)
	case "env":
		l.Env, err = f.Environ()
	case "report":
		_, err = one(f, func(name string) (err error) {
			l.Report, err = report.ParseFormat(name)
			return err
		})
	case "inputs":
		l.Inputs, err = set(f, func(pattern string) error { return checkGlob(strings.TrimPrefix(pattern, "!")) })
	case "reportFiles":
		l.ReportFiles, err = set(f, checkGlob)
	case "skips":
		l.Skips, err = set(f, CheckLabel)
	case "variables":
		l.Variables, err = set(f, checkVariable)
	case "quiet":
		err = f.Check("bool")
		l.Quiet = f.Value.Bits != 0
	case "evidence":
		l.Evidence, err = set(f, checkGlob)
	case "timeout":
		var nanoseconds int64
		nanoseconds, err = f.Positive("duration")
		l.Timeout = time.Duration(nanoseconds)
	case "memoryCeiling":
		l.MemoryCeiling, err = f.Positive("u64")
	default:
		err = f.Unknown([]string{
			"name", "claim", "class", "groups", "hosts", "pool", "needs", "requires",
			"command", "dir", "env", "variables", "inputs", "evidence", "timeout", "memoryCeiling",
			"report", "reportFiles", "skips", "quiet",
		})
	}
	return err
}

// one returns a text field that check accepts.
func one(f *literal.Field, check func(string) error) (string, error) {
	if err := f.Check("text"); err != nil {
		return "", err
	}
	if err := check(f.Value.Text); err != nil {
		return "", f.Value.Pos.Errorf("`%s`: %v", f.Name, err)
	}
	return f.Value.Text, nil
}

// list returns a text[] field of which check accepts every element.
func list(f *literal.Field, check func(string) error) ([]string, error) {
	texts, err := f.Texts()
	for i, text := range texts {
		if err := check(text); err != nil {
			return nil, f.Value.Fields[i].Pos.Errorf("`%s`: %v", f.Name, err)
		}
	}
	return texts, err
}

// set is list without what repeats.
func set(f *literal.Field, check func(string) error) ([]string, error) {
	texts, err := list(f, check)
	seen := make(map[string]bool, len(texts))
	return slices.DeleteFunc(texts, func(text string) (again bool) {
		again, seen[text] = seen[text], true
		return again
	}), err
}
