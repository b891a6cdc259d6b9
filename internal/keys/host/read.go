package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/trigate/trigate/internal/lang/literal"
)

// unixSystems are those that Go's build constraint "unix" stands for.
var unixSystems = []string{
	"aix", "android", "darwin", "dragonfly", "freebsd", "hurd", "illumos",
	"ios", "linux", "netbsd", "openbsd", "solaris",
}

// names has the values of GOOS and GOARCH.
var names = map[string][]string{
	"os": slices.Concat(unixSystems, []string{"js", "plan9", "unix", "wasip1", "windows", "zos"}),
	"arch": {
		"386", "amd64", "arm", "arm64", "loong64", "mips", "mips64", "mips64le", "mipsle",
		"ppc64", "ppc64le", "riscv64", "s390x", "sparc64", "wasm",
	},
}

// aliases has Go's word for the names that other tools use.
var aliases = map[string]string{
	"os:mac": "darwin", "os:macos": "darwin", "os:osx": "darwin", "os:posix": "unix", "os:ubuntu": "linux",
	"os:win": "windows", "os:win32": "windows", "os:win64": "windows",
	"arch:x64": "amd64", "arch:x86_64": "amd64", "arch:x86-64": "amd64", "arch:aarch64": "arm64",
	"arch:x86": "386", "arch:i386": "386", "arch:i686": "386", "arch:armv7": "arm",
}

// Requirements reads a field that lists what a host needs to have, such as
// "exec:git" or "!os:windows".
func Requirements(f *literal.Field) ([]string, error) {
	return read(f, func(condition string) error {
		need, negated := strings.CutPrefix(condition, "!")
		kind, name, _ := strings.Cut(need, ":")
		switch {
		case need == "symlink":
			return nil
		case name == "" || !slices.Contains([]string{"exec", "os", "arch", "env", "file"}, kind):
			return errors.New("want exec:NAME, os:NAME, arch:NAME, env:NAME, file:PATH or symlink")
		case names[kind] == nil:
			return nil
		case !negated && nearest(kind, name) == "":
			return nil // perhaps a later port of Go; until then the case holds, which hides nothing
		}
		return checkName(kind, name)
	})
}

// Conditions reads a field that lists the systems and processors on which a case
// applies, for Excludes.
func Conditions(f *literal.Field) ([]string, error) {
	return read(f, func(condition string) error {
		kind, name, _ := strings.Cut(strings.TrimPrefix(condition, "!"), ":")
		if names[kind] == nil {
			return errors.New("want os:NAME or arch:NAME; what a host may lack belongs in `requires`")
		}
		return checkName(kind, name)
	})
}

func read(f *literal.Field, check func(string) error) ([]string, error) {
	texts, err := f.Texts()
	errs := []error{err}
	for i, text := range texts {
		if err := check(text); err != nil {
			errs = append(errs, f.Value.Fields[i].Pos.Errorf("`%s`: found %q, %v", f.Name, text, err))
		}
	}
	return texts, errors.Join(errs...)
}

func checkName(kind, name string) error {
	if slices.Contains(names[kind], name) {
		return nil
	}
	variable := "GO" + strings.ToUpper(kind)
	if near := nearest(kind, name); near != "" {
		return fmt.Errorf("which is no %s: did you mean `%s:%s`?", variable, kind, near)
	}
	return fmt.Errorf("which is no %s: want one of %s", variable, strings.Join(names[kind], ", "))
}

// nearest returns the known name that name is most likely meant as, or "".
func nearest(kind, name string) string {
	name = strings.ToLower(name)
	if alias := aliases[kind+":"+name]; alias != "" {
		return alias
	}
	near := literal.Nearest(name, names[kind])
	// These names are so short that Nearest's two edits turn almost any word into one.
	if len(name) < 5 && levenshtein.ComputeDistance(name, near) > 1 {
		return ""
	}
	return near
}
