package reach_test

import (
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/gotest/reach"
)

func places(indexes ...int) map[reach.Place]bool {
	all := map[reach.Place]bool{}
	for _, index := range indexes {
		all[reach.Place{File: 1, Index: index}] = true
	}
	return all
}

func TestOnlyAProcessThatEndsWithItsCaseSpeaksForThatCaseAlone(t *testing.T) {
	t.Parallel()
	log := reach.Read(`1 0 100
begin TestX/a
1 1 200
1 2 100
alive 100
end 5
1 3 300
begin TestX/b
1 1 400
1 4 400
end 7
begin TestX/unfinished
1 5 500
`)
	assert.DeepEqual(t, log, reach.Log{
		Reached: places(0, 1, 2, 3, 4, 5),
		Cases:   []reach.Case{{Name: "TestX/a", Taken: 5, Reached: places(1, 2)}, {Name: "TestX/b", Taken: 7, Reached: places(1, 4)}},
		Shared:  places(0, 2, 3, 5),
	})
}
