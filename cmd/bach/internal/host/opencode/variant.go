package opencode

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/host"
)

// A variant is OpenCode or a fork of it. Neither loads the other's plugins.
type variant struct {
	name       string // also that of its program, its folders and its database
	title      string
	projectDir string // its folder in a project
	prefix     string // of its environment variables
	forkFrom   int    // if set, the major version from which an export is a fork's
}

// Host describes OpenCode. Kilo's exports differ from OpenCode's only in their version, which is 7 or more.
func Host() *host.Host {
	v := variant{name: "opencode", title: "OpenCode", projectDir: ".opencode", prefix: "OPENCODE_", forkFrom: 7}
	return v.host()
}

// Kilo describes Kilo's CLI. It takes any export, as its database may hold sessions
// of other versions, so OpenCode must be asked first whose an export is.
func Kilo() *host.Host {
	return variant{name: "kilo", title: "Kilo", projectDir: ".kilo", prefix: "KILO_"}.host()
}

func (v variant) folder() string {
	if dir := os.Getenv(v.prefix + "CONFIG_DIR"); dir != "" {
		return dir
	}
	return filepath.Join(host.FolderOf("XDG_CONFIG_HOME", ".config"), v.name)
}

func (v variant) owns(row gjson.Result) bool {
	info := row.Get("info")
	first, _, _ := strings.Cut(info.Get("version").Str, ".")
	major, _ := strconv.Atoi(first) // a build from source has no number
	return strings.HasPrefix(info.Get("id").Str, "ses_") && row.Get("messages").IsArray() &&
		(v.forkFrom == 0 || major < v.forkFrom)
}
