package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"bach/cmd/bach/internal/host/hosts"
	"bach/cmd/bach/internal/tree/worktree"
	"bach/format/filelock"
)

// ExplainDenial adds to a permission error the settings that let a sandboxed agent write outside its work tree.
func (p *Project) ExplainDenial(err error) error {
	dir := filepath.Dir(p.Home.Path)
	if _, inside := worktree.Below(p.Root, dir); !IsDenied(err) || inside || dir == p.Root {
		return err
	}
	var settings []string
	for _, h := range hosts.All() {
		if h.Sandbox != "" {
			settings = append(settings, h.Sandbox+" for "+h.Title)
		}
	}
	return fmt.Errorf("%w; %s is outside this work tree, so an agent's sandbox has to allow it: %s",
		err, p.Home.Path, strings.Join(settings, ", "))
}

// IsDenied reports whether err says that bach may not write here.
func IsDenied(err error) bool {
	return errors.Is(err, filelock.ErrReadOnly) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}
