package verdict

import (
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// document is what tri verdict --json prints.
type document struct {
	Version int             `json:"version"`
	Verdict verdict.Verdict `json:"verdict"`
	Reports []reportJSON    `json:"reports"`
}

type reportJSON struct {
	File     string          `json:"file"`
	Verdict  verdict.Verdict `json:"verdict"`
	Cause    string          `json:"cause,omitempty"`
	Totals   report.Totals   `json:"totals"`
	Problems []problemJSON   `json:"problems,omitempty"`
}

// A problemJSON is a test that failed or held.
type problemJSON struct {
	Package string          `json:"package,omitempty"`
	Name    string          `json:"name"`
	Verdict verdict.Verdict `json:"verdict"`
	File    string          `json:"file,omitempty"`
	Line    int             `json:"line,omitempty"`
	Output  string          `json:"output,omitempty"`
}

// add takes in the report that was read from file, which is "-" for a stream.
func (d *document) add(file string, r *report.Result, cases []report.Test) {
	one := reportJSON{File: file, Verdict: r.Verdict, Cause: r.Cause, Totals: r.Totals}
	for _, t := range cases {
		if t.Verdict != verdict.Pass {
			one.Problems = append(one.Problems, problemJSON{t.Package, t.Name, t.Verdict, t.File, t.Line, t.Output})
		}
	}
	d.Verdict, d.Reports = verdict.Worse(d.Verdict, r.Verdict), append(d.Reports, one)
}
