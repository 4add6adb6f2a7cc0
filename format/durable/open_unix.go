//go:build unix

package durable

import "syscall"

const (
	noFollow = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	onlyDir  = syscall.O_DIRECTORY
)
