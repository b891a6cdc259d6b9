package golden

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"gotest.tools/v3/assert/cmp"
)

// A comparison stands in for the test during one assertion. It has the methods that this needs.
type comparison struct {
	testing.TB
	test     string
	output   strings.Builder
	failed   bool
	cleanups []func()
}

func (c *comparison) Name() string      { return c.test }
func (c *comparison) Helper()           {}
func (c *comparison) Output() io.Writer { return &c.output }
func (c *comparison) Log(args ...any)   { fmt.Fprintln(&c.output, args...) }
func (c *comparison) Error(args ...any) { c.Log(args...); c.Fail() }
func (c *comparison) Fail()             { c.failed = true }
func (c *comparison) Failed() bool      { return c.failed }
func (c *comparison) Skipped() bool     { return false }
func (c *comparison) Cleanup(f func())  { c.cleanups = append(c.cleanups, f) }

func (c *comparison) end() cmp.Result {
	for _, cleanup := range c.cleanups {
		cleanup()
	}
	if c.failed {
		return cmp.ResultFailure(c.output.String())
	}
	fmt.Fprint(os.Stdout, c.output.String()) // what an update has done
	return cmp.ResultSuccess
}

var testFunction = regexp.MustCompile(`(?m)^\S+\.(Test\w*)[.(]`)

// runningTest returns the name of the top-level test that is on the stack, for the rerun line.
func runningTest() string {
	found := testFunction.FindAllSubmatch(debug.Stack(), -1)
	if found == nil {
		return "Test"
	}
	return string(found[len(found)-1][1])
}
