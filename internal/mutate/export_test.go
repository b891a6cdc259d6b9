package mutate

var (
	ChosenMutants = (*Campaign).mutants
	PlantedMutant = (*Planting).mutant
)
