package normalize

// Identities returns the texts that the numbered rules find in text, in their order
// for each rule.
func (rs Rules) Identities(text string) (found []string) {
	for i := range rs {
		r := &rs[i]
		if r.label == "" {
			continue
		}
		group := max(r.pattern.SubexpIndex(valueGroup), 0)
		for _, m := range r.pattern.FindAllStringSubmatch(text, -1) {
			if m[group] != "" && m[group] != r.except {
				found = append(found, m[group])
			}
		}
	}
	return found
}
