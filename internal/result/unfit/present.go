package unfit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/result/normalize"
)

// A Time is a text that tells the present time or date. A second run does not show it, as
// that mostly falls in the same second, and nearly always on the same day.
type Time struct {
	Text    string
	Pattern string // matches such a text at any other time too
	IsReady bool   // the ready-made rule "time" has that pattern
}

// A form is one way to write a time.
type form struct {
	pattern *regexp.Regexp
	isNow   func(text string, during span) bool
}

type span struct{ from, to time.Time }

const (
	month = `(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	clock = `\d\d?:\d\d:\d\d`
	// A date's pattern also takes the time of day that follows it.
	thenClock = `([T _-]\d\d?[:.-]?\d\d([:.-]?\d\d)?)?`
)

// forms are tried in their order, and each sees only what those before it have left.
var forms = sync.OnceValue(func() []form {
	stamp, _ := normalize.Ready("time")
	return []form{
		{stamp.Pattern(), isStamp},
		{regexp.MustCompile(`\d{4}[-/.]\d\d[-/.]\d\d` + thenClock), isToday("2006-01-02", "2006/01/02", "2006.01.02")},
		{regexp.MustCompile(`\b\d\d?[-/.]\d\d?[-/.]\d{4}` + thenClock),
			isToday("01/02/2006", "1/2/2006", "02/01/2006", "02.01.2006", "2.1.2006", "02-01-2006")},
		{regexp.MustCompile(`\b\d\d?[ /-]` + month + `[ /-]\d{4}` + thenClock),
			isToday("2 Jan 2006", "02 Jan 2006", "2 January 2006", "02/Jan/2006", "02-Jan-2006")},
		{regexp.MustCompile(month + ` +\d\d?,? (\d{4}|\d\d:\d\d(:\d\d)?)`), isMonthFirst},
		{regexp.MustCompile(`20\d\d[01]\d[0-3]\d([T_-]?\d{4}(\d\d)?|\b)`), isToday("20060102")},
		{regexp.MustCompile(`\b` + clock), isClock},
		{regexp.MustCompile(`\b\d{10}(\d{3}){0,3}\b`), isUnix},
	}
})

// PresentTime returns the first time in output that lies between from and now, or nil. One for
// which isGiven is true is fixed by the user, and happens to be of today.
func PresentTime(output string, from, now time.Time, isGiven func(text string) bool) *Time {
	during := span{from.Truncate(time.Second), now.Add(time.Second / 2)} // a program may round
	output = linesWithNumbers(output)
	if output == "" {
		return nil
	}
	for i, f := range forms() {
		var found *Time
		output = f.pattern.ReplaceAllStringFunc(output, func(text string) string {
			if found == nil && f.isNow(text, during) && !isGiven(text) {
				found = &Time{Text: text, Pattern: f.pattern.String(), IsReady: i == 0}
			}
			return " "
		})
		if found != nil {
			return found
		}
	}
	return nil
}

// linesWithNumbers spares the patterns most lines: each form has two numbers, or one as long as 20060102.
func linesWithNumbers(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		count := 0
		for number := range strings.FieldsFuncSeq(line, func(r rune) bool { return r < '0' || r > '9' }) {
			count++
			if count == 2 || len(number) >= len("20060102") {
				kept.WriteString(line)
				break
			}
		}
	}
	return kept.String()
}

// has reports whether the span contains a moment that is so many seconds into a period.
func (s span) has(seconds, period int64) bool {
	wait := ((seconds-s.from.Unix())%period + period) % period
	return s.from.Unix()+wait <= s.to.Unix()
}

// days returns the span's ends in the zones that a program gets unless it asks for another.
func (s span) days() []time.Time {
	return []time.Time{s.from.UTC(), s.to.UTC(), s.from.Local(), s.to.Local()} //nolint:gosmopolitan // a Func has it
}

func isToday(layouts ...string) func(string, span) bool {
	return func(text string, during span) bool {
		for _, day := range during.days() {
			if slices.ContainsFunc(layouts, func(l string) bool { return strings.HasPrefix(text, day.Format(l)) }) {
				return true
			}
		}
		return false
	}
}

// isMonthFirst is for "Jan 2, 2006", and for "Jan  2 15:04" as ls and syslog write it.
func isMonthFirst(text string, during span) bool {
	words := strings.Fields(strings.ReplaceAll(text, ",", ""))
	day, _ := strconv.Atoi(words[1])
	return slices.ContainsFunc(during.days(), func(t time.Time) bool {
		hasYear := strings.Contains(words[2], ":") || words[2] == t.Format("2006")
		return hasYear && day == t.Day() && strings.HasPrefix(words[0], t.Format("Jan"))
	})
}

var clockPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(clock) })

// isStamp goes by the seconds and a date near today, which also finds the time in another
// zone, and a deadline some minutes or hours ahead.
func isStamp(text string, during span) bool {
	if !during.has(secondsOf(clockPattern().FindString(text)), 60) {
		return false
	}
	for days := -1; days <= 1; days++ {
		t := during.to.UTC().AddDate(0, 0, days)
		has := func(layout string) bool { return strings.Contains(text, t.Format(layout)) }
		if has("2006") && slices.ContainsFunc([]string{"2006-01-02", "2006/01/02", "2 Jan", "Jan _2 ", "Jan 02 "}, has) {
			return true
		}
	}
	return false
}

func isClock(text string, during span) bool {
	const halfADay = 12 * 60 * 60 // the clock may have twelve hours
	_, offset := during.to.Zone()
	return during.has(secondsOf(text), halfADay) || during.has(secondsOf(text)-int64(offset), halfADay)
}

func secondsOf(clock string) (seconds int64) {
	for part := range strings.SplitSeq(clock, ":") {
		n, _ := strconv.ParseInt(part, 10, 64) // the pattern has only digits there
		seconds = 60*seconds + n
	}
	return seconds
}

func isUnix(text string, during span) bool {
	seconds, _ := strconv.ParseInt(text[:10], 10, 64)
	return during.from.Unix() <= seconds && seconds <= during.to.Unix()
}
