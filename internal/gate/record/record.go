// Package record is what a gate keeps of each run: the receipt format, and the
// .gate folder with its locks. Of our packages it imports plan, tree and verdict.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// version is the newest format that this release reads, and the one that it writes.
const version = 1

// A Record is how one run of one leaf ended. That of a pass is a receipt.
type Record struct {
	Version int             `json:"version"`
	Verdict verdict.Verdict `json:"verdict"`
	Cause   string          `json:"cause,omitempty"`
	Totals  *report.Totals  `json:"totals,omitempty"`
	Leaf    *plan.Leaf      `json:"leaf"`
	Host    string          `json:"host"`
	Origin
	Started  time.Time `json:"started"`
	Seconds  float64   `json:"seconds"`
	GOFLAGS  string    `json:"goflags"`
	Program  File      `json:"program,omitzero"`
	Inputs   []Input   `json:"inputs,omitempty"`
	Log      string    `json:"log"`
	Evidence []File    `json:"evidence,omitempty"`
	// Seal is the digest of all the rest. It shows damage and edits; as anyone
	// can compute it, it is no signature.
	Seal string `json:"seal"`
}

// An Origin is the source tree that a record speaks for.
type Origin struct {
	Commit  string   `json:"commit"` // "" outside git
	Dirty   bool     `json:"dirty"`
	Changes []string `json:"changes,omitempty"` // the first few files that made it dirty
	Plan    string   `json:"plan,omitempty"`    // the digest of the whole plan
}

// A File is a file and the digest of its content.
type File struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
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
	sealed.Version = version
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
