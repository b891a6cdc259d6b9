// Package e2e contains the tests that drive a real go command in scratch modules, as
// a user would. It has no code but tests.
package e2e
