package format

import (
	"bytes"
	"fmt"
)

// An item of three bytes takes hundreds once it is decoded, so a limit on bytes does not bound memory.
const (
	MaxItems = 1_000_000 // in all the lists of one JSON value
	maxList  = 500_000   // in one list or object
	maxDepth = 100
)

// listLimits are for the lists whose items are large, or cost a look at the disk each.
var listLimits = map[string]int{
	"sessions": 5_000, "work": 5_000, "active_files": 20_000,
	"tasks": 100_000, "open_tasks": 100_000, "done_tasks": 100_000, "notes": 100_000, "working_memory": 100_000,
}

const leastLimit = 5_000

// CheckLists refuses JSON whose lists are too long to be decoded. It leaves the syntax to the decoder.
func CheckLists(data []byte) error {
	if len(data) < leastLimit || bytes.Count(data, []byte{','}) < leastLimit {
		return nil
	}
	type list struct {
		key          []byte
		items, limit int
		array        bool
	}
	var open []list
	var last []byte // the latest string, which is the key if a list follows
	total := 0
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			end := stringEnd(data, i)
			last, i = data[i+1:end], end
		case c == '[' || c == '{':
			limit, named := listLimits[string(last)]
			if !named || c == '{' {
				limit = maxList
			}
			if open, last = append(open, list{last, 1, limit, c == '['}), nil; len(open) > maxDepth {
				return fmt.Errorf("it nests deeper than the limit of %d", maxDepth)
			}
		case len(open) == 0:
		case c == ']' || c == '}':
			open = open[:len(open)-1]
		case c == ',':
			in := &open[len(open)-1]
			if in.items, last = in.items+1, nil; in.items > in.limit {
				return fmt.Errorf("the list %.40q is over the limit of %d items", in.key, in.limit)
			}
			if in.array {
				total++
			}
			if total > MaxItems {
				return fmt.Errorf("its lists are over the limit of %d items in all", MaxItems)
			}
		}
	}
	return nil
}

// stringEnd returns the place of the quote that closes the one at start, or len(data).
func stringEnd(data []byte, start int) int {
	for i := start + 1; ; i++ {
		n := bytes.IndexByte(data[i:], '"')
		if n < 0 {
			return len(data)
		}
		i += n
		escapes := 0
		for data[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return i
		}
	}
}
