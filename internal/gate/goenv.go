package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/sys/tool"
)

// goSettings are those of go env that change what is built, or how it runs.
var goSettings = strings.Fields(`GOVERSION GOHOSTOS GOHOSTARCH GOOS GOARCH GOFLAGS GOEXPERIMENT GODEBUG GOFIPS140 GOWORK
	GO386 GOAMD64 GOARM GOARM64 GOMIPS GOMIPS64 GOPPC64 GORISCV64 GOWASM
	CGO_ENABLED CC CXX CGO_CFLAGS CGO_CPPFLAGS CGO_CXXFLAGS CGO_LDFLAGS`)

var (
	goCommand = regexp.MustCompile(`^go(\d.*|tip)?(\.exe)?$`)
	// goReads matches the variables that the answer of go env can depend on.
	goReads = regexp.MustCompile(`(?i)^(GO|CGO_|(CC|CXX|PATH|HOME|XDG_CONFIG_HOME|APPDATA)=)`)
)

// goEnv returns GOFLAGS, and the other settings that are not empty, as a go
// command of the leaf will have them. It asks for every leaf, since any program, such
// as make, may run go. The caller must not change the result.
func (g *Gate) goEnv(leaf *plan.Leaf, env []string) (goflags string, settings map[string]string) {
	name, dir := "go", g.tree.Abs(leaf.Dir)
	if goCommand.MatchString(filepath.Base(leaf.Command[0])) {
		name = leaf.Command[0]
	}
	key := append(slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return !goReads.MatchString(entry) }), name, dir)
	all, err := g.goEnvs.Get(strings.Join(key, "\x00"), func() (map[string]string, error) { return askGo(name, dir, env) })
	if err != nil {
		// The leaf need not be Go's. If it is, it will fail and say why.
		return withoutMod(leaf, cmp.Or(envvar.Get(env, "GOFLAGS"), savedFlags(env))), nil
	}
	settings = maps.Clone(all)
	delete(settings, "GOFLAGS")
	return withoutMod(leaf, all["GOFLAGS"]), settings
}

var modFlag = regexp.MustCompile(`^['"]?--?mod=`)

// withoutMod drops a -mod that is not the plan's. Even -mod=readonly makes go overlook a stale vendor
// directory. Many hosts set the flag only to say what go does anyway, so it is no cause for a hold.
func withoutMod(leaf *plan.Leaf, goflags string) string {
	if envvar.Get(leaf.Env, "GOFLAGS") != "" {
		return goflags
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(goflags), modFlag.MatchString), " ")
}

func askGo(name, dir string, env []string) (map[string]string, error) {
	program, err := findProgram(name, dir, env)
	if err != nil {
		return nil, err
	}
	out, err := tool.Output(context.Background(), program, dir, env, append([]string{"env", "-json"}, goSettings...)...)
	if err != nil {
		return nil, err
	}
	var settings map[string]string
	if err := json.Unmarshal([]byte(out), &settings); err != nil {
		return nil, err
	}
	// A go.work is often ignored by git. Its content counts, and not where the checkout lies.
	if work := settings["GOWORK"]; filepath.IsAbs(work) {
		settings["GOWORK"], _ = tree.SumFile(work) // one that cannot be read fails the go command
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	return settings, nil
}

// savedFlags returns the GOFLAGS that go env -w has saved, for a go command that is not on PATH.
func savedFlags(env []string) (flags string) {
	file := envvar.Get(env, "GOENV")
	if dir, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(dir, "go", "env")
	}
	saved, _ := os.ReadFile(file) // the go command too does without a file that it cannot read
	for line := range strings.Lines(string(saved)) {
		if value, ok := strings.CutPrefix(line, "GOFLAGS="); ok {
			flags = strings.TrimSpace(value)
		}
	}
	return flags
}

// uncached returns the entry that keeps go test from answering from its cache,
// which does not know what the programs that a test starts have read. Other go
// commands ignore -count, and any later -count overrules this one.
func uncached(goflags string) string { return strings.TrimSpace("GOFLAGS=-count=1 " + goflags) }

// safeFlag matches the flags with which go checks the same code no less: they say how to link, how to report or
// how hard to try. -race, -msan and -asan are not among them, since each sets a build tag that can leave tests out.
var safeFlag = regexp.MustCompile(`^['"]?--?(test\.)?(` +
	`(modcacherw|buildvcs|trimpath|p|a|v|x|work|json|fullpath|` +
	`cover|covermode|coverpkg|coverprofile|failfast|parallel|timeout)(=.*)?|` +
	`count=[1-9]\d*|short=(false|0)|(run|skip|tags)=|ldflags=-[sw])['"]?$`)

// NarrowingFlags returns those of GOFLAGS that may make a pass prove less than its command says.
func NarrowingFlags(goflags string) []string {
	return slices.DeleteFunc(strings.Fields(goflags), safeFlag.MatchString)
}

// narrowed returns the cause of a hold if such flags came from outside the plan, or "".
func narrowed(leaf *plan.Leaf, flags []string) (cause string) {
	if len(flags) == 0 || envvar.Get(leaf.Env, "GOFLAGS") != "" {
		return ""
	}
	return "GOFLAGS has " + strings.Join(flags, " ") + ", which the plan does not declare"
}
