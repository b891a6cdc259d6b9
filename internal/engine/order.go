package engine

import (
	"hash/crc32"
	"math/rand/v2"
	"slices"

	"github.com/trigate/trigate/internal/change"
)

// Cases run in the order of their names, but those that failed last time come first, so that
// -failfast answers at once. Under -shuffle the seed alone decides, or a run could not be repeated.

// earlierFailures returns the cases under root that failed last time, if they bear on the order.
func earlierFailures(cfg *Config, notes *change.Store, root string) map[change.Failure]bool {
	if cfg.Shuffle != nil {
		return nil
	}
	return notes.Failures(root)
}

// failedLastTime reports whether a case of a file did, or for the name "" any case of it.
func (e *engine) failedLastTime(file, name string) bool {
	return len(e.failed) > 0 && e.failed[change.Failure{File: e.suite.Abs(file), Case: name}]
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
