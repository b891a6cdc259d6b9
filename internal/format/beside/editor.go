package beside

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/transcript"
)

// Name is the Format of the edits that Editor applies.
const Name = "transcript"

// An Editor edits a transcript, whose parts are its cases' blocks.
type Editor struct {
	// header gives the order of the blocks. If it is nil, it is read from the first
	// source of an edit.
	header *casefile.File
}

// Parse returns the blocks of a transcript. A missing or empty file has none.
func Parse(path string, content []byte) ([]transcript.Case, error) {
	if len(bytes.Trim(content, "\r\n"+literal.BOM)) == 0 {
		return nil, nil
	}
	blocks, err := transcript.Parse(path, content)
	if err != nil {
		return nil, fmt.Errorf("%w\n-update will not overwrite a transcript that does not parse; fix or delete it", err)
	}
	return blocks, nil
}

// Parts implements change.Editor.
func (Editor) Parts(path string, content []byte) (map[string]change.Part, error) {
	blocks, err := Parse(path, content)
	parts := make(map[string]change.Part, len(blocks))
	for i := range blocks {
		parts[blocks[i].Name] = part(&blocks[i])
	}
	return parts, err
}

// Write implements change.Editor. Blocks that are not edited keep their bytes, and
// one that the header does not know stays, at the end.
func (e Editor) Write(path string, content []byte, edits []change.Edit) ([]byte, error) {
	current, err := Parse(path, content)
	if err != nil {
		return nil, err
	}
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	texts := make(map[string]string, len(current))
	order := e.order(edits)
	for i := range current {
		texts[current[i].Name] = current[i].Text
		order = append(order, current[i].Name)
	}
	for _, edit := range edits {
		if edit.Delete {
			delete(texts, edit.Part)
			continue
		}
		if err := checkBlock(&edit); err != nil {
			return nil, err
		}
		texts[edit.Part] = strings.ReplaceAll(edit.New, "\n", newline)
		order = append(order, edit.Part)
	}
	if _, unnamed := texts[""]; unnamed && len(texts) > 1 {
		return nil, errors.New("it cannot contain named cases beside an unnamed one: delete it, or update all of the file's cases at once")
	}
	return join(order, texts, newline)
}

// order returns the names of the header's blocks. Without a header, blocks stay
// where they are and new ones go last, which means the same.
func (e Editor) order(edits []change.Edit) []string {
	if e.header != nil {
		return blockNames(e.header)
	}
	for _, source := range edits[0].Sources {
		content, _ := change.Read(source.Path)
		if header, err := casefile.Parse(source.Path, content); err == nil {
			return blockNames(header)
		}
	}
	return nil
}

// checkBlock refuses an edit whose text is more, or other, than its own block.
func checkBlock(edit *change.Edit) error {
	blocks, err := transcript.Parse("the change", []byte(edit.New))
	if err != nil {
		return err
	}
	if len(blocks) != 1 || blocks[0].Name != edit.Part || string(transcript.Format(blocks[0])) != edit.New {
		return fmt.Errorf("the change is not one block of the case %q", edit.Part)
	}
	return nil
}

// join returns each of the texts once, in that order, or nil if there are none.
func join(order []string, texts map[string]string, newline string) (file []byte, err error) {
	for _, name := range order {
		text, ok := texts[name]
		if !ok {
			continue
		}
		delete(texts, name)
		// The block before may have been the file's last, saved without its newline.
		if len(file) > 0 && file[len(file)-1] != '\n' {
			file = append(bytes.TrimSuffix(file, []byte("\r")), newline...)
		}
		file = append(file, text...)
	}
	if len(file) > transcript.MaxSize {
		return nil, fmt.Errorf("it would be larger than the limit of %d MiB", transcript.MaxSize>>20)
	}
	return file, nil
}
