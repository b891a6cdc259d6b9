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

// TestInstall follows docs/install.md. Only this machine is asked: git may use
// nothing but files, and the other modules come from the local module cache.
func TestInstall(t *testing.T) {
	m, root := newFolder(t), checkout(t)
	blocks := fence.FindAllStringSubmatch(read(t, root, "docs/install.md"), -1)
	others := "file://" + strings.TrimSpace(m.sh(0, "go env GOMODCACHE")) + "/cache/download"
	m.env = append(m.env, "CHECKOUT="+root, "TOP="+m.dir, "GIT_CONFIG_GLOBAL="+m.dir+"/gitconfig", "GIT_ALLOW_PROTOCOL=file",
		"GOENV="+m.dir+"/goenv", "GOSUMDB=off", "GOFLAGS=-buildvcs=false -modcacherw", "GOPROXY="+others)
	m.sh(0, `mkdir repo && (cd "$CHECKOUT" && git ls-files -co --exclude-standard | tar -cf - -T -) | tar -xf - -C repo && cd repo &&
		git init -q -b main && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all`)

	use := func(name, install string) string {
		m.write(name+"/gate_test.go", testFile(""))
		m.write(name+"/testdata/x.tri", `void main() { print("installed") }`)
		out := m.sh(0, "set -e; cd "+name+"; export GOMODCACHE=$TOP/"+name+"-cache; go mod init example.com/m\n"+install+`
			go mod tidy; go test -update; go tool tri test; go tool tri --version; cat testdata/x.expected go.mod`,
			"tests: 1, pass: 1, fail: 0", "installed")
		assert.Assert(t, regexp.MustCompile(`(?m)^go 1\.2`).MatchString(out), out)
		return out
	}
	use("checkout", strings.Replace(blocks[0][2], "PATH/TO/CHECKOUT", "$TOP/repo", 1))
	out := use("git", strings.Replace(blocks[1][2], "YOUR-GIT-URL", "file://$TOP/repo", 1))

	// The go command has made a module zip of the repository, in a directory that is laid out as a proxy.
	version := regexp.MustCompile(`tri version (v0\.0\.0-\S+)`).FindStringSubmatch(out)
	assert.Assert(t, version != nil, out)
	use("proxy", "rm -rf $TOP/repo $TOP/goenv; export GOPROXY=file://$TOP/git-cache/cache/download,$GOPROXY\n"+
		"go get -tool "+modulePath+"/gatetest/cmd/tri@"+version[1])
}
