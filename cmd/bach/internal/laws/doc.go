// Package laws holds the generated tests of the laws in docs/architecture.md. Each takes one long
// scenario, and varies it for every kind of file, every read or every command.
package laws
