package verdict

// The attributes by which a test tells a reader of go test -json what its status cannot.
// They are here so that a test binary need not link that reader.
const (
	Attr     = "gate.verdict"
	SkipAttr = "gate.skip"
)
