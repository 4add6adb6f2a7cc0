//go:build unix

package journal

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// identity returns a file's ctime, which cp -p, rsync and tar cannot set back as they do the mtime, and its inode.
func identity(path string, _ fs.FileInfo) (changed time.Time, inode uint64) {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil { // it has just changed
		return time.Now(), 0
	}
	return time.Unix(st.Ctim.Unix()), uint64(st.Ino)
}
