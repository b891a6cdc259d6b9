package unfit

import (
	"regexp"
	"strconv"
	"testing"
	"time"
)

func TestPresentTime(t *testing.T) {
	now := time.Date(2031, time.March, 4, 23, 6, 7, 0, time.UTC)
	find := func(text string) *Time {
		return PresentTime("made:"+text+"\n", now, now, func(string) bool { return false })
	}
	spellings := func(at time.Time) (texts []string) {
		for _, layout := range []string{
			time.RFC3339Nano, time.RFC1123, time.UnixDate, time.DateTime, time.DateOnly, time.TimeOnly, time.Stamp,
			"2006/01/02 15:04:05", "2006-01-02 15:04", "01/02/2006", "02.01.2006", "January 2, 2006", "2 Jan 2006",
			"Jan _2 15:04", "20060102", "20060102150405", "3:04:05PM", "02/Jan/2006:15:04:05",
		} {
			texts = append(texts, at.Format(layout))
		}
		return append(texts, strconv.FormatInt(at.Unix(), 10), strconv.FormatInt(at.UnixMilli(), 10),
			at.In(time.FixedZone("", 9*3600)).Format(time.RFC3339), at.Add(5*time.Minute).Format(time.RFC3339))
	}
	earlier := spellings(now.AddDate(0, -1, -3).Add(-time.Hour - 9*time.Second))
	for i, text := range spellings(now) {
		found := find(text)
		if found == nil {
			t.Errorf("%q is not found", text)
		} else if !regexp.MustCompile(found.Pattern).MatchString(earlier[i]) {
			t.Errorf("the rule for %q does not match %q", text, earlier[i])
		}
		if found := find(earlier[i]); found != nil {
			t.Errorf("%q is taken for the present", found.Text)
		}
		if PresentTime(text, now, now, func(string) bool { return true }) != nil {
			t.Errorf("%q is refused although the case gives it", text)
		}
	}
	for _, fixed := range []string{"2031-03-04T08:00:00Z", "x.go:23:6", "23:06"} {
		if find(fixed) != nil {
			t.Errorf("%q is taken for the present", fixed)
		}
	}
}
