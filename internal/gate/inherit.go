package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// A leaf inherits every variable but for what this file names. A list of safe variables would not
// fail closed: to take one away can weaken a check too, as with CI or the DB_URL without which a test
// skips. Nor would it be sound, since PATH and HOME would be on it, and lead to any tool and its settings.

// gitPin matches the variables that tie git to one repository, or change which of its files it names.
// A hook has some of them, and a leaf's own git is to see what the gate does.
var gitPin = regexp.MustCompile(`^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|` +
	`CEILING_DIRECTORIES|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|GRAFT_FILE|SHALLOW_FILE|` +
	`REPLACE_REF_BASE|ATTR_SOURCE|CONFIG|CONFIG_PARAMETERS|[A-Z]+_PATHSPECS)$`)

// optionVariables hand options or code to a common tool, and can make it pass without checking.
// Each has the test of the options that a leaf still inherits. For GOFLAGS, see narrowed.
var optionVariables = map[string]func(option string) bool{
	"MAKEFLAGS": none, "MFLAGS": none, "GNUMAKEFLAGS": none, "MAKEFILES": none,
	"BASH_ENV": none, "SHELLOPTS": none, "SHELLCHECK_OPTS": none,
	"PYTEST_ADDOPTS": none, "PYTEST_PLUGINS": none, "PYTHONOPTIMIZE": none,
	"SPEC_OPTS": none, "TESTOPTS": none, "PERL5OPT": none, "GTEST_FILTER": none,
	"NODE_TEST_CONTEXT": none, "NPM_CONFIG_IF_PRESENT": none,

	// These also say how much memory the tool may use, and how it reaches its packages.
	"NODE_OPTIONS": safeForNode.MatchString, "NPM_CONFIG_NODE_OPTIONS": safeForNode.MatchString,
	"MAVEN_ARGS": safeForMaven, "MAVEN_OPTS": safeForMaven, "JAVA_TOOL_OPTIONS": safeForMaven,
}

func none(string) bool { return false }

var safeForNode = regexp.MustCompile(`^--(max[-_](old|semi)[-_]space[-_]size=\d+|dns-result-order=\w+|` +
	`use-(openssl|system|bundled)-ca|use-env-proxy|(no-)?network-family-autoselection|tls-(min|max)-v[\d.]+|` +
	`enable-source-maps|no-warnings|trace-warnings)$`)

// skipsInMaven lists what is unsafe, since a mirror or a proxy may be set through a property of any name.
var skipsInMaven = regexp.MustCompile(
	`^(-D(skip\w*|[\w.-]+\.skip|(it\.)?test|maven\.test\.[\w.]+|testFailureIgnore)(=.*)?|-fn|--fail-never)$`)

func safeForMaven(option string) bool { return !skipsInMaven.MatchString(option) }

// inherit returns what a leaf gets of the caller's environment, and the names of the option
// variables of which it gets less than all.
func inherit(leaf *plan.Leaf, caller []string) (env, withheld []string) {
	for _, entry := range caller {
		name, value, _ := strings.Cut(entry, "=")
		// 1. Nothing ties its git to the caller's repository.
		if gitPin.MatchString(envvar.Name(entry)) {
			continue
		}
		// 2. It gets any other variable, and any that the plan asks for.
		isSafe := optionVariables[strings.ToUpper(name)] // npm reads its own in either case
		if isSafe == nil || asksFor(leaf, name) {
			env = append(env, entry)
			continue
		}
		// 3. Of the rest it gets the safe options.
		options := strings.Fields(value)
		safe := slices.DeleteFunc(slices.Clone(options), func(option string) bool { return !isSafe(option) })
		if len(safe) == len(options) {
			env = append(env, entry)
			continue
		}
		if len(safe) > 0 {
			env = append(env, name+"="+strings.Join(safe, " "))
		}
		withheld = append(withheld, name)
	}
	return env, withheld
}

// asksFor reports whether the leaf's declaration names the variable.
func asksFor(leaf *plan.Leaf, name string) bool {
	isName := func(other string) bool { return envvar.Name(other) == envvar.Name(name) }
	isRequired := func(need string) bool {
		other, ok := strings.CutPrefix(need, "env:")
		return ok && isName(other)
	}
	return slices.ContainsFunc(slices.Concat(leaf.Variables, leaf.Env), isName) ||
		slices.ContainsFunc(leaf.Requires, isRequired)
}
