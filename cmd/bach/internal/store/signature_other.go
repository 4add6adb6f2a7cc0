//go:build !unix

package store

import (
	"os"

	"bach/objects"
)

// Without ctime a directory's times prove nothing, so each is listed every time.
func shardSignatures(objects.Dir, []signature) {}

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
