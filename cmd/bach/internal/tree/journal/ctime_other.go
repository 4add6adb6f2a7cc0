//go:build !unix

package journal

import (
	"io/fs"
	"time"
)

// identity makes do with the mtime.
func identity(_ string, info fs.FileInfo) (changed time.Time, inode uint64) { return info.ModTime(), 0 }
