package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/keys/settings"
)

// shardSetting finds the variable or the flag that selects a shard of cases, among words that end in NUL.
var shardSetting = regexp.MustCompile(fmt.Sprintf(`(?:%s|-%s|--%s)[=\x00 ](\d+/\d+)`,
	settings.Shard.Variable, regexp.QuoteMeta(settings.Shard.GoFlag), settings.Shard.TriFlag))

// shard returns the shard of cases that the leaf runs, or the zero Shard, and a
// key that is the same for the leaves that run the other shards of those cases.
func (l *Leaf) shard() (shard selection.Shard, key string) {
	// A flag overrules the variable, so the last setting counts.
	words := strings.Join(slices.Concat([]string{l.Dir}, slices.Sorted(slices.Values(l.Env)), l.Command), "\x00")
	for _, match := range shardSetting.FindAllStringSubmatch(words, -1) {
		shard, _ = selection.ParseShard(match[1]) // the command will refuse a bad one
	}
	return shard, fmt.Sprint(shard.Count, " ", shardSetting.ReplaceAllString(words, ""))
}

// checkShards refuses equal commands that repeat one shard and leave out
// another, which is what a copied leaf looks like. To run only some is allowed.
func (p *Plan) checkShards() error {
	first := map[string]map[int]*Leaf{} // by key and shard
	var repeats []*Leaf
	for _, leaf := range p.Leaves {
		shard, key := leaf.shard()
		if shard.Count == 0 {
			continue
		}
		switch {
		case first[key] == nil:
			first[key] = map[int]*Leaf{shard.Index: leaf}
		case first[key][shard.Index] == nil:
			first[key][shard.Index] = leaf
		default:
			repeats = append(repeats, leaf)
		}
	}
	for _, leaf := range repeats {
		shard, key := leaf.shard()
		for index := 1; index <= shard.Count; index++ {
			if first[key][index] == nil {
				return leaf.errorf("env", "it runs the shard %d/%d, as %q does, and no leaf runs %d/%[2]d",
					shard.Index, shard.Count, first[key][shard.Index].Name, index)
			}
		}
	}
	return nil
}
