// Package golang makes and judges the mutants of Go files.
package golang

import "github.com/trigate/trigate/internal/mutate"

// Language is Go.
type Language struct{}

// Syntax returns how Go files are named and commented.
func (Language) Syntax() mutate.Syntax { return mutate.Syntax{Extension: ".go", Comment: "//"} }

// InHeader is false, for a Go file has no header.
func (Language) InHeader(*mutate.Source, int) bool { return false }
