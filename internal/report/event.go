package report

import "github.com/trigate/trigate/internal/result/verdict"

// The attributes through which a gate suite speaks to the reader.
const (
	VerdictAttr = verdict.Attr        // pass, fail or hold; given several times, the worst counts
	CasesAttr   = verdict.CasesAttr   // how many cases a suite ran; given several times, they add up
	VacuousAttr = verdict.VacuousAttr // how many of its passes asserted nothing; they add up too
	SkipAttr    = verdict.SkipAttr    // why a case is a counted skip: SkipOnly or SkipKnown
)

// The values of SkipAttr.
const (
	SkipOnly  = "only"  // the case does not apply to this host
	SkipKnown = "known" // the case is a known bug, and still fails
)

// An event is the part of a line of go test -json that a verdict rests on.
type event struct {
	Action      string
	Package     string   `json:",omitempty"`
	ImportPath  string   `json:",omitempty"`
	Test        string   `json:",omitempty"`
	Output      string   `json:",omitempty"`
	FailedBuild string   `json:",omitempty"`
	Key         string   `json:",omitempty"`
	Value       string   `json:",omitempty"`
	Elapsed     *float64 `json:",omitempty"` // in seconds
}
