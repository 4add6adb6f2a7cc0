package edits

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A version counts the edits that each work tree has made to a file. One that includes
// another was made by someone who had that one.
type version map[string]int64

func parseVersion(text string) version {
	v := version{}
	for word := range strings.FieldsSeq(text) {
		key, digits, _ := strings.Cut(word, ":")
		v[key], _ = strconv.ParseInt(digits, 10, 64) // a bad count is none
	}
	return v
}

func (v version) String() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(v)) {
		words = append(words, fmt.Sprint(key, ":", v[key]))
	}
	return strings.Join(words, " ")
}

func (v version) includes(other version) bool {
	for key, count := range other {
		if v[key] < count {
			return false
		}
	}
	return true
}

func (v version) with(other version) version {
	both := version{}
	maps.Copy(both, v)
	for key, count := range other {
		both[key] = max(both[key], count)
	}
	return both
}
