package test

import (
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/runtime/console"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

// plan turns the command line into a suite for each path.
func plan(a *app.App, f flags, cmd *cobra.Command, args []string) (r *run, err error) {
	r = &run{App: a, flags: f, tri: &tri.Runtime{Strict: f.strict}, recorded: map[string]bool{}}
	r.settings, err = readSettings(cmd)
	if err != nil {
		return nil, app.Usagef("%w", err)
	}
	r.tri.ModulePath, err = app.ModulePath(f.modulePath)
	if err != nil {
		return nil, err
	}
	if err := f.profile().Check(); err != nil {
		return nil, err
	}
	if f.cover || f.coverProfile != "" {
		r.tri.Cover = tri.NewCoverage()
	}
	paths, pick := app.SplitAtDash(cmd, args)
	base, err := r.config(pick)
	if err != nil {
		return nil, err
	}

	current, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	// A flag's path starts here, like every other on the command line. The variable's starts at the
	// checkout's root, so that it names the same directory as under go test.
	pending := r.settings.PendingDir
	isRelative := pending != "" && pending != change.Off && !filepath.IsAbs(pending)
	if isRelative && cmd.Flags().Changed(settings.Pending.TriFlag) {
		pending = filepath.Join(current, pending)
	}
	base.Pending = change.Open(pending, current)
	r.words = &render.Reporter{Verbose: f.verbose || f.json, Review: render.ReviewCommand(pending, current)}
	return r, r.addSuites(base, paths)
}

// config returns what all of the run's suites have in common. pick is the words after --.
func (r *run) config(pick []string) (cfg engine.Config, err error) {
	set := r.settings
	cfg = engine.Config{
		Deep: set.Deep, Shard: set.Shard, Update: set.Update, Prune: set.Prune,
		Parallel: set.Parallel, Shuffle: set.Shuffle, FailFast: r.failFast,
		Ignore: r.ignore, IgnoreForm: "--ignore %q",
		Claims: &engine.Claims{Ledger: new(change.Ledger)},
		Run: runner.Options{
			ForceTimeout: set.Timeout, Keep: set.Keep,
			Tapes: &tapecase.Suite{Mode: tapecase.Mode{Record: set.Record, Command: "tri test --record"}},
		},
	}
	if len(pick) > 2 {
		return cfg, app.Usagef("found %d words after --, want FILE or FILE CASE", len(pick))
	}
	if len(pick) > 0 {
		cfg.File = path.Clean(filepath.ToSlash(pick[0]))
	}
	if len(pick) > 1 {
		cfg.Case = pick[1]
	}
	if r.run != "" {
		cfg.Filter, err = testname.Anywhere(r.run)
		if err != nil {
			return cfg, app.Usagef("--run: %w", err)
		}
	}
	cfg.Broad = cfg.Filter != nil || cfg.Case != ""
	return cfg, nil
}

// addSuites makes a suite of each path, and puts it into a round.
//
//  1. The named files are one round, since a file often has a single case.
//  2. A directory is a round of its own. Another path may lie in it, and two updates must not write one
//     file at once.
//  3. For the same reason, a file that is named twice runs once.
func (r *run) addSuites(base engine.Config, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var files []*engine.Config
	named := map[string]bool{}
	for _, p := range paths {
		// The engine says what is wrong with a path that cannot be read.
		if info, err := os.Stat(p); err != nil || info.IsDir() {
			r.rounds = append(r.rounds, []*engine.Config{r.suite(base, p, base.File)})
			continue
		}
		if base.File != "" {
			return app.Usagef("%s is a file, but -- FILE picks from a directory", p)
		}
		if !r.console && !markdown.Names(p) && filepath.Ext(p) != ".tri" {
			return app.Usagef("%s is neither a .tri file nor Markdown (.md, .markdown, .mdx): "+
				"if it has console blocks, pass --console", p)
		}
		// The file itself may be a link, and is then a case of its own, with its own transcript.
		home, err := disk.Real(filepath.Dir(p))
		if err != nil {
			return err
		}
		identity := filepath.Join(home, filepath.Base(p))
		if named[identity] {
			continue
		}
		named[identity] = true
		dir, file := ".", filepath.ToSlash(filepath.Clean(p))
		if !filepath.IsLocal(p) {
			dir, file = filepath.Dir(p), filepath.Base(p)
		}
		files = append(files, r.suite(base, dir, file))
	}
	if files != nil {
		r.rounds = append([][]*engine.Config{files}, r.rounds...)
	}
	return nil
}

// suite returns the suite of a directory, or of one file in it. This is the only place where Markdown
// and .tri cases part ways.
func (r *run) suite(cfg engine.Config, dir, file string) *engine.Config {
	cfg.Dir, cfg.File = dir, file
	if !r.console && !markdown.Names(file) {
		cfg.Format, cfg.Run.Runtime = beside.Format{}, r.tri
		return &cfg
	}
	runtime := new(console.Runtime)
	cfg.Format, cfg.Run.Runtime, cfg.Match = runtime.Format(), runtime, []string{runtime.Format().Glob()}
	if file != "" {
		// The one that was named, however it is spelled. No other such file is a case, as a backup is not.
		cfg.Match = append(cfg.Match, globSigns.ReplaceAllString(file, `\$0`))
	}
	return &cfg
}

var globSigns = regexp.MustCompile(`[*?\[\]{}!\\]`)
