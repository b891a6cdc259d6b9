package outcome

import "slices"

// A Unit is what one command or step has of a mismatch. Each is grouped by itself, so that a
// mistake in one does not hide among the meant changes of the others.
type Unit struct {
	Want, Got string         // without the statuses
	Statuses  []StatusChange // those that differ
}

// Flips reports whether a status goes from zero to another, or back.
func (u Unit) Flips() bool { return slices.ContainsFunc(u.Statuses, StatusChange.flips) }

// A StatusChange has two statuses as an expectation spells them. Was may be UnknownStatus.
type StatusChange struct{ Was, Now string }

// UnknownStatus is the status of an expectation that leaves it to the next update.
const UnknownStatus = "?"

func (s StatusChange) flips() bool { return s.Was != UnknownStatus && (s.Was == "0") != (s.Now == "0") }

// A Piece is a stretch of an expectation that can be accepted without the rest. Whichever
// side is taken of each piece, their texts together are an expectation again.
type Piece struct {
	Old, New string    // as an edit's New has them
	Mismatch *Mismatch // nil if they mean the same; it has at most one Unit
}

// A Divider cuts an expectation, which starts at that line of a file, and what is to replace
// it into pieces. It returns nil if it cannot.
type Divider func(file string, line int, old, now string) []Piece
