package normalize

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// maxDigits is how many significant digits a float64 keeps of any number.
const maxDigits = 15

// Round returns the rule that rounds fractions to so many significant digits.
func Round(digits int64) (Rule, error) {
	if digits < 1 || digits > maxDigits {
		return Rule{}, fmt.Errorf("found %d, want from 1 to %d digits", digits, maxDigits)
	}
	return Rule{pattern: numberLike(), digits: int(digits)}, nil
}

// numberLike matches a whole word with its dots, so that no part of v1.25 or of 10.0.0.1 is
// taken for a number. Only a unit may follow one.
var numberLike = lazy(`[A-Za-z_][\w.]*|\d+(\.\d+)*([eE][+-]?\d+)?`)

// round returns a match in the one spelling that its rounded value has, if it is a fraction.
func (r *Rule) round(match string) string {
	startsAsNumber := '1' <= match[0] && match[0] <= '9' || strings.HasPrefix(match, "0.")
	// Without a point it takes the form in which programs print one, 1e-04. 412e-8 is the middle of a UUID.
	isFraction := strings.Contains(match, ".") || strings.IndexAny(match, "+-") == len("1e")
	value, err := strconv.ParseFloat(match, 64)
	if !startsAsNumber || !isFraction || err != nil {
		return match
	}
	// A number too small for a float64 would become 0, or lose digits.
	const smallest = 0x1p-1022
	mantissa, _, _ := strings.Cut(strings.ToLower(match), "e")
	if isZero := strings.Trim(mantissa, "0.") == ""; value < smallest && !isZero {
		return match
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', r.digits-1, 64), 64)
	if math.IsInf(rounded, 0) {
		return match
	}
	if rounded != 0 && (rounded < 1e-6 || rounded >= 1e21) {
		return strconv.FormatFloat(rounded, 'e', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
