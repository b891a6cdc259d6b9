package engine

import (
	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/result/outcome"
)

// allCases reads every case of the suite, selected or not. What is wrong with a file is
// left to be reported when that is loaded.
func (e *engine) allCases(yield func(outcome.ID, *casefile.Case) bool) {
	for _, name := range e.caseFiles() {
		f := e.newFile(name)
		open, err := e.readHeader(f)
		if err != nil {
			continue
		}
		doc, err := open(&format.Entry{Path: name})
		for i := 0; err == nil && i < doc.Len(); i++ {
			c, id := doc.Case(i), outcome.ID{Path: name}
			if doc.Named() {
				id.Case = c.Name
			}
			if !yield(id, c) {
				return
			}
		}
	}
}
