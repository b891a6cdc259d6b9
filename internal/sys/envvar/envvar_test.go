package envvar_test

import (
	"runtime"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/envvar"
)

func TestLookup(t *testing.T) {
	env := []string{"A=first", "", "AB=longer", "A=last=one", "EMPTY=", `=C:=C:\dir`}
	for name, want := range map[string]string{"A": "last=one", "AB": "longer", "EMPTY": "", "=C:": `C:\dir`} {
		got, ok := envvar.Lookup(env, name)
		assert.Assert(t, ok, name)
		assert.Equal(t, got, want)
		assert.Equal(t, envvar.Get(env, name), want)
	}
	for _, name := range []string{"B", "ABC", "A=last"} {
		_, ok := envvar.Lookup(env, name)
		assert.Assert(t, !ok, name)
	}
}

func TestOnlyWindowsIgnoresCase(t *testing.T) {
	_, found := envvar.Lookup([]string{"Path=x"}, "pATH")
	assert.Equal(t, found, runtime.GOOS == "windows")
	assert.Equal(t, envvar.Name("Path=x") == envvar.Name("PATH=y"), runtime.GOOS == "windows")
	assert.Equal(t, envvar.Name("PATH=a=b"), "PATH")
}
