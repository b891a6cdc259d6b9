package engine

import (
	"cmp"
	"hash/crc32"
	"math/rand/v2"
	"path"
	"slices"

	"github.com/trigate/trigate/internal/format"
)

// Cases run in the order of their names, but those that failed last time come first, so that
// -failfast answers at once. Under -shuffle the seed alone decides, or a run could not be repeated.

// lastFailures returns the names of the cases that failed last time, and of the files that they are in.
func (e *engine) lastFailures() map[string]bool {
	if e.Shuffle != nil {
		return nil
	}
	failed := map[string]bool{}
	for _, name := range e.failures.FailedCases(e.suite.Root) {
		for ; !failed[name]; name = path.Dir(name) { // a case's own name may have a slash
			failed[name] = true
		}
	}
	return failed
}

func (e *engine) fileFailed(entry *format.Entry) bool {
	return e.failed[cmp.Or(entry.Name, entry.Path)]
}

// arrange puts a list in the order of the run, and returns how many lead it because they failed. The
// list has a name, so that its order under a seed does not depend on which other lists were shuffled first.
func arrange[T any](seed *int64, name string, list []T, failed func(T) bool) (leading int) {
	if seed != nil {
		random := rand.New(rand.NewPCG(uint64(*seed), uint64(crc32.ChecksumIEEE([]byte(name)))))
		random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		return 0
	}
	var first []T
	for _, item := range list {
		if failed(item) {
			first = append(first, item)
		}
	}
	copy(list[len(first):], slices.DeleteFunc(list, failed))
	return copy(list, first)
}
