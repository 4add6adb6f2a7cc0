package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func look(pid int) (p info, alive bool) {
	const state, parent, started = 0, 1, 19                   // fields after the name
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // a process that cannot be seen counts as gone
	end := bytes.LastIndexByte(stat, ')')
	fields := strings.Fields(string(stat[end+1:]))
	if end < 0 || len(fields) <= started || fields[state] == "Z" {
		return p, false
	}
	p.name, p.started = string(stat[bytes.IndexByte(stat, '(')+1:end]), fields[started]
	p.parent, _ = strconv.Atoi(fields[parent]) // the kernel wrote it
	return p, true
}
