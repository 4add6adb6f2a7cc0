// Package testscript tests the built bach binary from the outside.
//
// Each file in testdata/script shows one behaviour, in the language of
// github.com/rogpeppe/go-internal/testscript plus the commands in
// commands_test.go. What needs signals or many processes is written in Go.
package testscript
