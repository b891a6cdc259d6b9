package reads

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/tape"
)

// FuzzTapeValue checks that a value which can be read is written so that it reads the same.
func FuzzTapeValue(f *testing.F) {
	f.Add(`[{"type":"f64[]","value":"-0 1e3 NaN:7ff8000000000001"},{"type":"none"},{"type":"negative","value":"-1"}]`)
	f.Add(`[{"type":"chest","items":[{"name":"a","type":"text[]","items":[{"type":"text","value":"x"}]}]}]`)
	f.Add(`[{"type":"error","value":"e","causes":[{"type":"T","message":"e"}]},{"type":"handle"}]`)
	stored := cmpopts.IgnoreFields(interp.Datum{}, "Go")
	f.Fuzz(func(t *testing.T, text string) {
		var values []tape.Value
		if json.Unmarshal([]byte(text), &values) != nil {
			return
		}
		data, err := untaped(values)
		if err != nil {
			return
		}
		for i := range data {
			_ = data[i].String() // which loads it as a replay does, and must not panic
		}
		if again, err := untaped(taped(data, false)); err != nil || !cmp.Equal(data, again, stored) {
			t.Errorf("%v\n%s", err, cmp.Diff(data, again, stored))
		}
	})
}
