package change

import "errors"

// WholeFormat is the Format of an edit that WholeFile applies.
const WholeFormat = "file"

// StatusFormat is WholeFormat for a file that contains an exit status, which is never grouped with text.
const StatusFormat = "status"

// WholeFile is the Editor of a file that is one expectation, byte for byte. Its
// only part is named "".
type WholeFile struct{}

// WholeEdit returns the edit that gives a file new content. As for an Editor, nil is no file.
func WholeEdit(path string, before, after []byte) Edit {
	edit := Edit{Path: path, Format: WholeFormat, New: string(after), Delete: after == nil}
	if before != nil {
		edit.Old = Part{Text: string(before)}.Digest()
	}
	return edit
}

// Parts implements Editor.
func (WholeFile) Parts(_ string, content []byte) (map[string]Part, error) {
	parts := map[string]Part{}
	if content != nil {
		parts[""] = Part{Text: string(content), Line: 1}
	}
	return parts, nil
}

// Write implements Editor.
func (WholeFile) Write(_ string, _ []byte, edits []Edit) ([]byte, error) {
	last := edits[len(edits)-1]
	switch {
	case len(edits) > 1 || last.Part != "":
		return nil, errors.New("the file has no parts, so it takes one edit of all of it")
	case last.Delete:
		return nil, nil
	}
	return append([]byte{}, last.New...), nil
}
