package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/envvar"
)

// ArgsPlace stands for a case's or a step's arguments among others.
const ArgsPlace = "{args}"

var placeholder = regexp.MustCompile(`\{(file|case|(arguments|env)\.[^{}]+)\}`)

// splice puts args where ArgsPlace stands in template, else last.
func splice(template, args []string) []string {
	if i := slices.Index(template, ArgsPlace); i >= 0 {
		return slices.Concat(template[:i], args, template[i+1:])
	}
	return slices.Concat(template, args)
}

// Expand replaces the placeholders in a command's own words.
func (c Call) Expand(words []string) ([]string, error) { return expand(words, c.placeholder) }

// expandEnv replaces {env.NAME} in a header's arguments.
func (c Call) expandEnv(args []string) ([]string, error) {
	return expand(args, func(name string) (string, error) {
		if !strings.HasPrefix(name, "env.") {
			return "{" + name + "}", nil
		}
		return c.placeholder(name)
	})
}

// expand replaces each placeholder in one pass, so that a value is never read as one.
func expand(args []string, value func(name string) (string, error)) (expanded []string, err error) {
	if !slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "{") }) {
		return args, nil
	}
	expanded = make([]string, len(args))
	for i, arg := range args {
		expanded[i] = placeholder.ReplaceAllStringFunc(arg, func(found string) string {
			text, valueErr := value(found[1 : len(found)-1])
			if valueErr != nil {
				err = valueErr
			}
			return text
		})
	}
	return expanded, err
}

func (c Call) placeholder(name string) (string, error) {
	switch what, key, _ := strings.Cut(name, "."); what {
	case "file":
		return c.caseFile()
	case "case":
		return c.Case.Name, nil
	case "arguments":
		if text, ok := c.Case.Arguments.Text(key); ok {
			return text, nil
		}
		return "", c.Case.Errorf("arguments",
			"the command uses {%s}, but the case has no text, number or bool of that name", name)
	default:
		return c.getenv(key)
	}
}

// getenv returns a variable as a child process would have it.
func (c Call) getenv(name string) (string, error) {
	if value, ok := envvar.Lookup(c.Env, name); ok {
		return value, nil
	}
	env, err := c.Work.Environ()
	if value, ok := envvar.Lookup(env, name); ok || err != nil {
		return value, err
	}
	if name == "WORK" {
		return c.Work.Dir()
	}
	return "", fmt.Errorf("an argument uses {env.%s}, but %[1]s is not set: "+
		"set it in the header's env, Suite.Env or Setup", name)
}
