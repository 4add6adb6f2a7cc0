//go:build !unix

package store

import (
	"os"

	"bach/objects"
)

// Without ctime a directory's times prove nothing, so each is listed every time.
func shardPrints(objects.Dir, []fingerprint) {}

func printOf(path string) fingerprint {
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return absent
	case err != nil, info.IsDir():
		return 0
	}
	return mix(info.Size(), info.ModTime().UnixNano())
}
