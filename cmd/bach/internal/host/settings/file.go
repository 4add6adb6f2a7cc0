package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tailscale/hujson"

	"bach/cmd/bach/internal/host"
	"bach/cmd/bach/internal/model/session"
	"bach/format/durable"
)

// A File is where a host is told to call bach. It is edited in memory and then saved.
type File struct {
	Path string

	host     *host.Host
	global   bool
	program  string
	original []byte
	content  []byte // nil if the file is to be removed
}

// Open reads a host's file, which need not exist. global says that it is the user's own.
func Open(h *host.Host, path string, global bool) (*File, error) {
	f := &File{Path: path, host: h, global: global, program: Program()}
	was, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f.original, f.content = was, was
	if err := f.editable(); err != nil {
		return nil, fmt.Errorf("%s is left untouched: %w", path, err)
	}
	return f, nil
}

// editable returns why bach cannot edit the file, or nil.
func (f *File) editable() error {
	if f.host.WholeFile == nil {
		_, err := f.document()
		return err
	}
	if f.original != nil && !f.wholeIsOurs() {
		return errors.New("it is not bach's")
	}
	return nil
}

// Mentions reports whether a file that cannot be edited may call bach.
func Mentions(path string) bool {
	text, err := os.ReadFile(path)
	return err != nil || bytes.Contains(text, []byte("bach"))
}

func (f *File) wholeIsOurs() bool {
	return bytes.Contains(f.content, []byte("bach")) && bytes.Contains(f.content, []byte("hook")) &&
		bytes.Contains(f.content, []byte(f.host.Name))
}

func (f *File) whole() []byte {
	line := commandLine(f.host, f.program, f.global, runtime.GOOS)
	return f.host.WholeFile(host.Calling{Program: f.program, CommandLine: line, Global: f.global})
}

// Changed reports whether Save has anything to do.
func (f *File) Changed() bool { return !bytes.Equal(f.content, f.original) }

// An Installation describes the state of bach's hooks in a file.
type Installation struct {
	Started  bool         // it has any of bach's entries
	Wired    bool         // it has those that bach cannot do without
	Outdated bool         // Install has something to add or correct
	Lacks    session.Kind // the first hook before a tool call that it does not have, or ""
	Broken   bool         // the program that it names is not there
	Global   bool         // its entries say --global
}

// Installation looks at the file as it is now.
func (f *File) Installation() Installation {
	if f.host.WholeFile == nil {
		return f.entriesInstallation()
	}
	if f.content == nil {
		return Installation{}
	}
	outdated := !bytes.Equal(bytes.ReplaceAll(f.content, []byte("\r\n"), []byte("\n")), f.whole())
	s := Installation{Started: true, Wired: true, Outdated: outdated}
	s.Broken = outdated && !invocation{program: "bach"}.runs()
	for _, hk := range f.host.Hooks {
		has := bytes.Contains(f.content, []byte(hk.Event)) && bytes.Contains(f.content, []byte(hk.Matcher))
		if hk.Kind.IsPrelude() && !has {
			s.Lacks = cmp.Or(s.Lacks, hk.Kind)
		}
	}
	return s
}

// Install adds what is missing, and brings bach's entries up to date.
func (f *File) Install() {
	if f.host.WholeFile == nil {
		f.addEntries()
	} else {
		f.content = f.whole()
	}
}

// Uninstall removes bach's entries, and whatever held nothing else.
func (f *File) Uninstall() {
	if f.host.WholeFile == nil {
		f.removeEntries()
	} else {
		f.content = nil
	}
}

// Save writes the file with the permissions that it had, through a symbolic link if it is one.
func (f *File) Save(disk durable.Disk) error {
	if !f.Changed() {
		return nil
	}
	path, mode := f.Path, fs.FileMode(0o644)
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if f.content == nil && (path == f.Path || f.host.WholeFile != nil) {
		err, dir := disk.Remove(f.Path), f.Path
		for range strings.Count(f.host.File, "/") {
			dir = filepath.Dir(dir)
			if !f.global {
				os.Remove(dir) // only goes if it is empty
			}
		}
		return err
	}
	if f.content == nil {
		f.content = []byte("{}\n")
	}
	if err := disk.WriteFile(path, f.content); err != nil {
		return err
	}
	os.Chmod(path, mode) // some file systems have no modes
	return nil
}

// SwitchedOff returns the setting by which a host's hooks are off, or "". The first
// of the files to have the setting decides.
func SwitchedOff(h *host.Host, paths ...string) string {
	key, off, _ := strings.Cut(h.Off, "=")
	for _, path := range paths {
		data, _ := os.ReadFile(path) // a file that the host cannot read switches nothing off
		d, err := parse(data, true)
		if err != nil || key == "" {
			continue
		}
		v := member(&d.root, strings.ReplaceAll(key, ".", "/"))
		if v != nil && (hujson.Value{Value: v.Value}).String() == off {
			return fmt.Sprintf("%q: %s in %s", key, off, path)
		} else if v != nil {
			break
		}
	}
	return ""
}
