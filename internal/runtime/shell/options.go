package shell

import (
	"strconv"
	"strings"
)

// setOptions and shoptOptions are the options that may be changed, and setLetters the short names.
var (
	setOptions = map[string]func(*options) *bool{
		"allexport": func(o *options) *bool { return &o.allExport },
		"errexit":   func(o *options) *bool { return &o.errExit },
		"noglob":    func(o *options) *bool { return &o.noGlob },
		"nounset":   func(o *options) *bool { return &o.noUnset },
		"pipefail":  func(o *options) *bool { return &o.pipeFail },
	}
	setLetters   = map[rune]string{'a': "allexport", 'e': "errexit", 'f': "noglob", 'u': "nounset"}
	shoptOptions = map[string]func(*options) *bool{
		"dotglob":    func(o *options) *bool { return &o.DotGlob },
		"extglob":    func(o *options) *bool { return &o.ExtGlob },
		"globstar":   func(o *options) *bool { return &o.GlobStar },
		"nocaseglob": func(o *options) *bool { return &o.NoCaseGlob },
		"nullglob":   func(o *options) *bool { return &o.nullGlob },
	}
)

// apply reads the arguments of set. It returns the new parameters, or nil if they stay.
func (o *options) apply(args []string, whole bool) (params []string, _ error) {
	if len(args) == 0 && whole {
		return nil, refusal("`set` without arguments")
	}
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		switch {
		case arg == "--":
			return args[1:], nil
		case strings.IndexAny(arg, "-+") != 0:
			return args, nil
		case len(arg) == 1:
			return nil, refusal("`set %s`", arg)
		}
		for _, letter := range arg[1:] {
			name := setLetters[letter]
			switch {
			case letter == 'o' && len(args) > 1:
				name, args = args[1], args[1:]
			case letter == 'o' && !whole:
				return nil, nil
			case name == "":
				return nil, refusal("`set %s`", arg)
			}
			if setOptions[name] == nil {
				return nil, refusal("the option `%s`", name)
			}
			*setOptions[name](o) = arg[0] == '-'
		}
	}
	return nil, nil
}

func checkSet(args []string, whole bool) error {
	_, err := new(options).apply(args, whole)
	return err
}

func (c *call) setOptions() error {
	wasOn := c.errExit
	params, err := c.apply(c.args, true)
	if params != nil {
		c.params, c.paramsSet = params, true
	}
	if c.errExit && !wasOn && c.negated { // whether bash obeys it depends on when it was set
		return refusal("`set -e` inside a command after `!`")
	}
	return err
}

func checkShopt(names []string, whole bool) error {
	if len(names) == 0 && whole {
		return refusal("`shopt` without an option")
	}
	for _, name := range names {
		if shoptOptions[name] == nil {
			return refusal("the option `%s`", name)
		}
	}
	return nil
}

func (c *call) shopt() error {
	if len(c.flags) == 0 {
		return refusal("`shopt` without `-s` or `-u`")
	}
	for _, name := range c.args {
		*shoptOptions[name](&c.options) = c.has('s')
	}
	return nil
}

// An optionCursor is how far getopts has read a group such as -abc.
type optionCursor struct {
	group string
	read  int
}

// nextOption is getopts.
func (c *call) nextOption() error {
	index, err := strconv.Atoi(c.get("OPTIND"))
	if len(c.args) < 2 || err != nil || index < 1 {
		return refusal("`getopts` without letters, a name and a number in OPTIND")
	}
	letters, isSilent := strings.CutPrefix(c.args[0], ":")
	name, args, at := c.args[1], c.args[2:], c.getopts
	if len(args) == 0 {
		args = c.params
	}
	index = min(index, len(args)+1)
	arg := append(args[index-1:len(args):len(args)], "")[0]
	if at.read > 0 && at.group != arg {
		return refusal("`getopts` on other arguments before it has read `%s`", at.group)
	}
	finish := func(letter string, value ...string) {
		c.set(name, letter)
		c.set("OPTIND", strconv.Itoa(index))
		c.vars["OPTARG"], c.getopts = variable{owner: c.vars["OPTARG"].owner}, at
		for _, text := range value {
			c.set("OPTARG", text)
		}
	}
	if len(arg) < 2 || arg[0] != '-' || arg == "--" {
		if arg == "--" {
			index++
		}
		finish("?")
		return c.status(1)
	}
	letter, rest := arg[at.read+1:at.read+2], arg[at.read+2:]
	isKnown := letter != ":" && strings.Contains(letters, letter)
	takesValue := isKnown && strings.Contains(letters, letter+":")
	at = optionCursor{arg, at.read + 1}
	if rest == "" || takesValue {
		at, index = optionCursor{}, index+1
	}
	switch {
	case isKnown && !takesValue:
		finish(letter)
	case takesValue && rest != "":
		finish(letter, rest)
	case takesValue && index <= len(args):
		index++
		finish(letter, args[index-2])
	case isSilent && takesValue:
		finish(":", letter)
	case isSilent:
		finish("?", letter)
	case takesValue:
		c.warn("getopts: option requires an argument -- %q", letter)
		finish("?")
	default:
		c.warn("getopts: illegal option -- %q", letter)
		finish("?")
	}
	return nil
}
