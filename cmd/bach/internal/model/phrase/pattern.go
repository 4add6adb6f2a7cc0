package phrase

import (
	"regexp"
	"sync"
)

// Pattern returns a regular expression that is compiled at its first use. Compiling
// them all at the start would slow every hook down.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
