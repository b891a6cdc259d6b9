package raw

import "github.com/trigate/trigate/transcript"

// Contents implements format.Spread.
func (d *document) Contents(runs []transcript.Run) (contents []string) {
	for _, g := range d.goldens {
		contents = append(contents, g.of.text(&runs[0]))
	}
	return contents
}
