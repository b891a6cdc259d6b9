package subtests

import (
	"path/filepath"
	"sync"

	"github.com/trigate/trigate/internal/gotest"
)

// failedTests has each running *testing.T of which a suite has failed as a whole.
var failedTests sync.Map

// noteForReview tells a review whether the suite has failed as a whole, which none of its cases
// would. The note is kept under the test's name, since a fix may change all that the suite sets.
func (s *Suite) noteForReview(failed bool) {
	t, dir := s.t, gotest.PackageDir()
	path, part := filepath.Join(dir, "*_test.go"), "\x00suite "+t.Name()
	if failed {
		failedTests.Store(t, true)
		t.Cleanup(func() { failedTests.Delete(t) })
		_ = s.notes.SaveFailure(path, part, t.Name(), dir) // the test reports the failure in any case
		return
	}
	if _, anotherFailed := failedTests.Load(t); !anotherFailed {
		s.notes.ClearFailure(path, part)
	}
}
