//go:build !unix

package store

import (
	"os"
	"strconv"
)

// shardSignatures gives a signature only to the shards that are absent. Without ctime a
// directory's times prove nothing, so each of the others is listed every time.
func shardSignatures(dir string, signatures []signature) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return
	}
	for i := range signatures {
		signatures[i] = absent
	}
	for _, entry := range entries {
		if first, err := strconv.ParseUint(entry.Name(), 16, 8); err == nil {
			signatures[first] = 0
		}
	}
}

func signatureOf(path string) signature {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return absent
	case err != nil, info.IsDir():
		return 0
	}
	return mix(info.Size(), info.ModTime().UnixNano())
}
