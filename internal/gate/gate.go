// Package gate runs the leaves of a plan, and verifies their receipts. It prints nothing.
package gate

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/result/verdict"
)

// DefaultHost labels a host that is given no label.
const DefaultHost = runtime.GOOS + "/" + runtime.GOARCH

// Options say how to run leaves.
type Options struct {
	Host  string // the label for the receipts
	Jobs  int    // the most leaves to run at once; at least 1
	Force bool   // run a leaf even if its receipt stands
	Touch bool   // write a receipt again even if it stands: Ninja 1.11 wants an output newer than its inputs

	Outlets tree.Outlets // where the caller reports
	Store   record.Store // where the receipts go, if not beside the plan
	Env     []string     // entries that replace inherited ones
}

// Progress hears of a run as it goes, from several goroutines at once.
type Progress interface {
	// Waiting says what keeps the leaf from starting or ending.
	Waiting(leaf *plan.Leaf, what string)
	// Started says why the leaf has to run.
	Started(leaf *plan.Leaf, reason string)
	// Ended is called once for every leaf, whether or not it started.
	Ended(Outcome)
}

// An Outcome is how one leaf ended on one host.
type Outcome struct {
	Leaf    *plan.Leaf
	Host    string
	Verdict verdict.Verdict
	Cause   string         // why it is no pass
	Reason  string         // why it had to run; "" if it did not
	Stands  bool           // its receipt still matched, so it did not run
	Flaky   string         // on the same sources it has both passed, and failed with this cause
	Record  *record.Record // nil if no run of it ended
	RunDir  record.RunDir  // where Record and the log are
}

// Elapsed returns how long the leaf took when it ran.
func (o Outcome) Elapsed() time.Duration {
	if o.Record == nil {
		return 0
	}
	return time.Duration(o.Record.Seconds * float64(time.Second))
}

// Worst returns the verdict of outcomes taken together. None at all is a fail.
func Worst(outcomes []Outcome) verdict.Verdict {
	if len(outcomes) == 0 {
		return verdict.Fail
	}
	worst := verdict.Pass
	for _, o := range outcomes {
		worst = verdict.Worse(worst, o.Verdict)
	}
	return worst
}

// A Gate runs the leaves of one plan in its tree.
type Gate struct {
	plan       *plan.Plan
	planDigest string
	options    Options
	tree       *tree.Tree
	store      record.Store
	local      record.Store    // the one in its tree, for what is about that tree alone
	stamped    bool            // its leaf is a build tool's edge, and has no plan
	needed     map[string]bool // by name, the leaves that another needs

	ignored      map[string][]string       // by the leaf's name, as they were when the gate began
	calmView     atomic.Pointer[tree.View] // the latest that is known to have no scratch file
	goEnvs       tree.Memo[map[string]string]
	valueDigests tree.Memo[string]
}

// New returns the gate of p.
func New(p *plan.Plan, options Options) *Gate {
	g := &Gate{plan: p, planDigest: p.Digest(), options: options, tree: TreeOf(p), needed: p.Needed()}
	g.local = record.StoreIn(p.Dir)
	g.store = cmp.Or(options.Store, g.local)
	g.tree.Disregard(options.Outlets)
	return g
}
