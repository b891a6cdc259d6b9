// Package lang has no code of its own. The .tri language is in the directories
// below: diag, syntax, check, interp and bind. Its tests run the language's cases,
// which are in testdata/language.
package lang
