// Package lang has no code of its own. Its folders are the .tri language, in the
// order in which they may import each other: diag, syntax, check, interp, bind.
// Its tests run the language's cases, which are in testdata/language.
package lang
