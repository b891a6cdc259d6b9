//go:build install

// These tests compile trigate three times in new module caches, so they run in
// CI's gate, with -tags install, and not in a plain go test.

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// TestInstall follows docs/testing/install.md. Only this machine is asked: git may use
// nothing but files, and the other modules come from the local module cache.
func TestInstall(t *testing.T) {
	m, root := newEmptyModule(t), checkout(t)
	blocks := fence.FindAllStringSubmatch(read(t, root, "docs/testing/install.md"), -1)
	others := "file://" + strings.TrimSpace(m.sh(0, "go env GOMODCACHE")) + "/cache/download"
	m.env = append(m.env, "CHECKOUT="+root, "TOP="+m.dir, "GIT_CONFIG_GLOBAL="+m.dir+"/gitconfig", "GIT_ALLOW_PROTOCOL=file",
		"GOENV="+m.dir+"/goenv", "GOSUMDB=off", "GOFLAGS=-buildvcs=false -modcacherw", "GOPROXY="+others,
		"CGO_ENABLED=") // as a user has it
	m.sh(0, `mkdir repo && (cd "$CHECKOUT" && git ls-files -co --exclude-standard | tar -cf - -T -) | tar -xf - -C repo && cd repo &&
		git init -q -b main && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all`)

	use := func(name, install string) string {
		for file, content := range everyPackage {
			m.write(name+"/"+file, content)
		}
		return m.sh(0, "set -e; cd "+name+"; export GOMODCACHE=$TOP/"+name+"-cache GOBIN=$TOP/"+name+"-bin; go mod init example.com/m\n"+install+`
			go mod tidy
			if grep cobra go.mod; then exit 1; fi
			for package in . ./tools; do
				if go test $package > unrecorded.log; then exit 1; fi
				go test $package -update
				go test $package -count=1
			done
			cat testdata/x.expected testdata/x.md testdata/x.golden scripts/x.expected built/x.expected
			cat tools/testdata/x.golden && grep 'Inline(t, "by inline", .by inline.)' all_test.go
			$GOBIN/tri test testdata && $GOBIN/tri --version
			`+blocks[2][2]+"go tool tri test testdata/x.md",
			"by gatetest", "\nby console", "by golden", "\nby script", "\nby Build", "by gotest.tools",
			"ok    x.tri", "ok    testdata/x.md")
	}
	use("checkout", strings.ReplaceAll(blocks[0][2], "PATH/TO/CHECKOUT", "$TOP/repo"))
	out := use("git", strings.Replace(blocks[1][2], "YOUR-GIT-URL", "file://$TOP/repo", 1))

	// The go command has made a module zip of the repository, in a directory that is laid out as a proxy.
	version := regexp.MustCompile(`tri version (v0\.0\.0-\S+)`).FindStringSubmatch(out)
	assert.Assert(t, version != nil, out)
	use("proxy", "rm -rf $TOP/repo $TOP/goenv; export GOPROXY=file://$TOP/git-cache/cache/download,$GOPROXY\n"+
		"go get "+modulePath+"@"+version[1]+" && go install "+modulePath+"/gatetest/cmd/tri@"+version[1])
}

// everyPackage is a user's module in which each public package does its main job.
var everyPackage = map[string]string{
	"testdata/x.tri": "#{ timeout = 90s }\nprint(\"by gatetest\")\n",
	"testdata/x.md":  "```console\n$ echo by console\n```\n",
	"scripts/x.txt":  "exec echo by script\n",
	"built/x.tri":    "#{}\n",
	"cmd/main.go":    "package main\n\nfunc main() { println(\"by Build\") }\n",
	"tools/tools_test.go": `package tools

import (
	"testing"

	"` + modulePath + `/gatetest/gotesttools/golden"
)

func TestGolden(t *testing.T) { golden.Assert(t, "by gotest.tools\n", "x.golden") }
`,
	"all_test.go": `package m

import (
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"` + modulePath + `/casefile"
	"` + modulePath + `/gatetest"
	"` + modulePath + `/gatetest/console"
	"` + modulePath + `/gatetest/golden"
	"` + modulePath + `/gatetest/script"
	"` + modulePath + `/transcript"
)

func TestGate(t *testing.T)    { gatetest.Run(t, gatetest.Suite{}) }
func TestConsole(t *testing.T) { gatetest.Run(t, gatetest.Suite{Runtime: console.Shell{}}) }
func TestScript(t *testing.T)  { script.Run(t, testscript.Params{Dir: "scripts"}, script.Output) }
func TestGolden(t *testing.T)  { golden.New(t).Assert(t, "x", []byte("by golden\n")) }
func TestInline(t *testing.T)  { golden.Inline(t, "by inline", "") }

func TestBuild(t *testing.T) {
	gatetest.Run(t, gatetest.Suite{Dir: "built", Runtime: gatetest.Build("./cmd")})
}

func TestReaders(t *testing.T) {
	source, _ := os.ReadFile("testdata/x.tri")
	if header, err := casefile.Parse("x.tri", source); err != nil || header.Case(0).Timeout != 90*time.Second {
		t.Error("casefile:", err)
	}
	if _, err := transcript.Parse("x.expected", []byte("-- nonsense --\n")); err == nil {
		t.Error("transcript: an unknown marker was read")
	}
}
`,
}
