package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s *server) addTools(m *mcp.Server) {
	addTool(s, m, &mcp.Tool{
		Name: "test", Title: "Run tests",
		Description: "Run Go tests, .tri cases or Markdown console cases, never from a cache. " +
			"Returns the totals, and each test that failed or held with its output. No tests at all, or a build error, is a fail.",
	}, s.test)
	addTool(s, m, &mcp.Tool{
		Name: "pending_changes", Title: "List pending changes",
		Description: "List how the results of failed cases differ from their recorded expectations, grouped by equal edits. " +
			"A rare group beside a large one is often a bug. It passes if nothing is pending or known to fail, and accepts nothing.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, s.pendingChanges)
	addTool(s, m, &mcp.Tool{
		Name: "mutate", Title: "Find what the tests miss",
		Description: "Make small changes to a copy of the code, and run the tests on each. " +
			"Returns the mutants that no test noticed. " +
			"With revert, it takes back a change instead, and passes if a new or changed test fails without it.",
	}, s.mutate)
	addTool(s, m, &mcp.Tool{
		Name: "gate", Title: "Run the release gate",
		Description: "Run the checks (leaves) of the project's gate.plan. One that has passed on the same inputs does not run again.",
	}, s.gate)
}

type testInput struct {
	Kind  string   `json:"kind,omitempty" jsonschema:"go for Go packages (the default), tri for .tri cases, or console for Markdown cases"`
	Paths []string `json:"paths,omitempty" jsonschema:"directories or files of the project; for go also DIR/...; by default all of it"`
	Run   string   `json:"run,omitempty" jsonschema:"a regular expression for the names of the tests to run"`
}

type totals struct {
	Pass  int `json:"pass"`
	Fail  int `json:"fail"`
	Hold  int `json:"hold"`
	Skip  int `json:"skip"`
	Known int `json:"known,omitempty" jsonschema:"known bugs"`
}

type problem struct {
	Package string `json:"package,omitempty"`
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	File    string `json:"file,omitempty" jsonschema:"from the top of the repository"`
	Line    int    `json:"line,omitempty"`
	Output  string `json:"output,omitempty"`
}

type testResult struct {
	Outcome
	Totals   totals    `json:"totals"`
	Problems []problem `json:"problems,omitempty" jsonschema:"the failures, and then the holds"`
}

func (s *server) test(ctx context.Context, in testInput) (r testResult, err error) {
	var command []string
	everything := "."
	switch in.Kind {
	case "", "go":
		command, everything = slices.Concat([]string{"go", "test", "-json", "-count=1"}, option("-run", in.Run)), "./..."
	case "tri", "console":
		command = slices.Concat([]string{s.tri, "test", "--json"}, option("--run", in.Run), option("--console", in.Kind == "console"))
	default:
		return r, fmt.Errorf("the kind is %.40q, want go, tri or console", in.Kind)
	}
	paths, err := s.paths(in.Paths, everything)
	if err != nil {
		return r, err
	}
	type report struct {
		Verdict, Cause string
		Totals         totals
		Problems       []problem
	}
	outcome, document, err := runTri[struct{ Reports [1]report }](ctx, s, slices.Concat([]string{"verdict", "--json", "--exec", "--"}, command, paths)...)
	only := document.Reports[0]
	outcome.confirm(only.Verdict, only.Cause)
	problems := firstEntries(&outcome, worstFirst(only.Problems, func(p problem) string { return p.Verdict }))
	for i := range problems {
		p := &problems[i]
		clipAll(&p.Package, &p.Name, &p.File)
		p.Output = clip(p.Output, longText)
	}
	return testResult{outcome, only.Totals, problems}, err
}

// worstFirst sorts a list, so that cutting it loses passes before holds, and holds before failures.
func worstFirst[T any](list []T, verdict func(T) string) []T {
	rank := func(entry T) int { return slices.Index([]string{fail, hold, pass}, verdict(entry)) }
	slices.SortStableFunc(list, func(a, b T) int { return rank(a) - rank(b) })
	return list
}

type pendingInput struct {
	Paths []string `json:"paths,omitempty" jsonschema:"only the changes below these directories, or in these files"`
}

type change struct {
	File string `json:"file"`
	Case string `json:"case"`
	Diff string `json:"diff"`
}

type group struct {
	ID      string `json:"id" jsonschema:"the user can pass it to tri review --accept or --reject"`
	Summary string `json:"summary"`
	Count   int    `json:"count" jsonschema:"how many cases have this edit"`
	Example change `json:"example"`
}

type pendingResult struct {
	Outcome
	Groups   []group  `json:"groups,omitempty" jsonschema:"the rarest first"`
	Failures []string `json:"failures,omitempty" jsonschema:"the cases that fail, and that no change would mend"`
}

func (s *server) pendingChanges(ctx context.Context, in pendingInput) (r pendingResult, err error) {
	paths, err := s.paths(in.Paths, ".") // the module may reach above the server's directory
	if err != nil {
		return r, err
	}
	type listed struct {
		ID, Summary string
		Changes     []change
	}
	type listing struct {
		Groups   []listed
		Failures []change
	}
	outcome, document, err := runTri[listing](ctx, s, append([]string{"review", "--json"}, paths...)...)
	if len(document.Groups)+len(document.Failures) > 0 {
		outcome.confirm(fail, "changes are pending, or cases fail that left none")
	}
	for _, failure := range firstEntries(&outcome, document.Failures) {
		clipAll(&failure.Case)
		r.Failures = append(r.Failures, failure.Case)
	}
	slices.SortStableFunc(document.Groups, func(a, b listed) int { return len(a.Changes) - len(b.Changes) })
	for _, l := range firstEntries(&outcome, document.Groups) {
		g := group{ID: l.ID, Summary: l.Summary, Count: len(l.Changes)}
		if g.Count > 0 {
			g.Example = l.Changes[0]
		}
		clipAll(&g.ID, &g.Summary, &g.Example.File, &g.Example.Case)
		g.Example.Diff = clip(g.Example.Diff, longText)
		r.Groups = append(r.Groups, g)
	}
	r.Outcome = outcome
	return r, err
}

type mutateInput struct {
	Paths    []string `json:"paths,omitempty" jsonschema:"Go packages as DIR or DIR/..., files, or .tri projects; by default all packages"`
	Since    string   `json:"since,omitempty" jsonschema:"a git ref: mutate only the lines that changed since the merge base with it"`
	Max      int      `json:"max,omitempty" jsonschema:"try at most this many mutants"`
	MinScore float64  `json:"minScore,omitempty" jsonschema:"pass if at least this percentage is caught; by default every mutant must be"`
	Revert   bool     `json:"revert,omitempty" jsonschema:"with since alone: does a test fail without the change?"`
}

type mutant struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Operator string `json:"operator"`
	Before   string `json:"before"`
	After    string `json:"after"`
	Fate     string `json:"fate" jsonschema:"survived, or unreached if no test runs the line"`
}

type changedTest struct {
	File    string `json:"file"`
	Name    string `json:"name"`
	Outcome string `json:"outcome" jsonschema:"proves, or else passes, unviable, failing or undecided"`
	Detail  string `json:"detail,omitempty"`
}

type mutateResult struct {
	Outcome
	Score  *float64       `json:"score,omitempty" jsonschema:"the percentage that the tests caught"`
	Counts map[string]int `json:"counts,omitempty" jsonschema:"how many mutants met each fate"`
	Notes  string         `json:"notes,omitempty"`
	Missed []mutant       `json:"missed,omitempty" jsonschema:"one stands for all that are missed in a table or constant"`
	Tests  []changedTest  `json:"tests,omitempty" jsonschema:"for revert, the new and changed ones, proofs first"`
}

func (s *server) mutate(ctx context.Context, in mutateInput) (r mutateResult, err error) {
	paths, err := s.paths(in.Paths, "./...")
	if err != nil {
		return r, err
	}
	if strings.HasPrefix(in.Since, "-") {
		return r, fmt.Errorf("since is %.40q, want a git ref", in.Since)
	}
	if in.Revert {
		return s.revert(ctx, in)
	}
	args := slices.Concat([]string{"mutate", "run", "--json"}, option("--since", in.Since), option("--max", in.Max), option("--min-score", in.MinScore), paths)
	outcome, document, err := runTri[struct {
		Verdict, Error string
		Notes          []string
		Score          *float64
		Counts         map[string]int
		Mutants        []struct {
			mutant
			Repeats bool
		}
	}](ctx, s, args...)
	var missed []mutant
	for _, m := range document.Mutants {
		if (m.Fate == "survived" || m.Fate == "unreached") && !m.Repeats {
			missed = append(missed, m.mutant)
		}
	}
	cause := document.Error
	if outcome.Verdict == fail && len(missed) > 0 {
		count := document.Counts["survived"] + document.Counts["unreached"]
		cause = cmp.Or(cause, fmt.Sprintf("the tests missed %d of the mutants", count))
	}
	outcome.confirm(document.Verdict, cause)
	missed = firstEntries(&outcome, missed)
	for i := range missed {
		clipAll(&missed[i].File, &missed[i].Before, &missed[i].After)
	}
	// The cause is short, and a baseline that fails has more to say.
	notes := strings.TrimSpace(strings.Join(append(document.Notes, document.Error), "\n"))
	return mutateResult{outcome, document.Score, document.Counts, clip(notes, longText), missed, nil}, err
}

func (s *server) revert(ctx context.Context, in mutateInput) (r mutateResult, err error) {
	if in.Since == "" || len(in.Paths) > 0 || in.Max != 0 || in.MinScore != 0 {
		return r, errors.New("revert needs since, and takes no paths, max or minScore")
	}
	outcome, document, err := runTri[struct {
		Verdict, Cause, Error string
		Tests                 []changedTest
	}](ctx, s, "mutate", "revert", "--json", "--since="+in.Since)
	cause, notes := cmp.Or(document.Error, document.Cause), document.Error
	if outcome.Verdict == pass {
		cause, notes = "", document.Cause
	}
	outcome.confirm(document.Verdict, cause)
	rank := func(t changedTest) int { return slices.Index([]string{"proves"}, t.Outcome) }
	slices.SortStableFunc(document.Tests, func(a, b changedTest) int { return rank(b) - rank(a) })
	tests := firstEntries(&outcome, document.Tests)
	for i := range tests {
		clipAll(&tests[i].File, &tests[i].Name, &tests[i].Detail)
	}
	return mutateResult{Outcome: outcome, Notes: clip(notes, longText), Tests: tests}, err
}

type gateInput struct {
	Targets []string `json:"targets,omitempty" jsonschema:"leaves, groups, test for the routine leaves (the default), or deep for all"`
	Plan    string   `json:"plan,omitempty" jsonschema:"the plan's file; gate.plan by default"`
	Force   bool     `json:"force,omitempty" jsonschema:"run leaves even if they have passed on the same inputs"`
}

type leaf struct {
	Name    string   `json:"name"`
	Verdict string   `json:"verdict"`
	Cause   string   `json:"cause,omitempty"`
	Flaky   string   `json:"flaky,omitempty" jsonschema:"how it failed before on the same inputs"`
	Stands  bool     `json:"stands,omitempty" jsonschema:"it did not run, since it has passed on the same inputs"`
	Log     string   `json:"log,omitempty" jsonschema:"the file with all its output"`
	Tail    []string `json:"tail,omitempty" jsonschema:"the end of its output"`
}

type gateResult struct {
	Outcome
	Leaves []leaf `json:"leaves,omitempty" jsonschema:"the worst first"`
}

func (s *server) gate(ctx context.Context, in gateInput) (r gateResult, err error) {
	plan, err := s.path(cmp.Or(in.Plan, "gate.plan"))
	if err != nil {
		return r, err
	}
	// After -- a target is neither a flag nor a subcommand.
	args := slices.Concat([]string{"gate", "--json", "--plan=" + plan}, option("--force", in.Force), []string{"--"}, in.Targets)
	outcome, document, err := runTri[struct {
		Verdict string
		Leaves  []leaf
	}](ctx, s, args...)
	leaves := firstEntries(&outcome, worstFirst(document.Leaves, func(l leaf) string { return l.Verdict }))
	var cause string
	if len(leaves) > 0 && leaves[0].Cause != "" {
		cause = leaves[0].Name + ": " + leaves[0].Cause
		outcome.Stderr = "" // it is only the progress
	}
	outcome.confirm(document.Verdict, cause)
	for i := range leaves {
		l := &leaves[i]
		clipAll(&l.Name, &l.Cause, &l.Flaky, &l.Log)
		if len(l.Tail) > 0 {
			l.Tail = strings.Split(clipEnd(strings.Join(l.Tail, "\n")), "\n")
		}
	}
	return gateResult{outcome, leaves}, err
}
