// Package tri makes and judges the mutants of .tri files.
package tri

import "github.com/trigate/trigate/internal/mutate"

// Language is .tri.
type Language struct{}

// Syntax returns how .tri files are named and commented.
func (Language) Syntax() mutate.Syntax { return mutate.Syntax{Extension: ".tri", Comment: "#"} }
