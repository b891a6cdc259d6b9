package vault

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/result/secret"
)

// A Variable is a secret that the program has from its environment.
type Variable struct {
	secret.Variable
	// OnTape is its stand-in. It is empty for a tape before version 3, which has the plain
	// stand-in for the whole value, and none for a part.
	OnTape string
}

// Declare adds variables, or gives them the values that they have by now. An earlier value stays hidden.
func (v *Vault) Declare(variables ...Variable) {
	for _, variable := range variables {
		v.variables = slices.DeleteFunc(v.variables, func(old Variable) bool { return old.Name == variable.Name })
		v.variables = append(v.variables, variable)
		if variable.OnTape != "" {
			variable.Hide(&v.declared, variable.OnTape)
			continue
		}
		plain := secret.StandIn(variable.Name)
		for _, value := range []string{variable.Value, strings.TrimSpace(variable.Value), plain} {
			v.declared.Add(value, plain)
		}
	}
}

// Has reports whether a variable has been declared.
func (v *Vault) Has(name string) bool {
	return slices.ContainsFunc(v.variables, func(variable Variable) bool { return variable.Name == name })
}

// HideVariables replaces the variables where they are written out. That comes before any
// search for fields, which might take a part of a value and leave the rest.
func (v *Vault) HideVariables(text string) string { return v.declared.ReplaceWrittenOut(text) }

// isOfVariables reports whether a value has no secret beside the stand-ins of variables.
func (v *Vault) isOfVariables(value string) bool {
	if !secret.IsStandIn("", value) {
		return false
	}
	rest := value
	for _, pair := range v.restored() {
		rest = strings.ReplaceAll(rest, pair[0], "")
	}
	return rest != value && secret.Ordinary(rest)
}

func (v *Vault) noteVariables(hidden string) string {
	for _, variable := range v.variables {
		if !v.replaced[variable.Name] && secret.IsStandIn(variable.Name, hidden) {
			v.replaced[variable.Name] = true
		}
	}
	return hidden
}

// restored returns each stand-in of a variable with its value. The longest is first, as
// one may start with another.
func (v *Vault) restored() (pairs [][]string) {
	for _, variable := range v.variables {
		standIn := cmp.Or(variable.OnTape, secret.StandIn(variable.Name))
		variable.Value = cmp.Or(variable.Value, standIn)
		own := []string{standIn, variable.Value}
		if variable.OnTape != "" {
			own = variable.Restored(standIn)
		}
		pairs = slices.AppendSeq(pairs, slices.Chunk(own, 2))
	}
	slices.SortStableFunc(pairs, func(a, b []string) int { return len(b[0]) - len(a[0]) })
	return pairs
}

// Restorer returns a function that puts today's variables in place of their stand-ins,
// each escaped as its place needs.
func (v *Vault) Restorer(escape func(string) string) func(string) string {
	var escaped, raw []string
	for _, pair := range v.restored() {
		escaped, raw = append(escaped, pair[0], escape(pair[1])), append(raw, pair...)
	}
	// Inside hex or Base64 a value has no escapes, and with them no mask would find it.
	plain, encoded := strings.NewReplacer(escaped...), secret.NewReplacer(raw...)
	return func(text string) string { return encoded.ReplaceInStyle(plain.Replace(text)) }
}
