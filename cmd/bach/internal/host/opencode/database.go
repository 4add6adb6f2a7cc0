package opencode

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"bach/cmd/bach/internal/base/disk"
	"bach/cmd/bach/internal/host"
	"bach/format"
)

const listQuery = "SELECT json_group_array(json_object('id', id, 'directory', directory, 'updated', " +
	"max(time_updated, coalesce((SELECT max(time_created) FROM message WHERE session_id = session.id), 0)))) AS list " +
	"FROM session WHERE parent_id IS NULL"

// exportQuery gives what opencode export does, less the contents of files, and with
// the messages of subagents among the session's own.
//
//go:embed export.sql
var exportQuery string

func (v variant) database() string {
	file, dir := os.Getenv(v.prefix+"DB"), filepath.Join(host.FolderOf("XDG_DATA_HOME", ".local", "share"), v.name)
	if filepath.IsAbs(file) {
		return file
	}
	if file != "" {
		return filepath.Join(dir, file)
	}
	// Each release channel but the usual one has a database of its own. The one in use was written last.
	db, newest := filepath.Join(dir, v.name+".db"), time.Time{}
	for _, f := range host.Files(dir, v.name, ".db", ".db-wal") {
		if info, err := os.Stat(f.Path); err == nil && info.Size() > 0 && info.ModTime().After(newest) {
			db, newest = strings.TrimSuffix(f.Path, "-wal"), info.ModTime()
		}
	}
	return db
}

// transcriptPath names a session in a database. There is no such file.
func transcriptPath(db, id string) string { return db + "#" + id }

// transcripts asks opencode db where there is no sqlite3. opencode session list
// would have to run in the project, and writes there.
func (v variant) transcripts(string) (found []host.Found, where string) {
	db := v.database()
	if _, err := os.Stat(db); err != nil {
		return nil, db
	}
	list, err := v.sqlite(db, listQuery)
	if err != nil {
		if list, err = v.client(db, "db", "--format", "json", listQuery); err != nil {
			return nil, fmt.Sprintf("%s (which could not be read: %v)", db, err)
		}
		list = []byte(gjson.GetBytes(list, "0.list").Str)
	}
	for _, row := range gjson.ParseBytes(list).Array() {
		if id, dir := row.Get("id").Str, row.Get("directory").Str; isID(id) && dir != "" {
			found = append(found, host.Found{
				Path: transcriptPath(db, id), ID: id, Dir: filepath.FromSlash(dir),
				UpdatedAt: format.Time(row.Get("updated").Int()),
			})
		}
	}
	return found, db
}

func (v variant) export(path string) ([]byte, error) {
	at := strings.LastIndexByte(path, '#')
	db, id := path[:max(at, 0)], path[at+1:]
	if _, err := os.Stat(db); err != nil || !isID(id) {
		return nil, fs.ErrNotExist
	}
	data, err := v.sqlite(db, strings.ReplaceAll(exportQuery, ":id", "'"+id+"'"))
	if err != nil {
		return v.client(db, "export", id)
	}
	if len(data) == 0 {
		return nil, fs.ErrNotExist
	}
	return data, nil
}

// isID reports whether id is safe in a query and on a command line.
func isID(id string) bool {
	rest, ok := strings.CutPrefix(id, "ses_")
	return ok && strings.Trim(rest, "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz") == ""
}

// sqlite ignores the user's .sqliterc, which may change the output.
func (v variant) sqlite(db, query string) ([]byte, error) {
	return v.run(db, "sqlite3", "-readonly", "-batch", "-init", os.DevNull, "-cmd", ".timeout 2000", db, query)
}

// client runs OpenCode without its plugins.
func (v variant) client(db, command string, args ...string) ([]byte, error) {
	return v.run(db, v.name, append([]string{command, "--pure"}, args...)...)
}

// run returns a program's output. It starts it in an empty folder, because OpenCode
// writes in the project that it finds itself in, and gives it a file to write to,
// because OpenCode may exit before a pipe has taken all.
func (v variant) run(db, program string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	dir, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	defer disk.DropScratch(dir)
	out, err := os.Create(filepath.Join(dir, "output"))
	if err != nil {
		return nil, err
	}
	defer out.Close()
	cmd.Dir, cmd.Stdout = dir, out
	// OpenCode exits holding a lock in its state folder, for which its next start would wait a minute.
	cmd.Env = append(cmd.Environ(),
		"XDG_STATE_HOME="+dir, v.prefix+"DB="+db, v.prefix+"DISABLE_MODELS_FETCH=1", "npm_config_offline=true")
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w", program, cmp.Or(ctx.Err(), err))
	}
	return os.ReadFile(out.Name())
}
