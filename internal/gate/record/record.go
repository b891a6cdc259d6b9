// Package record is what a gate keeps of each run: the receipt format, and the
// .gate directory with its locks.
package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// version is the newest format that this release reads, and the one that it writes.
const version = 3

// Strict is the first version that says all that verify asks: what was ignored,
// whether the inputs were narrowed, and whether a hold may be a failure.
const Strict = 3

// A Record is how one run of one leaf ended. That of a pass is a receipt.
//
// The fields from GOFLAGS to Needs are what would rerun the leaf. Version 2 has no suspect, narrowed
// or ignored. Version 1 also lacks ran, go, variables and needs, and so holds under verify --fresh.
type Record struct {
	Version int             `json:"version"`
	Verdict verdict.Verdict `json:"verdict"`
	Cause   string          `json:"cause,omitempty"`   // why it is no pass
	Flaky   string          `json:"flaky,omitempty"`   // for a pass, the cause of an earlier failure on the same sources
	Suspect string          `json:"suspect,omitempty"` // for a hold, the failure that it may be or that it follows
	Totals  *report.Totals  `json:"totals,omitempty"`  // the counts of its report
	Leaf    *plan.Leaf      `json:"leaf"`              // as declared, with its timeout in nanoseconds
	Host    string          `json:"host"`              // the host's label
	Origin
	Ran       *Ran              `json:"ran,omitempty"` // nil in version 1
	Started   time.Time         `json:"started"`       // in UTC
	Seconds   float64           `json:"seconds"`
	GOFLAGS   string            `json:"goflags"`
	Go        map[string]string `json:"go,omitempty"`        // the settings of go env that decide what is built
	Variables map[string]string `json:"variables,omitempty"` // a digest of each value
	Program   File              `json:"program,omitzero"`
	Inputs    []Input           `json:"inputs,omitempty"`
	Narrowed  bool              `json:"narrowed,omitempty"` // they have left out sources, when it ran or since
	Needs     []Need            `json:"needs,omitempty"`
	Log       string            `json:"log"` // its SHA-256
	Evidence  []File            `json:"evidence,omitempty"`
	// Seal is the digest of all the rest. It shows damage and edits; as anyone
	// can compute it, it is no signature.
	Seal string `json:"seal"`
}

// An Origin is the source tree that a record speaks for. A receipt that stands
// takes the current one.
type Origin struct {
	Commit   string   `json:"commit"` // "" outside git
	Dirty    bool     `json:"dirty"`
	Changes  []string `json:"changes,omitempty"`  // the first few files that made it dirty
	Plan     string   `json:"plan,omitempty"`     // the digest of the whole plan
	Dir      string   `json:"dir,omitempty"`      // the plan's directory, from the top of the repository
	GitError string   `json:"gitError,omitempty"` // why git named no commit
}

// Ran is the source tree in which the command ran. It never changes.
type Ran struct {
	Commit   string   `json:"commit"`
	Dirty    bool     `json:"dirty"`
	Modified []string `json:"modified,omitempty"` // the first few tracked files that changed meanwhile
	Ignored  []string `json:"ignored,omitempty"`  // the first few ignored paths that the plan does not account for
	// Untracked says that git did not track all of the default inputs.
	Untracked bool `json:"untracked,omitempty"`
}

// IsFresh reports whether the command is known to have run in the tree that r speaks for.
func (r *Record) IsFresh() bool {
	return r.Ran != nil && r.Ran.Commit == r.Commit && r.Ran.Dirty == r.Dirty
}

// A Need is a leaf that another needed, directly or not, and the evidence that it had left.
type Need struct {
	Leaf     string `json:"leaf"`
	Evidence []File `json:"evidence"`
}

// A File is a file and the digest of its content.
type File struct {
	Path       string `json:"path"`
	Digest     string `json:"digest"`
	Executable bool   `json:"executable,omitempty"` // of evidence
}

// An Input is one of a leaf's patterns, and the digest of its tree.Listing.
type Input struct {
	Pattern string `json:"pattern"`
	Files   int    `json:"files"`
	Digest  string `json:"digest"`
}

// Encode returns the record as sealed JSON.
func (r *Record) Encode() []byte {
	sealed := *r
	sealed.Version = cmp.Or(r.Version, version)
	sealed.Seal = sealed.seal()
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(&sealed) // plain data always encodes
	return out.Bytes()
}

func (r *Record) seal() string {
	open := *r
	open.Seal = ""
	data, _ := json.Marshal(&open) // plain data always encodes
	// A byte that is not UTF-8 is written as this escape, and read back as the character.
	return tree.Sum(bytes.ReplaceAll(data, []byte(`\ufffd`), []byte("\uFFFD")))
}

// ErrSeal says that no field of a record can be trusted.
var ErrSeal = errors.New("it was altered after it was written")

// Decode reads what Encode wrote. If only the seal is wrong, it returns the
// record with the error, so that the leaf can be named.
func Decode(data []byte) (*Record, error) {
	data = bytes.TrimPrefix(data, []byte(literal.BOM))
	var head struct{ Version int }
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, fmt.Errorf("not a receipt: %w", err)
	case head.Version > version:
		return nil, fmt.Errorf("version %d is newer than this release reads (%d): upgrade trigate", head.Version, version)
	}
	r := new(Record)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(r); {
	case err != nil:
		return nil, fmt.Errorf("not a receipt: %w", err)
	case r.Version < 1 || r.Leaf == nil:
		return nil, errors.New("not a receipt: it has no version or no leaf")
	case r.Seal != r.seal():
		return r, ErrSeal
	}
	return r, nil
}
