package change

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"unicode/utf8"
)

// Ext ends the name of each pending change's file.
const Ext = ".json"

// version is that of the stored form. A reader refuses any later one.
const version = 1

// A pending is the stored form of an Edit. Its paths start at the checkout and have
// slashes, so that it can be applied in another clone on another system.
type pending struct {
	Version     int             `json:"version"`
	Case        string          `json:"case"`
	File        string          `json:"file"`
	Format      string          `json:"format"`
	Part        string          `json:"part"`
	Old         string          `json:"old"`
	New         string          `json:"new"`
	NewBytes    []byte          `json:"newBase64,omitempty"` // in place of New, if that is not UTF-8
	FlipsStatus bool            `json:"flipsStatus,omitempty"`
	Sources     []pendingSource `json:"sources,omitempty"`
	Inputs      []pendingInput  `json:"inputs,omitempty"`
}

type pendingInput struct {
	Dir    string `json:"dir"`
	Glob   string `json:"glob"`
	Digest string `json:"sha256"`
}

type pendingSource struct {
	File   string `json:"file"`
	Digest string `json:"sha256"`
}

func encode(e *Edit, root string) (_ []byte, err error) {
	relative := func(abs string) string {
		rel, relErr := filepath.Rel(root, abs)
		err = errors.Join(err, relErr)
		return filepath.ToSlash(rel)
	}
	p := pending{
		Version: version, Case: e.Case, File: relative(e.Path), Format: e.Format, Part: e.Part,
		Old: e.Old, New: e.New, FlipsStatus: e.FlipsStatus,
	}
	if !utf8.ValidString(e.New) {
		p.New, p.NewBytes = "", []byte(e.New)
	}
	for _, source := range e.Sources {
		p.Sources = append(p.Sources, pendingSource{relative(source.Path), source.Digest})
	}
	for _, input := range e.Inputs {
		p.Inputs = append(p.Inputs, pendingInput{relative(input.Dir), input.Glob, input.Digest})
	}
	switch {
	case err != nil:
		return nil, err
	case e.Delete:
		return nil, errors.New("a removal is never pending")
	case !utf8.ValidString(p.File + p.Part): // JSON would turn it into another name
		return nil, fmt.Errorf("the name %q is not UTF-8", p.File+" "+p.Part)
	}
	data, err := json.MarshalIndent(p, "", "\t")
	return append(data, '\n'), err
}

// Decode reads the file of a pending change, for the checkout at root. The edit's
// paths may still lead out of that, by .. or by a link.
func Decode(data []byte, root string) (Edit, error) {
	var p pending
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &p)
	switch {
	case p.Version > version:
		return Edit{}, fmt.Errorf("it has version %d, and this tri reads up to %d: install a later one",
			p.Version, version)
	case err != nil:
		return Edit{}, fmt.Errorf("it is not a pending change: %w", err)
	case p.Version < 1 || p.File == "" || p.Format == "":
		return Edit{}, errors.New("it is not a pending change: it lacks `version`, `file` or `format`")
	}
	absolute := func(name string) string {
		if path.IsAbs(name) || filepath.IsAbs(name) || filepath.VolumeName(name) != "" {
			err = fmt.Errorf("it names the absolute path %q", name)
		}
		return filepath.Join(root, filepath.FromSlash(name))
	}
	e := Edit{
		Path: absolute(p.File), Format: p.Format, Part: p.Part, Old: p.Old, New: p.New + string(p.NewBytes),
		Case: p.Case, FlipsStatus: p.FlipsStatus,
	}
	for _, source := range p.Sources {
		e.Sources = append(e.Sources, Source{absolute(source.File), source.Digest})
	}
	for _, input := range p.Inputs {
		e.Inputs = append(e.Inputs, Input{absolute(input.Dir), input.Glob, input.Digest})
	}
	return e, err
}
