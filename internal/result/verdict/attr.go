package verdict

// The attributes by which a test tells a reader of go test -json what its status cannot.
// They are here so that a test binary need not link that reader.
const (
	Attr     = "gate.verdict"
	SkipAttr = "gate.skip"
)

// The attributes with which a suite counts. Given several times, each adds up.
const (
	CasesAttr   = "gate.cases"   // how many cases it ran
	VacuousAttr = "gate.vacuous" // how many of its passes asserted nothing
)
