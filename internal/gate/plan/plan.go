// Package plan reads a gate.plan, and is the one planner that turns targets
// into an ordered list of leaves. It looks at no file but the plan.
package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/sys/disk"
)

// The targets that every plan has.
const (
	Test = "test" // every bounded leaf
	Deep = "deep" // every leaf
)

// Bounded is the class of the leaves that every routine run includes.
const Bounded = "bounded"

// A Plan is a set of leaves whose names, needs and pools are known to be sound.
type Plan struct {
	Path   string         // the file, as it was named
	Dir    string         // its directory: absolute, and without links, so that .. means one thing
	Leaves []*Leaf        // as declared, but each after those that it needs
	Pools  map[string]int // the depth of each pool

	byName map[string]*Leaf
	groups map[string][]*Leaf
}

// A Leaf is one command and what its verdict rests on, with the plan's defaults
// filled in. Its JSON form is part of the receipt format.
type Leaf struct {
	Name          string        `json:"name"`
	Claim         string        `json:"claim,omitempty"`
	Class         string        `json:"class,omitempty"`
	Groups        []string      `json:"groups,omitempty"`
	Hosts         []string      `json:"hosts,omitempty"`
	Pool          string        `json:"pool,omitempty"`
	Needs         []string      `json:"needs,omitempty"`
	Requires      []string      `json:"requires,omitempty"`
	Command       []string      `json:"command"`
	Dir           string        `json:"dir,omitempty"`
	Env           []string      `json:"env,omitempty"`
	Report        report.Format `json:"report,omitempty"`
	ReportFiles   []string      `json:"reportFiles,omitempty"`
	Skips         []string      `json:"skips,omitzero"` // before version 3 of a receipt, nil allowed any skip
	Quiet         bool          `json:"quiet,omitempty"`
	Variables     []string      `json:"variables,omitempty"`
	Inputs        []string      `json:"inputs,omitempty"`
	Evidence      []string      `json:"evidence,omitempty"`
	Timeout       time.Duration `json:"timeout,omitempty"`
	MemoryCeiling int64         `json:"memoryCeiling"`

	source *literal.Value
}

// Load reads the plan at path.
func Load(path string) (*Plan, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	src, err := io.ReadAll(io.LimitReader(f, literal.MaxSource+1))
	if err != nil {
		return nil, err
	}
	p, err := parse(string(src))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	p.Path = path
	p.Dir, err = disk.Real(filepath.Dir(path))
	return p, err
}

// Digest identifies what the plan declares, however its file is laid out.
func (p *Plan) Digest() string {
	h := sha256.New()
	out := json.NewEncoder(h)
	_, _ = out.Encode(p.Leaves), out.Encode(p.Pools) // plain data always encodes
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}

// Line returns the line of its plan on which the leaf is declared, or 0 if it has none.
func (l *Leaf) Line() int {
	if l.source == nil {
		return 0
	}
	return int(l.source.Pos.Line)
}

// Errorf returns an error at the place where leaf sets key.
func (p *Plan) Errorf(leaf *Leaf, key, format string, args ...any) error {
	return fmt.Errorf("%s:%w", p.Path, leaf.errorf(key, format, args...))
}

func (l *Leaf) errorf(key, format string, args ...any) error {
	pos := l.source.Pos
	if f := l.source.Field(key); f != nil {
		pos = f.Pos
	}
	return pos.Errorf("leaf %q: %s", l.Name, fmt.Sprintf(format, args...))
}
