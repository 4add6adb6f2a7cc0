package rows

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

const sqliteMagic = "SQLite format 3\x00"

// ReadStream is Read for standard input.
func ReadStream(input io.Reader, opts Options) (Batch, error) {
	buffered := bufio.NewReader(input)
	if isSQLite(buffered) {
		return Batch{}, errors.New("this is a SQLite database, which cannot come through a pipe; give its path")
	}
	return Read(buffered, opts)
}

// ReadFile is Read for the file at an absolute path, which may also be a SQLite
// database.
func ReadFile(path string, opts Options) (Batch, error) {
	f, err := os.Open(path)
	if err != nil {
		return Batch{}, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxInput {
		return Batch{}, errTooLarge
	}
	buffered := bufio.NewReader(f)
	if isSQLite(buffered) {
		return readSQLite(path, opts)
	}
	return Read(buffered, opts)
}

func isSQLite(r *bufio.Reader) bool {
	start, _ := r.Peek(len(sqliteMagic)) // a short input is no database, and the next read meets any other error
	return string(start) == sqliteMagic
}

func readSQLite(path string, opts Options) (Batch, error) {
	// An empty -init keeps the user's .sqliterc from changing the output.
	cmd := exec.Command("sqlite3", "-init", os.DevNull, "-batch", "-readonly", "-json", path,
		"SELECT * FROM session_snapshots ORDER BY id")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return Batch{}, errors.New("this is a SQLite database, and reading it needs the sqlite3 program on PATH; " +
			"install that, or export the table as JSON")
	}
	if err != nil {
		return Batch{}, err
	}
	// sqlite3 prints nothing at all for an empty table.
	batch, err := Read(io.MultiReader(strings.NewReader("[]"), stdout), opts)
	if err != nil {
		cmd.Process.Kill()
	}
	if exit := cmd.Wait(); exit != nil && (err == nil || stderr.Len() > 0) {
		return Batch{}, fmt.Errorf("sqlite3: %s (%w)", bytes.TrimSpace(stderr.Bytes()), exit)
	}
	return batch, err
}
