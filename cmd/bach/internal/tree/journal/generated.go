package journal

import (
	"path"
	"slices"
	"strings"
)

// Well-known build output and caches. A list has a space around each of its words.
const (
	// outputFolders hold nothing else, wherever they are.
	outputFolders = " node_modules bower_components dist __pycache__ .venv .tox .nox .mypy_cache .pytest_cache " +
		".ruff_cache .hypothesis .next .nuxt .svelte-kit .astro .angular .turbo .nx .parcel-cache .vite .cache " +
		".gradle .dart_tool .terraform .zig-cache zig-cache zig-out .stack-work dist-newstyle DerivedData " +
		".nyc_output htmlcov CMakeFiles .direnv .pnpm-store .sass-cache .expo .docusaurus "
	// ignoredFolders may hold sources, unless git ignores them.
	ignoredFolders = " build _build .build target out obj bin vendor deps Pods venv coverage _site cache " +
		"test-results playwright-report storybook-static logs .idea .vs .yarn .bundle "
	outputEndings = " .o .obj .a .lib .so .dylib .dll .exe .class .pyc .pyo .beam .hi .d .gcda .gcno " +
		".tsbuildinfo .log .pid .sock .swp .swo .swx .DS_Store .eslintcache .coverage "
)

func among(list, word string) bool {
	return word != "" && !strings.Contains(word, " ") && strings.Contains(list, " "+word+" ")
}

// outputFolder returns the outermost folder of build output that a path is or lies in, with a final slash, or "".
func outputFolder(name string, ignored bool) string {
	end := 0
	for part := range strings.SplitAfterSeq(name, "/") {
		end += len(part)
		folder, isFolder := strings.CutSuffix(part, "/")
		known := among(outputFolders, folder) || ignored && among(ignoredFolders, folder)
		if isFolder && (known || strings.HasSuffix(folder, ".egg-info") || strings.HasPrefix(folder, "cmake-build-")) {
			return name[:end]
		}
	}
	return ""
}

func hasOutputEnding(name string) bool {
	if strings.HasPrefix(path.Base(name), ".env") { // whose last part names an environment
		return false
	}
	return among(outputEndings, path.Ext(name)) || strings.HasSuffix(name, "~") || strings.HasSuffix(name, "-shm")
}

// isOutput reports whether a file or a folder is, by its name, one that a program makes again.
func isOutput(name string, ignored bool) bool {
	return outputFolder(name, ignored) != "" || hasOutputEnding(name)
}

// isDatabaseLog reports a file that SQLite keeps beside a database, and removes when it has written it there.
func isDatabaseLog(name string) bool {
	return slices.ContainsFunc(databaseLogs, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

var databaseLogs = []string{"-wal", "-journal"}
