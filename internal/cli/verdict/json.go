package verdict

import (
	"github.com/trigate/trigate/internal/cli/app"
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

func printJSON(a *app.App, worst verdict.Verdict, reports []judgedReport) error {
	all := document{Version: 1, Verdict: worst}
	for _, r := range reports {
		one := reportJSON{File: r.file, Verdict: r.Verdict, Cause: r.Cause, Totals: r.Totals}
		for _, t := range r.cases {
			if t.Verdict != verdict.Pass {
				one.Problems = append(one.Problems, problemJSON{t.Package, t.Name, t.Verdict, t.File, t.Line, t.Output})
			}
		}
		all.Reports = append(all.Reports, one)
	}
	return app.PrintJSON(a.Stdout, all)
}
