// Package agent tests the use cases together.
package agent
