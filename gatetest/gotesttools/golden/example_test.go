package golden_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/gatetest/gotesttools/golden"
)

var t *testing.T // each example is the body of a test function

// The text is compared with testdata/report.golden, which go test -update records.
func ExampleAssert() {
	golden.Assert(t, "1 item\n", "report.golden")
}

func ExampleString() {
	assert.Check(t, golden.String("1 item\n", "report.golden"))
}
