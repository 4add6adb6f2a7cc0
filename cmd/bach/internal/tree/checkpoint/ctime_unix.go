//go:build unix

package checkpoint

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime returns the ctime, which cp -p, rsync and tar cannot set back as they do the mtime.
func changeTime(path string, _ fs.FileInfo) time.Time {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil { // it has just changed
		return time.Now()
	}
	return time.Unix(st.Ctim.Unix())
}
