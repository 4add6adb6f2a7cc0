package format

import (
	"bytes"
	"fmt"
)

// An item of three bytes takes hundreds once it is decoded, so a limit on bytes does not bound memory.
const (
	MaxItems    = 1_000_000 // in all the lists of one JSON value
	MaxList     = 100_000   // tasks, notes or active files
	maxSessions = 5_000
	maxOther    = 500_000 // in any other list or object
	maxDepth    = 100
)

// listLimits are for the lists whose items are large, or cost a look at the disk each.
var listLimits = map[string]int{
	"sessions": maxSessions, "work": maxSessions, "active_files": MaxList,
	"tasks": MaxList, "open_tasks": MaxList, "done_tasks": MaxList, "notes": MaxList, "working_memory": MaxList,
}

// LeavesRoom reports whether work can go on from a snapshot of this size without soon meeting a limit.
func (s *Snapshot) LeavesRoom(size int) bool {
	return size <= MaxObject*3/4 && len(s.OpenTasks)+len(s.Summary.DoneTasks) <= MaxList/2 && len(s.Memory) <= MaxList/2 &&
		max(len(s.Summary.Sessions), len(s.Summary.Work)) <= maxSessions/2
}

// CheckLists refuses JSON whose lists are too long to be decoded. It leaves the syntax to the decoder.
func CheckLists(data []byte) error {
	if len(data) < maxSessions || bytes.Count(data, []byte{','}) < maxSessions {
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
				limit = maxOther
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
