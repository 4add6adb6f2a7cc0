//go:build unix

package store

import (
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"bach/objects"
)

// tick is the longest step of the clock that stamps files. A directory changed
// more recently may change again without its times showing it.
const tick = 10 * time.Millisecond

func printOf(path string) fingerprint { return printAt(unix.AT_FDCWD, path, time.Now()) }

// shardPrints resolves the long path once: that halves the cost of 256 lookups.
func shardPrints(dir objects.Dir, prints []fingerprint) {
	fd, err := unix.Open(string(dir), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	now := time.Now()
	for first := range prints {
		prints[first] = printAt(fd, filepath.Base(dir.Shard(byte(first))), now)
	}
}

// printAt uses ctime and the inode because cp -a, rsync and tar restore mtime.
func printAt(dirfd int, path string, now time.Time) fingerprint {
	var st unix.Stat_t
	switch err := unix.Fstatat(dirfd, path, &st, 0); {
	case err == unix.ENOENT:
		return absent
	case err != nil, st.Mode&unix.S_IFMT == unix.S_IFDIR && now.Sub(time.Unix(st.Ctim.Unix())).Abs() < tick:
		return 0
	}
	return mix(int64(st.Ino), st.Size, st.Ctim.Nano(), st.Mtim.Nano())
}
