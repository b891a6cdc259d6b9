// Package report reads test reports to a verdict, and writes results as the
// events of go test -json, as JUnit XML and as GitHub annotations. The readers
// fail closed: what they cannot account for is a fail.
//
// A report is UTF-8, unless it is XML that declares another encoding, such as
// ISO-8859-1. A line may have up to 16 MiB.
//
// # go-test-json
//
// A report fails if:
//   - a package or a build failed, or the test binary panicked or found a race;
//   - a test or a package started and never ended, or ended without starting;
//   - a suite's attribute gate.cases disagrees with the cases that it names, or all were skipped;
//   - other text reports a failure, as "FAIL", "--- FAIL:" and "panic:" do.
//
// Events are also found behind a prefix, such as a time stamp or "web-1 | ". Benchmarks and the
// parents of subtests are not counted. A skipped test whose attribute gate.skip is "known" is a
// known bug. A test's verdict is the worse of its action and its attribute gate.verdict, except
// that a failure is a hold if that attribute is "hold", or if it has none and all its failed
// subtests are holds.
//
// # junit
//
// A report fails if a suite has an error of its own, if it counts tests or failures that it does
// not name, or if there is text outside the XML. doctest and Catch2 count assertions, so their total
// of tests is not checked. A skip or failure without a name, as Surefire writes for a whole class,
// has that of its class.
//
// # tap
//
// Subtests are read, also in braces as from Perl's Test2. A report fails after "Bail out!", or if the
// plan 1..N is missing or disagrees with the tests. Node reports a file without tests as a test that
// passed; this reader and that of junit count it as a skip.
//
// # t27
//
// Each heading starts a new report. One fails if it has a line "  BLOCKED  reason", or if one of the
// totals "tests", "pass" and "FAIL" is missing, is given twice, or disagrees with the others or with
// the names. The summary of --all has "tests run" for "tests", and fails unless "specs BLOCKED" is 0.
// The line "  vacuous passes  2 of 4" counts passes that asserted nothing, and a report with no other
// pass fails.
//
// # Results for CI
//
// What goes wrong outside any test, such as a build error, is a failed case of its own. Beside
// --json, annotations go to stderr. Under --github, a line of other output that GitHub would take
// for a command gets a backslash.
package report
