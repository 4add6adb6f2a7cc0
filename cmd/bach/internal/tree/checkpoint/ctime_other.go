//go:build !unix

package checkpoint

import (
	"io/fs"
	"time"
)

// changeTime makes do with the mtime.
func changeTime(_ string, info fs.FileInfo) time.Time { return info.ModTime() }
