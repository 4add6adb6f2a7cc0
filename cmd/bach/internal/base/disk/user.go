package disk

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// StateDir returns the folder for what bach knows of this user's projects and sessions, or "".
func StateDir() string {
	dir := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); dir == "" && err == nil {
		dir = filepath.Join(home, ".local", "state")
	}
	if runtime.GOOS == "windows" {
		dir = cmp.Or(os.Getenv("XDG_STATE_HOME"), os.Getenv("LocalAppData"))
	}
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, "bach")
}
