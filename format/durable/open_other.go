//go:build !unix

package durable

// There are no such flags here, and no pipes among files.
const noFollow, onlyDir = 0, 0
