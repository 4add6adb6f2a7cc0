package durable

import (
	"os"

	"golang.org/x/sys/windows"
)

// replace is on disk when it returns, which makes up for there being no flush of a directory.
func replace(from, to string) error {
	const longest = 247 // of a plain path; os.Rename knows how to spell a longer one
	source, errFrom := windows.UTF16PtrFromString(from)
	target, errTo := windows.UTF16PtrFromString(to)
	if errFrom != nil || errTo != nil || max(len(from), len(to)) > longest {
		return os.Rename(from, to)
	}
	if err := windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH); err != nil {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
	}
	return nil
}
