package literal

import (
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"time"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// scanNumber reads an integer, a size, a float or a duration.
func scanNumber(rest string, t *Token) (size int) {
	word := rest[:numberSize(rest)]
	var err error
	switch {
	case isHex(word), isDigit(word[len(word)-1]) && !strings.ContainsAny(word, ".eE"), strings.HasSuffix(word, "iB"):
		t.Kind = IntToken
		t.Bits, err = parseInt(word)
	case isDigit(word[len(word)-1]):
		var f float64
		f, err = strconv.ParseFloat(word, 64)
		t.Kind, t.Bits = FloatToken, math.Float64bits(f)
	default:
		var d time.Duration
		d, err = parseDuration(strings.ReplaceAll(word, "_", ""))
		t.Kind, t.Bits = DurationToken, uint64(d)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		t.illegal("number %s is too large for any type", word)
	case err != nil:
		t.illegal("malformed number %s: write it like 90, 0x5A, 1_000, 4GiB, 2.5, 1e-3 or 1h30m", word)
	}
	return len(word)
}

func isHex(word string) bool { return len(word) > 1 && word[0] == '0' && word[1]|0x20 == 'x' }

// numberSize takes in all letters that follow, so that 12abc is one bad number
// and not a number and a name.
func numberSize(rest string) (size int) {
	for {
		size += identSize(rest[size:])
		if size+1 >= len(rest) || !isDigit(rest[size+1]) || isHex(rest) {
			return size
		}
		sign := rest[size] == '-' || rest[size] == '+'
		if exponent := sign && rest[size-1]|0x20 == 'e'; !exponent && rest[size] != '.' {
			return size
		}
		size++
	}
}

func parseDuration(word string) (time.Duration, error) {
	d, err := time.ParseDuration(word)
	if err == nil {
		return d, nil
	}
	// ParseDuration has one error for both faults. With zeros, only a malformed word has it.
	zeros := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return '0'
		}
		return r
	}, word)
	if _, malformed := time.ParseDuration(zeros); malformed == nil {
		err = strconv.ErrRange
	}
	return 0, err
}

func parseInt(word string) (uint64, error) {
	shift := 0
	for i, suffix := range [...]string{"KiB", "MiB", "GiB"} {
		if digits, ok := strings.CutSuffix(word, suffix); ok {
			word, shift = digits, 10*(i+1)
			break
		}
	}
	// Base 0 knows 0x and checks the underscores, but would read a leading 0 as octal.
	if !isHex(word) {
		if word = strings.TrimLeft(word, "0"); word == "" {
			return 0, nil
		}
	}
	n, err := strconv.ParseUint(word, 0, 64)
	if err == nil && bits.LeadingZeros64(n) < shift {
		err = strconv.ErrRange
	}
	return n << shift, err
}
