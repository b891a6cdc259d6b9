package tree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

// Unpushed follows the name of a submodule whose commit a clone may be unable to fetch.
const Unpushed = " (its commit is not known at the URL in .gitmodules: push it there, or fetch it from there)"

// vouchedRef marks, in the copy of a submodule, the commit that the original has shown to be pushed.
const vouchedRef = "refs/tri/pushed"

// isPushed reports whether the submodule shows that its URL has the commit. It asks no remote.
func (s submodule) isPushed(ctx context.Context, commit string) (bool, error) {
	t, err := s.readTraces(ctx, commit)
	if err != nil {
		return false, err
	}
	// With --ignore-missing, git would find nothing beyond a commit that it lacks.
	if _, err := git(ctx, s.dir, "cat-file", "-e", commit+"^{commit}"); err != nil {
		return false, err
	}
	isOn := func(refs ...string) (bool, error) {
		args := append([]string{"rev-list", "-n1", commit, "--ignore-missing", "--not"}, refs...)
		beyond, err := git(ctx, s.dir, append(args, "--")...)
		return err == nil && beyond == "", err
	}
	// 1. A ref at the URL leads to it.
	if pushed, err := isOn(append(t.branches, vouchedRef)...); pushed || err != nil {
		return pushed, err
	}
	const mostArguments = 500
	for tips := range slices.Chunk(t.tips, mostArguments) {
		if pushed, err := isOn(tips...); pushed || err != nil {
			return pushed, err
		}
	}
	// 2. Nothing else speaks for a commit that may have another source: a tag does not say where
	// it is from, and git fetch notes a hash that it already has without asking the remote.
	if t.otherSource {
		return false, nil
	}
	// 3. It was fetched by its hash, or without its history, as CI does.
	if t.fetchedAlone {
		return true, nil
	}
	// 4. It came with a tag, as a release does whose branch is gone.
	return isOn("--tags")
}

// traces are what git has noted in a submodule about where a commit is from.
type traces struct {
	commit string
	isURL  func(urlOrRemote string) bool

	clonedElsewhere bool
	movedByPush     []string // remote branches
	branches        []string // the arguments of rev-list that select the branches at the URL
	tips            []string // what other fetches of refs at the URL have brought
	otherSource     bool     // the commit may have been made here, or fetched from elsewhere
	fetchedAlone    bool
}

var (
	// remoteLine matches a line of git remote -v: the name, the URL and its use.
	remoteLine = regexp.MustCompile(`(?m)^(\S+)\t(.*) \((fetch|push)\)`)
	// fetchedLine matches a line of FETCH_HEAD: the object, the name that was asked for, and the URL.
	fetchedLine = regexp.MustCompile(`(?m)^(\w+)\t[^\t]*\t(?:[a-z -]*'(\S+)' of )?(.*)$`)
	// cloneEntry matches the first entry of a reflog: the URL.
	cloneEntry = regexp.MustCompile(`(?m)^\S+ \S+ clone: from (.*)$`)
	// download matches the entries of a reflog that take a ref as a remote has it: the remote and the ref.
	download = regexp.MustCompile(`^(?:pull|fetch)(?: -\S+)* (\S+) \+?([^\s:]+)\S*: (?i:fast-forward|storing \w+)$`)
	// mereVisit matches those that arrive at a commit without making or fetching it.
	mereVisit = regexp.MustCompile(`^(clone|checkout|reset|branch)\b`)
)

func (s submodule) readTraces(ctx context.Context, commit string) (*traces, error) {
	remotes, remotesErr := git(ctx, s.dir, "remote", "-v")
	reflogs, reflogsErr := git(ctx, s.dir, "log", "-g", "--no-show-signature", "--format=%H %gD %gs", "--all", "HEAD", "--")
	gitDir, dirErr := git(ctx, s.dir, "rev-parse", "--git-dir")
	if err := cmp.Or(remotesErr, reflogsErr, dirErr); err != nil {
		return nil, err
	}
	read := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(disk.From(s.dir, gitDir), name)) // a new clone has neither file
		return string(text)
	}
	t := &traces{commit: commit, isURL: s.urlMatcher(ctx), fetchedAlone: strings.Contains(read("shallow"), commit)}
	if clone := cloneEntry.FindStringSubmatch(reflogs); clone != nil {
		t.clonedElsewhere = !t.isURL(clone[1])
	}
	t.otherSource = t.clonedElsewhere
	t.addFetched(read("FETCH_HEAD"))
	t.addReflogs(reflogs)
	t.addRemotes(remotes)
	return t, nil
}

// speaksForURL reports whether what came from a remote came from the URL. When git submodule sync
// gives origin another URL, the branches of the earlier one stay.
func (t *traces) speaksForURL(remote string) bool {
	return t.isURL(remote) && (remote != "origin" || !t.clonedElsewhere)
}

func (t *traces) addFetched(fetchHead string) {
	for _, line := range fetchedLine.FindAllStringSubmatch(fetchHead, -1) {
		switch object, name, url := line[1], line[2], line[3]; {
		case !t.isURL(url):
			t.otherSource = true
		case fullCommit.MatchString(name):
			t.fetchedAlone = t.fetchedAlone || object == t.commit
		default:
			t.tips = append(t.tips, object)
		}
	}
}

func (t *traces) addReflogs(reflogs string) {
	for line := range strings.SplitSeq(reflogs, "\n") {
		object, rest, _ := strings.Cut(line, " ")
		entry, how, _ := strings.Cut(rest, " ")
		if ref, isLatest := strings.CutSuffix(entry, "@{0}"); isLatest && how == "update by push" {
			t.movedByPush = append(t.movedByPush, strings.TrimPrefix(ref, "refs/remotes/"))
		}
		from := download.FindStringSubmatch(how)
		if from != nil && !fullCommit.MatchString(from[2]) && t.speaksForURL(from[1]) {
			t.tips = append(t.tips, object)
		}
		isVisit := mereVisit.MatchString(how) && !strings.HasSuffix(how, "FETCH_HEAD")
		if object == t.commit && !isVisit {
			t.otherSource = true
		}
	}
}

func (t *traces) addRemotes(remotes string) {
	var names []string
	pushesThere := map[string]bool{}
	for _, line := range remoteLine.FindAllStringSubmatch(remotes, -1) {
		switch name, url, use := line[1], line[2], line[3]; {
		case use == "push":
			pushesThere[name] = pushesThere[name] || t.isURL(url)
		case t.speaksForURL(name):
			names = append(names, name)
		default:
			t.otherSource = true
		}
	}
	for _, name := range names {
		if !pushesThere[name] { // a push to a fork moves this remote's branches all the same
			for _, branch := range append(t.movedByPush, name+"/HEAD") {
				t.branches = append(t.branches, "--exclude="+branch)
			}
		}
		t.branches = append(t.branches, "--remotes="+name)
	}
}
