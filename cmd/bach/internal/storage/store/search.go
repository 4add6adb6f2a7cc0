package store

import (
	"bytes"
	"fmt"
	"path/filepath"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/model/redact"
	"bach/format/durable"
	"bach/objects"
)

// Search reports whether the rules still match anything in a file or in its name, whatever its kind.
// It returns the zero Match if they do not, and otherwise one that says why the text is left.
func Search(file disk.File, rules redact.Rules) Match {
	left := func(why string) Match { return Match{File: file.Path, Left: why} }
	if file.Kind.Scrub == disk.NoText {
		return Match{}
	}
	if rules.Match(filepath.Base(file.Path)) {
		return left("the text is in its name")
	}
	data, err := file.Disk.ReadFile(file.Path, file.Kind.Limit)
	if info := file.Info(); info == nil && durable.Absent(err) || info != nil && !info.Mode().IsRegular() {
		return Match{}
	} else if err != nil { // this includes unfit files, which the redaction has skipped
		return left(fmt.Sprintf("it cannot be searched (%v); remove it to be sure", err))
	}
	if isPacked(data) {
		data, err = objects.Salvage(data)
	}
	switch found := rules.Anywhere(data); {
	case !found && err != nil:
		return left(tooDamaged)
	case !found:
		return Match{}
	case file.Kind.Area == disk.Anywhere:
		return left("bach has no use for it, as for a sync tool's conflicted copy; delete it")
	}
	return left("the text is part of an ID, a key or a path that bach needs there")
}

const tooDamaged = "it is too damaged to be searched; remove it to be sure"

func isPacked(data []byte) bool { return bytes.HasPrefix(data, []byte{0x28, 0xB5, 0x2F, 0xFD}) }
