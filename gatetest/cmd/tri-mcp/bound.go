package main

import "strings"

// The bounds on a result, which has to fit into a model's context. Texts are in bytes.
const (
	maxEntries = 20
	shortText  = 300  // a name, a cause or a line of source
	longText   = 1500 // output, or a diff
)

// firstEntries returns as much of a list as a result may have, and counts the rest in o.
func firstEntries[T any](o *Outcome, list []T) []T {
	kept := min(len(list), maxEntries)
	o.Omitted += len(list) - kept
	return list[:kept]
}

// clip keeps the start and the end of a text that is too long, where tests say most.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2]+"[...]"+text[len(text)-size/2:], "")
}

func clipEnd(text string) string {
	if len(text) <= longText {
		return text
	}
	return "[...]" + strings.ToValidUTF8(text[len(text)-longText:], "")
}

func clipAll(texts ...*string) {
	for _, text := range texts {
		*text = clip(*text, shortText)
	}
}
