//go:build unix

package store

import (
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// tick is the longest step of the clock that stamps files. A directory changed
// more recently may change again without its times showing it.
const tick = 10 * time.Millisecond

func signatureOf(path string) signature { return signatureAt(unix.AT_FDCWD, path, time.Now()) }

// shardSignatures looks up only the shards that exist, and by their short names.
func shardSignatures(dir string, signatures []signature) {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer f.Close()
	names, err := f.Readdirnames(0)
	if err != nil {
		return
	}
	for i := range signatures {
		signatures[i] = absent
	}
	fd, now := int(f.Fd()), time.Now()
	for _, name := range names {
		if first, err := strconv.ParseUint(name, 16, 8); err == nil && len(name) == 2 && name == strings.ToLower(name) {
			signatures[first] = signatureAt(fd, name, now)
		}
	}
}

// signatureAt uses ctime and the inode because cp -a, rsync and tar restore mtime.
func signatureAt(dirfd int, path string, now time.Time) signature {
	var st unix.Stat_t
	switch err := unix.Fstatat(dirfd, path, &st, unix.AT_SYMLINK_NOFOLLOW); {
	case err == unix.ENOENT:
		return absent
	case err != nil, st.Mode&unix.S_IFMT == unix.S_IFDIR && now.Sub(time.Unix(st.Ctim.Unix())).Abs() < tick:
		return 0
	}
	return mix(int64(st.Ino), st.Size, st.Ctim.Nano(), st.Mtim.Nano())
}
