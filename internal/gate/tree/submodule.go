package tree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

// A submodule is a checkout, and the URL from which a clone of its parent would fetch it.
type submodule struct{ dir, parent, url string }

// submodulesOf returns the URLs that .gitmodules lists in the commit at dir, by their paths. Git also records a
// repository that was merely added, but a clone cannot tell where to get it, and leaves its directory empty.
func submodulesOf(ctx context.Context, dir string) map[string]string {
	// This fails if there is no such file or no such key, and a clone then gets no submodule either.
	out, _ := git(ctx, dir, "config", "-z", "--blob", "HEAD:.gitmodules", "--get-regexp", `^submodule\.`)
	settings, urls := map[string]string{}, map[string]string{}
	for setting := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		settings[key] = value
	}
	for key, path := range settings {
		if section, ok := strings.CutSuffix(key, ".path"); ok {
			urls[path] = settings[section+".url"]
		}
	}
	return urls
}

// child returns the submodule at a path in s. For the outermost repository, s has only its dir.
func (s submodule) child(ctx context.Context, path, url string) submodule {
	if strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../") {
		url = joinURL(s.baseURL(ctx), url)
	}
	return submodule{dir: filepath.Join(s.dir, path), parent: s.dir, url: url}
}

// baseURL returns the URL at which the relative ones of .gitmodules start.
func (s submodule) baseURL(ctx context.Context) string {
	if s.url != "" {
		return s.url
	}
	// Each fails if there is no such remote.
	origin, _ := git(ctx, s.dir, "config", "remote.origin.url")
	tracked, _ := git(ctx, s.dir, "ls-remote", "--get-url")
	url := cmp.Or(origin, tracked, s.dir)
	if path, ok := localPath(url); ok {
		return filepath.ToSlash(disk.From(s.dir, path))
	}
	return url
}

func joinURL(base, relative string) string {
	base = strings.TrimRight(base, "/") + "/"
	for {
		step, rest, _ := strings.Cut(relative, "/")
		if step != "." && step != ".." {
			return base + relative
		}
		if step == ".." {
			base = base[:strings.LastIndexAny(strings.TrimSuffix(base, "/"), "/:")+1]
		}
		relative = rest
	}
}

// urlMatcher returns a test of whether a URL, or the name of a remote, leads from the submodule to its URL.
// An insteadOf counts for that URL only if the parent has it too, since no clone has the submodule's own settings.
func (s submodule) urlMatcher(ctx context.Context) func(url string) bool {
	rewritten := func(dir, url string) string {
		to, _ := git(ctx, dir, "ls-remote", "--get-url", "--", url) // it only reads settings
		return repositoryAt(dir, cmp.Or(to, url))
	}
	written, meant := repositoryAt(s.parent, s.url), rewritten(s.parent, s.url)
	known := map[string]bool{}
	return func(url string) bool {
		if _, ok := known[url]; !ok {
			at := rewritten(s.dir, url)
			known[url] = at == written || at == meant
		}
		return known[url]
	}
}

// The two ways to write a host and a path. One letter before a colon is a drive.
var (
	fullURL  = regexp.MustCompile(`^[\w+.-]+://(?:[^/]*@)?([^/]+?)(?::\d+)?/(.*)$`)
	shortURL = regexp.MustCompile(`^(?:[^/]*@)?([^/:]{2,}):(.*)$`)
)

// repositoryAt returns one name for all the ways to reach a repository from dir, such as https and ssh.
func repositoryAt(dir, url string) string {
	if path, ok := localPath(url); ok {
		path = disk.From(dir, path)
		if _, err := os.Stat(path); err != nil { // as git tries next; lib may also be a working copy of lib.git
			path = filepath.Clean(path) + ".git"
		}
		return strings.TrimSuffix(resolved(path), separator+".git")
	}
	parts := fullURL.FindStringSubmatch(url)
	if parts == nil {
		parts = shortURL.FindStringSubmatch(url)
	}
	return strings.ToLower(parts[1]) + ":" + strings.TrimSuffix(strings.Trim(parts[2], "/"), ".git")
}

// localPath returns the path that a URL names, unless it has a host.
func localPath(url string) (path string, ok bool) {
	path, isFile := strings.CutPrefix(url, "file://")
	if drive := strings.TrimPrefix(path, "/"); isFile && filepath.VolumeName(drive) != "" {
		path = drive
	}
	return filepath.FromSlash(path), isFile || !shortURL.MatchString(url)
}
