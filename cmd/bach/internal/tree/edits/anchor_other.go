//go:build !unix

package edits

// anchorOf has nothing but the machine's name to go by here.
func anchorOf(string) string { return "" }
