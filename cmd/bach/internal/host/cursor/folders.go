package cursor

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"bach/cmd/bach/internal/host"
)

func folder() string { return host.FolderOf("CURSOR_DATA_DIR", ".cursor") }

func projects() string { return filepath.Join(folder(), "projects") }

// slug returns Cursor's name for a workspace: its letters and digits, with one dash for each run of other characters.
func slug(dir string) string {
	isSeparator := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(dir, isSeparator), "-")
}

// transcriptOf returns where a session's transcript is or will be, or "" if the ID could not name a file.
func transcriptOf(workspace, id string) string {
	if !filepath.IsLocal(id) || filepath.Base(id) != id {
		return ""
	}
	dir := filepath.Join(projects(), slug(workspace), "agent-transcripts")
	if older := filepath.Join(dir, id+".jsonl"); host.Exists(older) {
		return older
	}
	return filepath.Join(dir, id, id+".jsonl")
}

func sessionOf(transcript string) string {
	return strings.TrimSuffix(filepath.Base(transcript), ".jsonl")
}

// parentOf returns the session that a conversation is a subagent of, or "".
func parentOf(transcript, id string) string {
	dir := filepath.Dir(transcript)
	if filepath.Base(dir) == "subagents" {
		return filepath.Base(filepath.Dir(dir))
	}
	if transcript == "" || host.Exists(transcript) {
		return ""
	}
	for _, other := range host.Dirs(filepath.Dir(dir)) {
		if host.Exists(filepath.Join(other, "subagents", id+".jsonl")) {
			return filepath.Base(other)
		}
	}
	return ""
}

func subagents(transcript string) []string {
	return host.Paths(host.Files(filepath.Join(filepath.Dir(transcript), "subagents"), "", ".jsonl"))
}

// transcripts says each one's directory too, since the rows do not.
func transcripts(root string) (found []host.Found, where string) {
	top, list := filepath.VolumeName(root)+string(filepath.Separator), dirCache{}
	for _, project := range host.Dirs(projects()) {
		dir := filepath.Join(project, "agent-transcripts")
		files := host.Files(dir, "", ".jsonl")
		for _, own := range host.Dirs(dir) {
			files = append(files, host.Files(own, filepath.Base(own), ".jsonl")...)
		}
		if len(files) == 0 {
			continue
		}
		places := list.named(top, strings.ToLower(filepath.Base(project)))
		if len(places) == 0 { // the folder is gone, and this is one name that it may have had
			places = []string{filepath.Join(top, strings.ReplaceAll(filepath.Base(project), "-", "/"))}
		}
		for _, f := range files {
			f.ID, f.Dir = sessionOf(f.Path), placeOf(f.Path, places)
			if f.Dir != "" {
				found = append(found, f)
			}
		}
	}
	return found, projects()
}

// A dirCache holds the entries of the directories that have been read.
type dirCache map[string][]os.DirEntry

// named returns the directories from dir down whose slug is want, in lower case.
func (l dirCache) named(dir, want string) (found []string) {
	have := strings.ToLower(slug(dir))
	if have == want {
		found = append(found, dir)
	} else if have != "" && !strings.HasPrefix(want, have+"-") {
		return nil
	}
	if _, listed := l[dir]; !listed {
		l[dir], _ = os.ReadDir(dir) // a file, or a directory that cannot be read, has nothing below it
	}
	for _, entry := range l[dir] {
		// A link whose name adds nothing to the slug could be followed in a loop for ever.
		link := entry.Type()&fs.ModeSymlink != 0 && slug(entry.Name()) != ""
		if entry.IsDir() || link {
			found = append(found, l.named(filepath.Join(dir, entry.Name()), want)...)
		}
	}
	return found
}

// placeOf returns which of the directories a session ran in. Where two have the same slug, as my-app and
// my/app do, the paths in its transcript decide. If they name neither, it returns "".
func placeOf(transcript string, places []string) string {
	if len(places) == 1 {
		return places[0]
	}
	text, _ := os.ReadFile(transcript) // one that cannot be read names none
	best := ""
	for _, place := range places {
		quoted, _ := json.Marshal(place, jsontext.AllowInvalidUTF8(true)) // strings always encode
		start := quoted[:len(quoted)-1]
		named := slices.ContainsFunc([]string{`"`, `/`, `\\`}, func(next string) bool {
			return bytes.Contains(text, slices.Concat(start, []byte(next)))
		})
		if named && len(place) > len(best) {
			best = place
		}
	}
	return best
}
