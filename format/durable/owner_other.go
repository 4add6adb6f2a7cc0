//go:build !unix

package durable

// Inherit does nothing here, where a file takes its directory's permissions.
func Inherit(string) {}
