//go:build !windows

package durable

import "os"

func replace(from, to string) error { return os.Rename(from, to) }
