package mutate

import "slices"

// ChosenMutants returns the mutants that c would choose of s, if all were viable.
func ChosenMutants(c Campaign, s *Source) ([]*Mutant, error) {
	c.prepare(BasicOperators)
	mutants, err := c.mutantsOf(s)
	return sample(slices.DeleteFunc(mutants, c.exempt), c.Max), err
}

var PlantedMutant = (*Planting).mutant
