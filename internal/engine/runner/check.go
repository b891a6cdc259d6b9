package runner

import (
	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/normalize"
)

// CommonOffers are the needs that the runner meets for any runtime which takes its
// arguments, input, environment and directory from the Call.
var CommonOffers = keys.Offer(keys.Cases | keys.Steps | keys.Args | keys.NamedData | keys.Stdin | keys.Env |
	keys.WorkDir | keys.FreshDir | keys.OtherDir | keys.OneStatus | keys.Failing | keys.Crashing |
	keys.Output | keys.OneStream | keys.OutputFiles | keys.Transcript | keys.Comments | keys.Stderr)

// Offers implements Rules.
func (Defaults) Offers(*Options) keys.Offers { return CommonOffers }

// Check returns an error, at its place in f's header, for the first key of c that
// would have no effect in this suite.
func (r *Runner) Check(f *File, c *casefile.Case) error {
	offers := r.offers()
	// Under kind = "refuse" the program may be a compiler of such files, whose diagnostic is the point.
	if f.LateHeader != nil && c.Kind != casefile.Refuse && !offers.Meet(keys.TriSyntax) {
		return f.LateHeader
	}
	if err := offersToCase(offers, f, c).Check(c); err != nil {
		return err
	}
	if r.opts.Tapes != nil {
		if err := r.opts.Tapes.Check(f, c); err != nil {
			return err
		}
	}
	return r.opts.Runtime.Check(f, c)
}

// suiteOffers returns what the runtime offers, as the suite's settings leave it.
func (r *Runner) suiteOffers() keys.Offers {
	offers := r.opts.Runtime.Offers(&r.opts)
	if r.opts.Tapes != nil {
		offers = offers.With(keys.HTTP)
	}
	if r.opts.InPlace {
		const why = "the suite runs InPlace, and nothing is written into the case's own directory"
		offers = offers.Without(keys.FreshDir, why)
	}
	if r.opts.PipeFile {
		offers = offers.Without(keys.Stdin, "the suite has PipeFile, so the case file is standard input")
	}
	return offers
}

// offersToCase takes from the suite's offers what the file's format and the case's other keys rule out.
func offersToCase(offers keys.Offers, f *File, c *casefile.Case) keys.Offers {
	if c.Normalize.Has(normalize.Merge) {
		offers = offers.Without(keys.Stderr, "`normalize` has \"merge\", so stderr is part of stdout")
	}
	if f.Narrow != nil {
		return f.Narrow(offers, c)
	}
	return offers
}
